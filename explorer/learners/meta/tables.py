"""Tables that compare the members of a model, for its working."""

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.learners.base import UNCLASSIFIED, most_probable
from explorer.learners.sections import Cell, Chart, Section, Table


def score_table(
    title: str, names: Sequence[str], results: Sequence[Floats], data: Dataset, why: str
) -> Table:
    """How well each of `results` predicts the class of `data`. The best is marked."""
    if data.schema.class_attribute.is_numeric:
        heading, scores = "Root mean squared error", [_root_mean_squared_error(r, data) for r in results]
        best = np.fmin.reduce(scores)
    else:
        heading, scores = "Correct (%)", [_percent(most_probable(r) == data.classes, data) for r in results]
        best = np.fmax.reduce(scores)
    marked = tuple(index for index, score in enumerate(scores) if score == best)
    return Table(title, ("Member", heading), tuple(zip(names, scores, strict=True)), why, marked, 1, 2)


def disagreement_tables(names: Sequence[str], results: Floats, data: Dataset) -> list[Section]:
    """One table, or none if the class is numeric or there is only one member."""
    if data.schema.class_attribute.is_numeric or len(names) < 2:
        return []
    votes = dict(zip(names, map(most_probable, results), strict=True))
    rows = tuple(
        (
            f"{one} and {other}",
            _percent(votes[one] != votes[other], data),
            _percent((votes[one] != data.classes) & (votes[other] != data.classes), data),
        )
        for one, other in itertools.combinations(names, 2)
    )
    caption = "Combining helps most when the members make their mistakes on different rows."
    columns = ("Pair", "Disagree (%)", "Both wrong (%)")
    return [Table("How the members differ", columns, rows, caption, bars=1, decimals=2)]


def prediction_table(names: Sequence[str], results: Floats, target: Attribute) -> Table:
    """What each member says of one row. `results` is indexed [member, class]."""
    rows: list[tuple[Cell, ...]]
    if target.is_numeric:
        columns: tuple[str, ...] = (target.name,)
        values = results[:, 0].tolist()
        cells: Sequence[Cell] = values if target.kind == "numeric" else [target.text(v) for v in values]
        rows = list(zip(names, cells, strict=True))
    else:
        columns = ("Most probable", *target.labels)
        votes = ["none" if vote == UNCLASSIFIED else target.labels[vote] for vote in most_probable(results)]
        rows = [(name, vote, *row) for name, vote, row in zip(names, votes, results.tolist(), strict=True)]
    return Table("What each member predicts", ("Member", *columns), tuple(rows))


def sections_of(name: str, sections: Sequence[Section]) -> list[Section]:
    """A member's own working, under its name. Its stages are not those of the whole model."""
    return [
        dataclasses.replace(
            dataclasses.replace(section, of_stages=False) if isinstance(section, Chart) else section,
            title=f"{name} · {section.title}" if section.title else name,
        )
        for section in sections
    ]


def _percent(is_counted: Bools, data: Dataset) -> float:
    return (
        float(100 * data.weights[is_counted].sum() / data.weights.sum()) if data.weights.any() else math.nan
    )


def _root_mean_squared_error(result: Floats, data: Dataset) -> float:
    with np.errstate(all="ignore"):  # huge values give infinity, and no predictions give NaN
        squares = (result[:, 0] - data.target) ** 2
        weights = data.weights * ~np.isnan(squares)
        return float(np.sqrt((weights * squares).sum(where=weights > 0) / weights.sum()))
