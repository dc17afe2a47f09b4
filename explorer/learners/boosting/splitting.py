"""Finding a node's best test from its histogram.

With G and H for the sums of a leaf's gradients and hessians, adding v to its rows' scores changes the loss by
about G v + (H + l2) v² / 2. This is least at v = −G / (H + l2), which is Newton's step. A test's gain is how
much further its two leaves lower the loss than one leaf does.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select
from explorer.core.jit.records import Record, record_type
from explorer.core.jit.simd import bits_of, from_bits
from explorer.core.random import Generator, next_below, next_real
from explorer.learners.boosting.binned_table import BinnedTable
from explorer.learners.boosting.binning import MISSING, Bytes
from explorer.learners.boosting.histogram import gradient_of, hessian_of
from explorer.learners.boosting.trees import LEAF

_CHANCE_GAIN_PER_LABEL = 1 / np.pi
"""If labels tell nothing, their best subset still gains about this much for each, times the `noise`."""
_CLEAR_GAIN = 25.0
"""The best cut replaces a random one if it gains this much more, times the `noise`: the step is then real."""
_SORTING_GAPS = (57, 23, 10, 4, 1)

CANDIDATE = record_type(
    [
        ("total", "<i8"),  # the sum of the pairs of the leaf's rows
        ("low", "<f8"),  # the least and the greatest step that the leaf, and any below it, may take
        ("high", "<f8"),
        ("gain", "<f8"),  # of the best test; 0 if there is none
        ("left", "<i8"),  # the sum of the pairs that this test sends left
        ("column", "<i8"),
        ("cut", "<i8"),  # the last bin that goes left; for labels, its place in their order
        ("missing_branch", "<i8"),
        ("row_count", "<i8"),
        ("histogram", "<i8"),  # which of the grower's histograms is the leaf's
    ]
)
"""A leaf of a growing tree, with the best test that could split it."""


class Criterion(NamedTuple):
    """What one tree's gains are worked out from."""

    gradient_unit: float
    """The gradient for which 1 stands in a pair."""
    hessian_unit: float
    l2: float
    min_hessian: float
    """The least sum of hessians in a leaf, in the units of pairs."""
    noise: float
    """The sum of the squared gradients over the sum of the hessians."""


class Search(NamedTuple):
    """Which tests are tried, and the buffers for trying them."""

    directions: Ints
    """For each column: 1 if the score may only rise with it, −1 if it may only fall, and otherwise 0."""
    column_share: float
    """The chance that a column is tried at a node."""
    random_cuts: int
    """How many cuts of a numeric column are tried, or 0 for all."""
    random: Generator
    order: Ints
    """A buffer for the bins of labels, in order."""
    keys: Floats
    """A buffer for the numbers by which they are ordered."""


class _Node(NamedTuple):
    """Copies of what every gain at a node needs. The compiler knows that they cannot change during a loop."""

    criterion: Criterion
    total: int
    low: float
    high: float
    loss: float
    """The change of the loss if the node stays a leaf."""


@kernel(python=False, inline=True)
def newton_step(criterion: Criterion, pair: int, low: float, high: float) -> tuple[float, float]:
    """The best step from `low` to `high` for rows whose sum is `pair`, and the change of the loss."""
    gradient = gradient_of(pair) * criterion.gradient_unit
    hessian = hessian_of(pair) * criterion.hessian_unit + criterion.l2
    step = -gradient / hessian
    step = select(step > low, step, low)
    step = select(step < high, step, high)
    return step, step * (gradient + 0.5 * hessian * step)


@kernel(python=False, inline=True)
def _gain(node: _Node, left: int, direction: int) -> float:
    """The gain of sending the sum `left` to the left, or 0 if that is not allowed."""
    right, least = node.total - left, node.criterion.min_hessian
    left_step, left_loss = newton_step(node.criterion, left, node.low, node.high)
    right_step, right_loss = newton_step(node.criterion, right, node.low, node.high)
    gain = node.loss - left_loss - right_loss
    is_large_enough = (hessian_of(left) >= least) & (hessian_of(right) >= least)
    return select(is_large_enough & ((right_step - left_step) * direction >= 0) & (gain > 0), gain, 0.0)


@kernel(python=False)
def find_test(
    leaf: Record, histogram: Longs, table: BinnedTable, criterion: Criterion, search: Search
) -> None:
    """Write into a `leaf`, which is a CANDIDATE, the best test that its `histogram` shows."""
    leaf.gain, leaf.column = 0.0, LEAF
    if hessian_of(leaf.total) < 2 * criterion.min_hessian or leaf.row_count < 2:
        return
    loss = newton_step(criterion, leaf.total, leaf.low, leaf.high)[1]
    node, count = _Node(criterion, leaf.total, leaf.low, leaf.high, loss), len(table.is_nominal)
    to_try = max(int(search.column_share * count + 0.5), 1)
    for column in range(count):
        if to_try < count - column and next_real(search.random) * (count - column) >= to_try:
            continue
        to_try -= 1
        sums = histogram[table.first_places[column] : table.first_places[column + 1]]
        if table.is_nominal[column]:
            _try_labels(leaf, node, column, sums, search)
        else:
            _try_numbers(leaf, node, column, sums, search, search.random_cuts, 0.0)
    if search.random_cuts and leaf.column != LEAF and not table.is_nominal[leaf.column]:
        sums = histogram[table.first_places[leaf.column] : table.first_places[leaf.column + 1]]
        _try_numbers(leaf, node, leaf.column, sums, search, 0, _CLEAR_GAIN * criterion.noise)


