"""Where to cut numeric attributes: into bins of equal width, of equal weight, or as the class suggests."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, read_only
from explorer.core.entropy import LN2, entropy, x_log_x
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.summary import columns_of, extremes

MOST_CLASSES = 5000
_FEW_ROWS = 4000
"""Below this, sorting many columns in one call beats reusing each one's order."""
_ROUNDING = 1e-13


class Cuts(NamedTuple):
    points: Floats
    """Ascending for each attribute, one attribute after another."""
    counts: Ints

    def each(self) -> list[list[float]]:
        points, ends = self.points.tolist(), np.cumsum(self.counts).tolist()
        return [points[end - count : end] for end, count in zip(ends, self.counts.tolist(), strict=True)]


class _Ascending(NamedTuple):
    """Some attributes, each sorted with its missing values last. Indexed [attribute, rank]."""

    values: Floats
    positions: Ints


def equal_width_cuts(data: Dataset, attributes: Sequence[int], bins: int, progress: Progress) -> Cuts:
    found = extremes(data, attributes, progress)
    low, high = found.minimum[:, None] / 2, found.maximum[:, None] / 2  # halved, so that the range is a float
    width = (high - low) / bins
    halves = low + width * np.arange(1, bins)
    kept, points = (np.diff(halves, prepend=-np.inf) > 0) & (width > 0), 2 * halves
    return Cuts(points[kept], kept.sum(axis=1, dtype=np.int32))


def equal_frequency_cuts(data: Dataset, attributes: Sequence[int], bins: int, progress: Progress) -> Cuts:
    return _cuts_of_sorted(
        data, attributes, progress, lambda block: _equal_frequency(block, data.weights, bins)
    )


def entropy_cuts(data: Dataset, attributes: Sequence[int], better_encoding: bool, progress: Progress) -> Cuts:
    """Fayyad and Irani (1993), Multi-interval discretization of continuous-valued attributes."""
    if data.schema.class_count > MOST_CLASSES:
        raise UnsuitableData(
            f"The class {data.schema.class_attribute.name} has {data.schema.class_count:,} labels, and "
            f"cutting by the class takes at most {MOST_CLASSES:,}: if it is an ID, choose another class"
        )
    data = data.with_known_class()
    whole = (data.weights == np.rint(data.weights)).all() and data.weights.sum() <= 4 * len(data)
    table = _x_log_x_table(int(data.weights.sum()) + 1 if whole else 0)
    labelled = _Labelled(data.classes, data.weights, data.schema.class_count, table)
    return _cuts_of_sorted(
        data,
        attributes,
        progress,
        lambda block: _by_entropy(block, labelled, better_encoding, progress.kernel_progress),
    )


def _cuts_of_sorted(
    data: Dataset, attributes: Sequence[int], progress: Progress, mark: Callable[[_Ascending], Bools]
) -> Cuts:
    """`mark` tells, for each sorted value, whether a cut follows it."""

    def work(some: slice) -> Cuts:
        block = _ascending(data, attributes[some])
        owners, places = np.divmod(np.flatnonzero(mark(block)), max(len(data), 1))
        below, above = block.values[owners, places], block.values[owners, places + 1]
        with np.errstate(over="ignore", invalid="ignore"):
            middle = (below + above) / 2
        counts = np.bincount(owners, minlength=len(block.values)).astype(np.int32)
        return Cuts(np.where(middle < above, np.maximum(middle, below), below), counts)

    pieces = [
        Cuts(np.empty(0), np.empty(0, np.int32)),
        *over_columns(work, len(attributes), len(data), progress),
    ]
    return Cuts(*(np.concatenate(parts) for parts in zip(*pieces, strict=True)))


def _ascending(data: Dataset, attributes: Sequence[int]) -> _Ascending:
    chosen = read_only(attributes, np.int32)
    if len(data) < _FEW_ROWS:
        positions = columns_of(data, attributes).argsort(axis=1)
    else:
        positions = np.stack([data.order(j) for j in attributes])
    ordered = read_only(positions, np.int32)
    return _Ascending(_gathered(data.store.dense(), data.rows, chosen, ordered), ordered)


@kernel
def _gathered(values: Floats, rows: Ints, attributes: Ints, positions: Ints) -> Floats:
    gathered = np.empty(positions.shape)
    for j in range(len(attributes)):
        column = values[attributes[j]]
        for i in range(len(rows)):
            gathered[j, i] = column[np.uint32(rows[np.uint32(positions[j, i])])]
    return gathered


@kernel
def _known_count(ascending: Floats) -> int:
    known = len(ascending)
    while known > 0 and np.isnan(ascending[known - 1]):
        known -= 1
    return known


