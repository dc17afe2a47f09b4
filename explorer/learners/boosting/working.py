"""A boosted model in words, tables and charts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, percent
from explorer.data.dataset import Dataset
from explorer.learners.boosting.trees import LEAF
from explorer.learners.sections import Chart, Explanation, Section, Series, Table

if TYPE_CHECKING:
    from explorer.learners.boosting.model import BoostedModel

_ATTRIBUTES_PRINTED = 20
_ATTRIBUTES_LISTED = 200


def loss_name(model: BoostedModel) -> str:
    return "log loss" if len(model.classes) else "root mean squared error"


def losses_text(model: BoostedModel, index: int) -> str:
    """The losses after the round of this index."""
    text = f"{loss_name(model)} {model.training_losses[index]:.4g} on training rows"
    return f"{text}, {model.held_out_losses[index]:.4g} held out" if len(model.held_out_losses) else text


def _gains(model: BoostedModel) -> list[tuple[str, int, float]]:
    """Each tested attribute's name, number of tests and share of the gain, the greatest first."""
    columns = model.trees.nodes["column"]
    attributes, gains = model.binning.attributes[columns[columns != LEAF]], model.trees.nodes["gain"]
    counts, totals = np.bincount(attributes), np.bincount(attributes, gains[columns != LEAF])
    shares, order = totals / (totals.sum() or 1.0), np.argsort(-totals, kind="stable")
    return [(model.schema.attributes[j].name, int(counts[j]), float(shares[j])) for j in order if counts[j]]


def text(model: BoostedModel) -> str:
    leaves = np.count_nonzero(model.trees.nodes["column"] == LEAF) / len(model.trees)
    rates = " to ".join(dict.fromkeys(f"{rate:.3g}" for rate in model.rates[[0, -1]]))
    tried = f", chosen from {len(model.held_out_losses):,}" * bool(len(model.held_out_losses))
    lines = [
        "Gradient boosting\n------------------\n",
        f"Rounds:          {model.rounds:,}{tried}",
        f"Learning rate:   {rates}",
        f"Models averaged: {model.boosters}",
        f"Trees:           {len(model.trees):,}, with {leaves:.1f} leaves on average",
        f"At the end:      {losses_text(model, model.rounds - 1)}",
    ]
    if gains := _gains(model):
        lines.append("\nShare of the gain in training:\n")
        lines += [f"{percent(share):>8}  {name}" for name, _, share in gains[:_ATTRIBUTES_PRINTED]]
    if len(gains) > _ATTRIBUTES_PRINTED:
        lines.append(f"and {counted(len(gains) - _ATTRIBUTES_PRINTED, 'other attribute')}")
    return "\n".join(lines) + "\n"


def sections(model: BoostedModel) -> list[Section]:
    rounds = np.arange(1.0, len(model.training_losses) + 1)
    series = [Series("Training rows", rounds, model.training_losses, "dashed")]
    caption = "The training loss keeps falling, even when the model only learns noise."
    if len(model.held_out_losses):
        series.append(Series("Held-out training rows", rounds, model.held_out_losses))
        caption = (
            f"The model keeps {counted(model.rounds, 'round')}. The held-out rows chose that number, "
            "so their loss flatters it a little: the run's own test does not."
        )
    y_label = loss_name(model).capitalize()
    chart = Chart("Loss by round", "Round", y_label, tuple(series), caption, model.rounds, of_stages=True)
    gains = tuple(_gains(model)[:_ATTRIBUTES_LISTED])
    caption = "Measured on the training rows, where even an attribute that is only noise gains something."
    table = Table("Gain by attribute", ("Attribute", "Tests", "Share of the gain"), gains, caption, bars=2)
    return [chart, table] if gains else [chart]


def explanation(model: BoostedModel, row: Dataset, progress: Progress) -> Explanation:
    scores = model.scores(row, progress)
    columns: tuple[str, ...] = ("Score", "Start", "Sum of the trees", "Total")
    names = map(model.score_name, range(len(model.start)))
    cells = [names, model.start.tolist(), (scores[0] - model.start).tolist(), scores[0].tolist()]
    caption = "Each tree adds the value of the leaf that this row reaches."
    if len(model.classes) > 1:
        columns += ("Probability",)
        cells.append(model.distribution_of(scores)[0, model.classes[-len(model.start) :]].tolist())
        caption += (
            " The probability is 1 / (1 + e to the power of minus the total)."
            if len(model.start) == 1
            else " A class's probability is in proportion to e to the power of its total."
        )
    marked = (int(scores[0].argmax()),) if len(model.start) > 1 else ()
    return Explanation(
        (Table("This row's scores", columns, tuple(zip(*cells, strict=True)), caption, marked),)
    )
