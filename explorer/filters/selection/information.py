"""What attributes tell about the class, and about each other, in bits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.entropy import EPSILON, LN2, x_log_x
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.summary import columns_of
from explorer.filters.base import require_nominal_class
from explorer.filters.column_ops import bins_of
from explorer.filters.learned.cut_points import entropy_cuts

MOST_PAIRS = 1 << 26
"""The largest table of one attribute's labels against another's."""


class Information(NamedTuple):
    """For each attribute, against one other. NaN for the class and for strings."""

    gain: Floats
    gain_ratio: Floats
    symmetric_uncertainty: Floats


class Coding(NamedTuple):
    """How to see each attribute as nominal: a numeric one by the bins that its cuts make."""

    sizes: Ints
    cuts: Floats
    starts: Ints


class _Other(NamedTuple):
    codes: Floats
    weights: Floats
    size: int


def information_scores(data: Dataset, progress: Progress) -> Information:
    """Each attribute against the class."""
    cutting, counting = progress.split([4, 1])
    return information_about(data, code(data, cutting), data.schema.chosen_class, counting)


def code(data: Dataset, progress: Progress) -> Coding:
    require_nominal_class(data.schema, "Information gain", "score by correlation")
    numeric = [j for j in data.schema.predictors if data.attributes[j].is_numeric]
    cuts = entropy_cuts(data, numeric, True, progress)
    counts = np.zeros(len(data.attributes), np.int32)
    counts[numeric] = cuts.counts
    sizes = np.array([len(attribute.labels) for attribute in data.attributes])
    sizes[numeric] = cuts.counts + 1
    starts = np.concatenate([[0], counts.cumsum()])
    return Coding(read_only(sizes, np.int32), read_only(cuts.points, np.float64), read_only(starts, np.int32))


def information_about(data: Dataset, coding: Coding, other: int, progress: Progress) -> Information:
    predictors = read_only(data.schema.predictors, np.int32)
    _check_size(data, coding, data.schema.predictors, other)
    against = _Other(np.empty(len(data)), data.weights, int(coding.sizes[other]))
    _encode(data.column(other), coding, other, against.codes)
    found = np.full((len(data.attributes), len(Information._fields)), np.nan)

    def work(some: slice) -> None:
        _score(columns_of(data, data.schema.predictors[some]), predictors[some], coding, against, found)

    over_columns(work, len(predictors), len(data), progress)
    return Information(*found.T)


def _check_size(data: Dataset, coding: Coding, attributes: Sequence[int], other: int) -> None:
    if attributes:
        widest = attributes[int(coding.sizes[list(attributes)].argmax())]
        if int(coding.sizes[widest]) * int(coding.sizes[other]) > MOST_PAIRS:
            names = " and ".join(dict.fromkeys(data.attributes[j].name for j in (widest, other)))
            raise UnsuitableData(f"There are too many labels in {names} to score: remove any that is an ID")


@kernel
def _encode(column: Floats, coding: Coding, attribute: int, codes: Floats) -> None:
    """Missing values get the code after the last."""
    cuts, missing = (
        coding.cuts[coding.starts[attribute] : coding.starts[attribute + 1]],
        coding.sizes[attribute],
    )
    is_binned = len(cuts) + 1 == missing
    if is_binned:
        bins_of(column, cuts, codes)
    for i in range(len(column)):
        codes[i] = missing if np.isnan(column[i]) else codes[i] if is_binned else column[i]


@kernel
def _score(columns: Floats, attributes: Ints, coding: Coding, against: _Other, found: Floats) -> None:
    codes = np.empty(len(against.codes))
    for place, attribute in enumerate(attributes):
        gain = own = other = 0.0
        if coding.sizes[attribute] > 1:
            _encode(columns[place], coding, np.int64(attribute), codes)  # type: ignore[arg-type]
            table = np.zeros((coding.sizes[attribute] + 1, against.size + 1))
            for i in range(len(codes)):
                table[np.uint32(codes[i]), np.uint32(against.codes[i])] += against.weights[i]
            gain, own, other = _entropies(table)
        found[attribute, 0] = gain
        found[attribute, 1] = gain / own if own > EPSILON else 0.0
        found[attribute, 2] = 2 * gain / (own + other) if own + other > EPSILON else 0.0


@kernel
def _entropies(table: Floats) -> tuple[float, float, float]:
    """The information that two attributes share, and the entropy of each.

    The last row and column hold the weight of missing values, which is spread over the known ones.
    """
    height, width = table.shape[0] - 1, table.shape[1] - 1
    row_sums, column_sums, known = np.zeros(height), np.zeros(width), 0.0
    for i in range(height):
        for j in range(width):
            row_sums[i] += table[i, j]
            column_sums[j] += table[i, j]
            known += table[i, j]
    if known <= 0:
        return 0.0, 0.0, 0.0
    spread_columns = np.zeros(width)
    total = cells = rows = columns = 0.0
    for i in range(height):
        spread_row = 0.0
        for j in range(width):
            missing = (
                row_sums[i] * table[height, j]
                + column_sums[j] * table[i, width]
                + table[i, j] * table[height, width]
            )
            cell = table[i, j] + missing / known
            cells += x_log_x(cell)
            spread_row += cell
            spread_columns[j] += cell
        rows += x_log_x(spread_row)
        total += spread_row
    for j in range(width):
        columns += x_log_x(spread_columns[j])
    whole, per_bit = x_log_x(total), total * LN2
    gain = (whole - rows - columns + cells) / per_bit
    return gain if gain > 1e-12 else 0.0, (whole - rows) / per_bit, (whole - columns) / per_bit