@kernel
def _equal_frequency(block: _Ascending, weights: Floats, bins: int) -> Bools:
    cut_after = np.zeros(block.values.shape, np.bool_)
    ordered = np.empty(len(weights))
    for j in range(len(block.values)):
        values, known, unbinned = block.values[j], _known_count(block.values[j]), 0.0
        for i in range(known):
            ordered[i] = weights[np.uint32(block.positions[j, i])]
            unbinned += ordered[i]
        target, made = unbinned / bins, 0
        in_bin, at_last_gap, last_gap = 0.0, 0.0, -1
        for i in range(known - 1):
            in_bin += ordered[i]
            unbinned -= ordered[i]
            if values[i] == values[i + 1] or made == bins - 1:
                continue
            if in_bin >= target:
                nearer_before = last_gap >= 0 and target - at_last_gap < in_bin - target
                cut_after[j, last_gap if nearer_before else i] = True
                in_bin = in_bin - at_last_gap if nearer_before else 0.0
                last_gap = i if nearer_before else -1
                made += 1
                target = (unbinned + in_bin) / (bins - made)
            else:
                last_gap = i
            at_last_gap = in_bin
        if made < bins - 1 and last_gap >= 0:
            cut_after[j, last_gap] = True
    return cut_after


class _Labelled(NamedTuple):
    classes: Ints
    weights: Floats
    class_count: int
    table: Floats
    """x log x of each whole number, or empty if weights are not whole."""


class _Tally(NamedTuple):
    """The weight of each class on the two sides of a cut, and x log x of both together."""

    below: Floats
    above: Floats
    terms: Floats


@kernel
def _x_log_x_table(size: int) -> Floats:
    table = np.empty(size)
    for count in range(size):
        table[count] = x_log_x(np.float64(count))
    return table


@kernel
def _by_entropy(
    block: _Ascending, labelled: _Labelled, better_encoding: bool, kernel_progress: KernelProgress
) -> Bools:
    cut_after = np.zeros(block.values.shape, np.bool_)
    count, k = len(labelled.classes), labelled.class_count
    classes, weights = np.empty(count, np.int32), np.empty(count)
    tally = _Tally(np.empty(k), np.empty(k), np.empty(k))
    for j in range(len(block.values)):
        known = _known_count(block.values[j])
        for i in range(known):
            position = np.uint32(block.positions[j, i])
            classes[i], weights[i] = labelled.classes[position], labelled.weights[position]
        first, end = 0, known
        while first < known and not stopped(
            kernel_progress
        ):  # the marks themselves are the stack of open intervals
            part = slice(first, end)
            last = _best_cut(
                block.values[j, part], classes[part], weights[part], labelled.table, tally, better_encoding
            )
            if last >= 0:
                cut_after[j, first + last] = True
                end = first + last + 1
            else:
                first, end = end, end + 1
                while end < known and not cut_after[j, end - 1]:
                    end += 1
    return cut_after


@kernel
def _best_cut(
    values: Floats, classes: Ints, weights: Floats, table: Floats, tally: _Tally, better_encoding: bool
) -> int:
    """The last row below the cut of least class entropy, or -1 if no cut is worth its description."""
    below, above, terms = tally
    total = _tally_at(0, classes, weights, tally)
    whole_entropy, whole_classes = entropy(above), _present(above)
    if whole_classes < 2:
        return -1
    parts = 0.0
    for label in range(len(terms)):
        terms[label] = x_log_x(above[label])
        parts += terms[label]
    tolerance = _ROUNDING * abs(x_log_x(total))
    least, best, candidates, passed = x_log_x(total) - parts, -1, 0, 0.0
    for i in range(len(values) - 1):
        c, weight = np.uint32(classes[i]), weights[i]
        below[c] += weight
        above[c] -= weight
        passed += weight
        term = _looked_up(below[c], table) + _looked_up(above[c], table)
        parts += term - terms[c]
        terms[c] = term
        information = _looked_up(passed, table) + _looked_up(total - passed, table) - parts
        gap = values[i] < values[i + 1]
        candidates += gap
        if gap & (information < least - tolerance):
            least, best = information, i
    if best < 0:
        return -1
    _tally_at(best + 1, classes, weights, tally)
    choice = math.log2(np.float64(candidates if better_encoding else len(values) - 1))
    # log2(3^k - 2), in a form that cannot overflow
    labels = whole_classes * math.log2(3.0) + math.log2(1 - 2 * math.exp(-whole_classes * math.log(3.0)))
    saved = (
        whole_classes * whole_entropy - _present(below) * entropy(below) - _present(above) * entropy(above)
    )
    return best if whole_entropy - least / LN2 / total > (choice + labels - saved) / total else -1


@kernel(inline=True)
def _looked_up(weight: float, table: Floats) -> float:
    return table[np.uint32(weight)] if len(table) else x_log_x(weight)


@kernel
def _tally_at(cut: int, classes: Ints, weights: Floats, tally: _Tally) -> float:
    """Count the rows on each side, and return the weight of them all."""
    for c in range(len(tally.below)):
        tally.below[c] = tally.above[c] = 0.0
    total = 0.0
    for i in range(len(classes)):
        if i < cut:
            tally.below[np.uint32(classes[i])] += weights[i]
        else:
            tally.above[np.uint32(classes[i])] += weights[i]
        total += weights[i]
    return total


@kernel
def _present(class_weights: Floats) -> int:
    count = 0
    for weight in class_weights:
        count += weight > 0
    return count
