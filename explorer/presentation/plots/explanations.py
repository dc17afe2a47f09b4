"""The geometry of the Explain view's plots: bars of importance, a waterfall and a swarm."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.text.number_format import counted
from explorer.data.conform import find_columns
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.evaluation.explanation.contributions import Contributions
from explorer.evaluation.explanation.importance import Importance
from explorer.learners.trees.structure.conditions import value_words

MOST_LINES = 12
_SWARM_BINS = 80
_SWARM_HEIGHT = 0.4
"""Of a line, on each side of its middle."""


class Bars(NamedTuple):
    """Level bars, from the top down."""

    axis: str
    names: list[str]
    starts: Floats
    ends: Floats
    errors: Floats | None
    marks: tuple[float, ...] = (0.0,)
    """Where dashed lines stand."""


class Swarm(NamedTuple):
    """A line for each attribute, with a point for each row. The arrays are indexed [line, row]."""

    axis: str
    names: list[str]
    values: Floats
    offsets: Floats
    """From the middle of the line, so that points do not hide each other."""
    shades: Floats
    """From 0 for the attribute's lowest value to 1 for its highest; NaN for a label or a missing value."""
    row_ids: Ints


def importance_bars(found: Importance) -> Bars:
    criterion, shown = found.criterion, slice(MOST_LINES)
    factor, unit = (100, " (points)") if criterion.style == "percent" else (1, "")
    axis = f"{'Fall' if criterion.higher_is_better else 'Rise'} in {criterion.title} when shuffled{unit}"
    losses = factor * found.losses[shown]
    return Bars(axis, found.names[shown], np.zeros(len(losses)), losses, factor * found.errors[shown])


def quantity(target: Attribute, code: int) -> tuple[str, float]:
    """The name of what is explained, and the factor by which it is shown."""
    return (target.name, 1.0) if target.is_numeric else (f"Probability of {target.labels[code]} (%)", 100.0)


def waterfall(found: Contributions, row: Dataset, target: Attribute, code: int) -> Bars:
    """From the base to the prediction for the one explained `row`, the largest step first."""
    axis, factor = quantity(target, code)
    values = factor * found.values[0, :, code]
    order = np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)]
    shown, others = (order, order[:0]) if len(order) <= MOST_LINES else np.split(order, [MOST_LINES - 1])
    places = _places(row, found)
    names, steps = [_with_value(found.attributes[j].name, row, places[j]) for j in shown], values[shown]
    errors = None if found.errors is None else factor * found.errors[0, shown, code]
    if len(others):
        names, steps = (
            [*names, counted(len(others), "other attribute")],
            np.append(steps, values[others].sum()),
        )
        errors = None if errors is None else np.append(errors, np.nan)
    base = factor * float(found.base[code])
    return Bars(
        axis, names, base + steps.cumsum() - steps, base + steps.cumsum(), errors, (base, base + steps.sum())
    )


def swarm(found: Contributions, rows: Dataset, target: Attribute, code: int) -> Swarm:
    axis, factor = quantity(target, code)
    table = factor * found.values[:, :, code].T
    sizes, places = np.abs(table).mean(axis=1), _places(rows, found)
    shown = np.argsort(-sizes, kind="stable")[: min(MOST_LINES, np.count_nonzero(sizes))]
    values, shades = table[shown], np.full((len(shown), len(rows)), np.nan)
    bins = np.rint(values / (np.abs(values).max(initial=0) or 1.0) * _SWARM_BINS / 2)
    offsets = np.array([_spread(line) for line in bins]).reshape(values.shape)
    for line, j in enumerate(shown):
        if (place := places[j]) is not None and rows.attributes[place].is_numeric:
            column = rows.column(place)
            known = np.sort(column[~np.isnan(column)])
            ranks = (known.searchsorted(column) + known.searchsorted(column, "right")) / (2 * len(known) or 1)
            shades[line] = np.where(np.isnan(column), np.nan, ranks)
    names = [found.attributes[j].name for j in shown]
    return Swarm(
        f"Contribution to {axis[0].lower() if target.is_nominal else axis[0]}{axis[1:]}",
        names,
        values,
        offsets,
        shades,
        rows.row_ids,
    )


def _spread(bins: Floats) -> Floats:
    """The points of a bin go above and below the line in turn. The fullest bin fills the line."""
    order = np.argsort(bins, kind="stable")
    turns = np.empty(len(bins))
    turns[order] = np.arange(len(bins)) - bins[order].searchsorted(bins[order])
    steps = np.ceil(turns / 2) * (1 - 2 * (turns % 2))
    return steps * _SWARM_HEIGHT / max(np.abs(steps).max(), 4)


def _places(rows: Dataset, found: Contributions) -> list[int | None]:
    return list(find_columns(rows.schema, Schema(found.attributes, None)))


def _with_value(name: str, row: Dataset, place: int | None) -> str:
    value = np.nan if place is None else row.column(place)[0]
    return (
        f"{name} = {'?' if place is None or np.isnan(value) else value_words(row.attributes[place], value)}"
    )
