"""Surrogate splits: tests on other attributes that mimic a node's split, for rows that lack its value.

Breiman et al. (1984), section 5.3, with the conventions of rpart. A row's *lean* is its weight if the split
sends it left, minus its weight if right, and 0 if the split cannot say.
"""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records, copy
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.splitters.columns import midpoint
from explorer.learners.trees.splitters.fast.radix_sort import RANK_SHIFT
from explorer.learners.trees.structure.nodes import ABOVE, AT_MOST, SUBSET, int64

_LEAST_ROWS_A_SIDE = 2


@kernel(python=False)
def _nth_placed(keys: Longs, leans: Floats, start: int, step: int) -> int:
    """Where, from one end, enough rows have been passed to make a side; out of range if nowhere."""
    index, placed = start - step, 0
    while placed < _LEAST_ROWS_A_SIDE:
        index += step
        if not 0 <= index < len(keys):
            break
        placed += leans[np.uint32(keys[index])] != 0
    return index


@kernel(python=False)
def mimic_by_cut(
    test: Record, keys: Longs, missing_rank: int, levels: Floats, leans: Floats, left: float, right: float
) -> None:
    """Make `test` the cut that agrees with the most weight. The split sends `left` and `right` each way."""
    count, tolerance = len(keys), ROUNDING * (left + right)
    while count and keys[count - 1] >> RANK_SHIFT == missing_rank:
        count -= 1
        left -= max(leans[np.uint32(keys[count])], 0.0)
        right += min(leans[np.uint32(keys[count])], 0.0)
    known = keys[:count]
    first, last = (
        _nth_placed(known, leans, int64(0), int64(1)),
        _nth_placed(known, leans, count - 1, int64(-1)),
    )
    # With the rows so far going left, `right + lean` agrees; with them going right, `left - lean`.
    lean, best, best_lean = 0.0, -1, 0.0
    low, high = left, -right
    for index in range(last):
        lean += leans[np.uint32(keys[index])]
        allowed = (keys[index] >> RANK_SHIFT != keys[index + 1] >> RANK_SHIFT) & (index >= first)
        if allowed & ((lean > high) | (lean < low)):
            agreeing = max(right + lean, left - lean) + tolerance
            best, best_lean, low, high = index, lean, left - agreeing, agreeing - right
    test.agreement = 0.0
    if best >= 0:
        test.kind = AT_MOST if right + best_lean >= left - best_lean else ABOVE
        test.agreement = max(right + best_lean, left - best_lean)
        test.threshold = midpoint(levels[keys[best] >> RANK_SHIFT], levels[keys[best + 1] >> RANK_SHIFT])
    test.side_start = test.side_end = 0


@kernel(python=False)
def mimic_by_labels(
    test: Record,
    groups: Records,
    cells: Records,
    levels: Floats,
    usual_branch: int,
    sides: Records,
    side_count: int,
) -> None:
    """Make `test` send each label the way that most of its rows go, writing its sides from `side_count`.

    The groups' classes are the split's branches.
    """
    test.kind, test.agreement, test.side_start, test.side_end = SUBSET, 0.0, side_count, side_count
    for group in groups:
        left = right = 0.0
        for cell in cells[group.cell_start : group.cell_end]:
            left, right = left + cell.weight * (1 - cell.label), right + cell.weight * cell.label
        if left + right > 0:
            side = sides[test.side_end]
            side.label = levels[group.rank]
            side.branch = usual_branch if left == right else int64(right > left)
            test.side_end += 1
            test.agreement += max(left, right)


@kernel(python=False)
def shortlist(surrogates: Records, start: int, end: int, most: int, tolerance: float) -> int:
    """Sort `surrogates[end]` into those before it, best first, and return the new end."""
    trial, spare = end, end + 1
    copy(surrogates[spare], surrogates[trial])
    while trial > start and surrogates[spare].agreement > surrogates[trial - 1].agreement + tolerance:
        copy(surrogates[trial], surrogates[trial - 1])
        trial -= 1
    copy(surrogates[trial], surrogates[spare])
    return min(end + 1, start + most)
