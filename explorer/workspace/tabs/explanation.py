"""A model's explanation of one row, under a heading that says which row it is and what was predicted."""

import math

import numpy as np

from explorer.core.progress import Progress
from explorer.core.text.number_format import percent
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.data.sparse import line_lengths, sparse_columns
from explorer.evaluation.explanation.contributions import explain
from explorer.learners.base import UNCLASSIFIED, Model
from explorer.learners.ensembles.random_forest import ForestModel
from explorer.learners.sections import Note, Section, Table
from explorer.learners.trees.structure.conditions import number_words, value_words
from explorer.presentation.plots.explanations import waterfall
from explorer.presentation.shown_model import ShownModel, stage_of
from explorer.workspace.current_model import ChosenRow

_MAX_VALUES = 10
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def row_sections(
    shown_model: ShownModel, stage: int | None, chosen: ChosenRow, progress: Progress
) -> list[Section]:
    staging, predicting, explaining = progress.split(3)
    model, row = shown_model.model, chosen.row
    if stage is not None and shown_model.data is not None:
        model = stage_of(model, stage, shown_model.data, staging).model
    name = "The typed row" if chosen.position is None else f"Row {row.row_ids[0] + 1:,}"
    whole, model = model, chosen.model_to_explain(model)
    left_out = "" if model is whole else ", from the other rows"
    title = f"{name}{left_out}: {_prediction(model, row, predicting)}"
    target, actual = row.schema.class_attribute, row.target[0]
    truth = "" if math.isnan(actual) else f" Its real {target.name} is {value_words(target, actual)}."
    return [Note(f"{_values(row)}.{truth}", title), *reasons(model, row, explaining)]


def reasons(model: Model, row: Dataset, progress: Progress) -> tuple[Section, ...]:
    """The model's own calculation. A forest's votes tell little, so its contributions come first."""
    explanation = model.explain(row, progress)
    sections = explanation.sections if explanation else ()
    if not isinstance(model.innermost, ForestModel):
        return sections
    found, target = explain(model, row, progress=Progress(progress)), model.schema.class_attribute
    bars = waterfall(
        found, row, target, 0 if target.is_numeric else max(int(model.decide(found.prediction)[0]), 0)
    )
    caption = f"{bars.axis} starts from {bars.marks[0]:.4g}. The Explain view draws these Shapley values."
    rows = tuple(zip(bars.names, (bars.ends - bars.starts).tolist(), strict=True))
    return Table(
        "What each attribute adds", ("Attribute", "Contribution"), rows, caption, decimals=2
    ), *sections


def _prediction(model: Model, row: Dataset, progress: Progress) -> str:
    target, distribution = model.schema.class_attribute, model.distribution(row, progress)
    if target.is_numeric:
        value = distribution[0, 0]
        return f"predicted {number_words(value, 4) if target.kind == 'numeric' else target.text(value)}"
    label = model.decide(distribution)[0]
    if label == UNCLASSIFIED:
        return "left unclassified"
    return f"predicted {target.labels[label]} ({percent(distribution[0, label])})"


def _values(row: Dataset) -> str:
    predictors = row.schema.predictors
    if len(predictors) > _MAX_VALUES:
        # Most of a document's counts are 0, so its words would be lost among them.
        is_filled = line_lengths(sparse_columns(row, predictors)) > 0
        is_zero = ~is_filled & (row.schema.label_counts[list(predictors)] == 0)
        if is_zero.mean() > 0.5:
            predictors = tuple(np.array(predictors)[np.argsort(is_zero, kind="stable")].tolist())
    shown = [(row.attributes[index], row.column(index)[0]) for index in predictors[:_MAX_VALUES]]
    words = [f"{a.name}{_EQUALS}{_value_text(a, value)}" for a, value in shown]
    if len(predictors) > len(shown):
        words.append(f"and {len(predictors) - len(shown):,} more")
    return ", ".join(words) or "It has no attributes"


def _value_text(attribute: Attribute, value: float) -> str:
    """Numbers keep their digits, so that they can be compared with the cuts of a rule."""
    if math.isnan(value):
        return "?"
    return f"{value:.12g}" if attribute.kind == "numeric" else value_words(attribute, value)
