"""A stump's tests, scored from a table of each class's weight in each bin of an attribute, with no sorting.

Where attributes have few values, each value has its own bin and the table gives the best test. Otherwise it
rules out the attributes that cannot hold it. Cuts between bins give a purity that the attribute surely
reaches. Purity is convex in the weights on the left, so no cut inside a bin can beat every way of putting
whole classes of that bin on one side.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.entropy import LN2
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import log
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Record, Records
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.splitters.columns import Ranks, midpoint
from explorer.learners.trees.structure.nodes import int64

GAIN, THRESHOLD = range(2)
_FEWEST_ROWS_SCREENED = 5000
_ROWS_A_BIN = 64
_MOST_BINS = 2048
_MOST_CLASSES_SCREENED = 4
"""The ways to try double with each class."""
_MOST_CELLS = 1 << 16
_CELLS_AS_SLOW_AS_SORTING, _CELLS_AS_SLOW_AS_SCREENING = 6.0, 0.5
"""For each value of the data."""
_SPARE_LINES = 3


class _Table(NamedTuple):
    cells: Floats
    """Indexed [class, line]. Line 0 is empty, bin i is in line i + 1, and missing values follow the last."""
    known: Floats
    """Each class's weight in all the bins."""
    bin_weights: Floats
    left_weights: Floats
    purities: Floats
    """Of the three branches, when a line's weights go left. See `scoring`."""


@kernel
def exact_offers(ranks: Ranks, rows: Records, class_count: int, kernel_progress: KernelProgress) -> Floats:
    """Each column's GAIN (-inf if it has no test) and THRESHOLD; empty if the tables would be too large."""
    most_levels = all_levels = 0
    for column in ranks.columns:
        most_levels, all_levels = max(most_levels, column.level_count), all_levels + column.level_count
    cells_a_value = (
        _CELLS_AS_SLOW_AS_SCREENING if _screens(len(rows), class_count) else _CELLS_AS_SLOW_AS_SORTING
    )
    affordable = cells_a_value * len(rows) * len(ranks.columns)
    if not 0 < most_levels * class_count <= _MOST_CELLS or all_levels * class_count > affordable:
        return np.empty((0, 2))
    table, offers = _table(class_count, most_levels + _SPARE_LINES), np.empty((len(ranks.columns), 2))
    weight, unsplit = _unsplit(rows, table.known)
    for index, column in enumerate(ranks.columns):
        if stopped(kernel_progress):
            break
        bins = _fill(table, ranks.ranks[column.attribute], column, int64(0), rows)
        _score(table, bins, int64(0))
        levels, tolerance = ranks.levels[column.attribute], ROUNDING * weight
        if column.label_count:
            purity, threshold = _best_label(table, bins, levels, tolerance)
        else:
            purity, threshold = _best_cut(table, bins, levels, tolerance)
        offers[index, GAIN], offers[index, THRESHOLD] = (purity - unsplit) / (weight * LN2), threshold
    return offers


@kernel
def _screens(row_count: int, class_count: int) -> bool:
    return row_count >= _FEWEST_ROWS_SCREENED and 0 < class_count <= _MOST_CLASSES_SCREENED