@kernel(python=False, inline=True)
def _try_numbers(
    leaf: Record, node: _Node, column: int, sums: Longs, search: Search, cuts: int, margin: float
) -> None:
    """Try so many random `cuts`, or all if 0, of a `column` whose histogram is `sums`.

    Missing values are tried on either side. A cut must beat the leaf's best test by the `margin`.
    """
    missing, direction = sums[MISSING], search.directions[column]
    if missing == node.total:
        return
    first, end, stride = 1, len(sums), 1
    if cuts:
        first, last = _first_above(sums, hessian_of(missing)), _first_above(sums, hessian_of(node.total) - 1)
        end = last + (missing != 0)
        if first == end:
            return
        stride = -((first - end) // cuts)
        first += next_below(search.random, stride)
    for missing_branch in range(1 + (missing != 0)):
        moved = missing * missing_branch
        if stride == 1:
            gain, cut = _best_cut(node, sums[first:end], moved, direction)
            cut += first
        else:
            gain, cut = 0.0, first
            for other in range(first, end, stride):
                other_gain = _gain(node, sums[np.uint64(other)] - moved, direction)
                gain, cut = max(gain, other_gain), select(other_gain > gain, other, cut)
        if gain > leaf.gain + margin:
            leaf.gain, leaf.column, leaf.cut = gain, column, cut
            leaf.left, leaf.missing_branch = sums[cut] - moved, missing_branch


@kernel(python=False, inline=True)
def _first_above(sums: Longs, hessian: int) -> int:
    """The first bin up to which the hessians add up to more than `hessian`."""
    first, count = 0, len(sums)
    while count > 1:
        half = count >> 1
        first += half * (hessian_of(sums[np.uint64(first + half - 1)]) <= hessian)
        count -= half
    return first


@kernel(python=False, inline=True)
def _best_cut(node: _Node, sums: Longs, moved: int, direction: int) -> tuple[float, int]:
    """The greatest gain, and its first place in `sums`. `moved` is taken from each sum, and goes right."""
    # The place replaces the gain's last 8 bits. A plain maximum then finds both, with vector instructions.
    best = 0
    for place in range(len(sums)):
        best = max(best, (bits_of(_gain(node, sums[place] - moved, direction)) | 255) - place)
    return from_bits(best & ~255), 255 - (best & 255)


@kernel(python=False, inline=True)
def _sum_of_bin(sums: Longs, bin: int) -> int:
    return sums[bin] - sums[bin - 1] if bin else sums[0]


@kernel(python=False)
def _order_labels(criterion: Criterion, sums: Longs, order: Ints, keys: Floats) -> int:
    """Write to `order` the bins that have rows, by their own best steps. Returns how many there are."""
    count = 0
    for bin in range(len(sums)):
        pair = _sum_of_bin(sums, bin)
        if pair:
            order[count], keys[count] = bin, newton_step(criterion, pair, -np.inf, np.inf)[0]
            count += 1
    for gap in _SORTING_GAPS:  # Shell's sort, which needs no memory
        for end in range(gap, count):
            moving, key, place = order[end], keys[end], end
            while place >= gap and keys[place - gap] > key:
                order[place], keys[place] = order[place - gap], keys[place - gap]
                place -= gap
            order[place], keys[place] = moving, key
    return count


@kernel(python=False, inline=True)
def _try_labels(leaf: Record, node: _Node, column: int, sums: Longs, search: Search) -> None:
    """The best subset of labels is a first part of their order (Fisher, 1958). Missing counts as a label."""
    count = _order_labels(node.criterion, sums, search.order, search.keys)
    by_chance = _CHANCE_GAIN_PER_LABEL * max(count - 2, 0) * node.criterion.noise
    left = 0
    for place in range(count - 1):
        left += _sum_of_bin(sums, search.order[place])
        gain = _gain(node, left, 0)
        gain = max(gain - by_chance, gain / count)
        if gain > leaf.gain:
            leaf.gain, leaf.column, leaf.cut, leaf.left = gain, column, place, left


@kernel(python=False)
def write_test(
    node: Record,
    label_set: Bytes,
    leaf: Record,
    sums: Longs,
    is_nominal: bool,
    criterion: Criterion,
    search: Search,
) -> None:
    """Write the test that `find_test` chose for a `leaf` into its `node` and, for labels, its `label_set`.

    `sums` is the histogram of the tested column. Values that none of the rows had go with most of the rows.
    """
    larger_branch = int(2 * hessian_of(leaf.left) < hessian_of(leaf.total))
    node.column, node.gain, node.saw_missing = leaf.column, leaf.gain, sums[MISSING] != 0
    if not is_nominal:
        # Bins with no rows may lie between the two sides. The cut goes to the middle of them.
        first = last = leaf.cut
        while first > 1 and sums[first - 1] == sums[leaf.cut]:
            first -= 1
        while last + 1 < len(sums) and sums[last + 1] == sums[leaf.cut]:
            last += 1
        node.cut = last if last + 1 == len(sums) else (first + last) // 2
        node.missing_branch = leaf.missing_branch if node.saw_missing else larger_branch
        return
    for byte in range(len(label_set)):
        label_set[byte] = 255 * larger_branch
    for place in range(_order_labels(criterion, sums, search.order, search.keys)):
        if (place > leaf.cut) != larger_branch:
            bin = search.order[place]
            label_set[bin >> 3] ^= 1 << (bin & 7)
    node.missing_branch = label_set[0] & 1