def contenders(ranks: Ranks, rows: Records, class_count: int, progress: Progress) -> Bools:
    """Which columns may hold the best test. `class_count` is 0 for a numeric class."""
    if not _screens(len(rows), class_count):
        return np.ones(len(ranks.columns), bool)
    reached, bound = np.full(len(ranks.columns), -np.inf), np.full(len(ranks.columns), np.inf)
    lines = min(len(rows) // _ROWS_A_BIN, _MOST_BINS)
    _bound_purities(ranks, rows, class_count, lines, reached, bound, progress.kernel_progress)
    progress.check()
    return bound >= reached.max() - 10 * ROUNDING * rows["weight"].sum()


@kernel
def _bound_purities(
    ranks: Ranks,
    rows: Records,
    class_count: int,
    lines: int,
    reached: Floats,
    bound: Floats,
    kernel_progress: KernelProgress,
) -> None:
    table = _table(class_count, lines)
    for index, column in enumerate(ranks.columns):
        if column.label_count or stopped(kernel_progress):
            continue
        shift, bound[index] = int64(0), -math.inf
        while (column.level_count >> shift) + _SPARE_LINES > lines:
            shift += 1
        bins = _fill(table, ranks.ranks[column.attribute], column, shift, rows)
        for moved in range((1 << class_count) - 1 if shift else 1):
            _score(table, bins, moved)
            for line in range(bins):
                bound[index] = max(bound[index], table.purities[line])
                if moved == 0 and 0 < table.left_weights[line] < table.left_weights[bins]:
                    reached[index] = max(reached[index], table.purities[line])


@kernel
def _table(class_count: int, lines: int) -> _Table:
    cells, known = np.empty((class_count, lines)), np.empty(class_count)
    return _Table(cells, known, np.empty(lines), np.empty(lines), np.empty(lines))


@kernel(python=False, inline=True)
def _term(weight: float) -> float:
    weight = max(weight, 0.0)  # what is left of a class may be rounded below 0
    return weight * log(weight)


@kernel(python=False)
def _unsplit(rows: Records, class_weights: Floats) -> tuple[float, float]:
    """The rows' weight and purity."""
    class_weights[:] = 0.0
    for row in rows:
        class_weights[np.uint32(row.label)] += row.weight
    weight = terms = 0.0
    for class_weight in class_weights:
        weight, terms = weight + class_weight, terms + _term(class_weight)
    return weight, terms - _term(weight)


@kernel(python=False)
def _fill(table: _Table, ranks: Ints, column: Record, shift: int, rows: Records) -> int:
    """Gives the number of bins. Those of a numeric attribute each take in the ones before."""
    cells, known, bin_weights = table.cells, table.known, table.bin_weights
    level_count = column.level_count
    bins = ((level_count - 1) >> shift) + 1
    for label in range(len(cells)):
        cells[label, : bins + 2] = 0.0
    for row in rows:
        rank = ranks[np.uint32(row.row)]
        line = (bins if rank == level_count else rank >> shift) + 1
        cells[np.uint32(row.label), np.uint32(line)] += row.weight
    bin_weights[: bins + 1] = 0.0
    for label in range(len(cells)):
        own, total, cumulates = cells[label], 0.0, column.label_count == 0
        for line in range(bins + 1):
            bin_weights[line] += own[line]
            total += own[line]
            own[line] = total if cumulates else own[line]
        known[label] = total
    return bins


@kernel(python=False)
def _score(table: _Table, bins: int, moved: int) -> None:
    """The classes whose bits are set in `moved` send the next line's weight left."""
    purities, left_weights = table.purities, table.left_weights
    purities[: bins + 1], left_weights[: bins + 1] = 0.0, 0.0
    known_weight = missing_weight = missing_terms = 0.0
    for label in range(len(table.cells)):
        lefts, known, missing = (
            table.cells[label, moved & 1 :],
            table.known[label],
            table.cells[label, bins + 1],
        )
        for line in range(bins + 1):
            purities[line] += _term(lefts[line]) + _term(known - lefts[line])
            left_weights[line] += lefts[line]
        known_weight, missing_weight = known_weight + known, missing_weight + missing
        missing_terms, moved = missing_terms + _term(missing), moved >> 1
    of_missing = missing_terms - _term(missing_weight)
    for line in range(bins + 1):
        purities[line] += of_missing - _term(left_weights[line]) - _term(known_weight - left_weights[line])


@kernel(python=False)
def _first_best(table: _Table, start: int, end: int, bar: float, tolerance: float) -> int:
    """Of these lines that have rows, the last to beat `bar` and those before it; 0 if none does."""
    best = 0
    for line in range(start, end):
        if table.purities[line] > bar and table.bin_weights[line] > 0:
            best, bar = line, table.purities[line] + tolerance
    return best


@kernel(python=False)
def _best_label(table: _Table, bins: int, levels: Floats, tolerance: float) -> tuple[float, float]:
    """Weka tries even labels that no row has, so the first one stands unless beaten."""
    best = _first_best(table, int64(1), bins + 1, table.purities[0] + tolerance, tolerance)
    return table.purities[best], levels[best - 1] if best else 0.0


@kernel(python=False)
def _best_cut(table: _Table, bins: int, levels: Floats, tolerance: float) -> tuple[float, float]:
    last = bins
    while last and table.bin_weights[last] == 0:
        last -= 1
    best = _first_best(table, int64(1), last, -math.inf, tolerance)
    if best == 0:
        return -math.inf, 0.0
    following = best + 1
    while table.bin_weights[following] == 0:
        following += 1
    return table.purities[best], midpoint(levels[best - 1], levels[following - 1])
