"""Short numbers to print in place of thresholds. Each divides the data's rows as its threshold does.

Six decimals, as in Weka, are tried first. The numbers are found in training, and saved with the tree.
"""

import dataclasses
import math

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.structure.nodes import ABOVE, AT_MOST, BELOW, LEAF, NODE
from explorer.learners.trees.structure.tree import Tree

_USUAL_DIGITS = 6
_WHOLE_NUMBERS_EXACT = 2.0**53
_ROUNDING_ERROR = 1e-14


def with_printed_thresholds(tree: Tree, ranks: Ranks) -> Tree:
    printed = _printed(tree.nodes, ranks.levels, ranks.level_starts, distinct_counts(ranks))
    return dataclasses.replace(tree, printed_thresholds=printed)


def printed_threshold(kind: int, attribute: int, threshold: float, ranks: Ranks) -> float:
    """For a test that is not a node of a tree, such as a surrogate."""
    test = np.zeros(1, NODE)
    test["kind"], test["attribute"], test["threshold"] = kind, attribute, threshold
    return float(_printed(test, ranks.levels, ranks.level_starts, distinct_counts(ranks))[0])


def distinct_counts(ranks: Ranks) -> Longs:
    """How many distinct values each attribute has; 0 unless it is a predictor."""
    counts = np.zeros(len(ranks.level_starts), np.int64)
    counts[ranks.columns["attribute"]] = ranks.columns["level_count"]
    return counts


@kernel
def _printed(tests: Records, levels: Floats, level_starts: Longs, level_counts: Longs) -> Floats:
    printed = np.zeros(len(tests))
    for index in range(len(tests)):
        test = tests[index]
        if AT_MOST <= test.kind <= ABOVE:
            values = levels[level_starts[test.attribute] :][: level_counts[test.attribute]]
            if test.kind == BELOW:
                place = np.searchsorted(values, test.threshold)
            else:
                place = np.searchsorted(values, test.threshold, side="right")
            below = values[place - 1] if place else -math.inf
            above = values[place] if place < len(values) else math.inf
            if test.kind == BELOW:  # x < t holds exactly when -x <= -t does not
                printed[index] = -shortened(-test.threshold, -above, -below)
            else:
                printed[index] = shortened(test.threshold, below, above)
        elif test.kind != LEAF:
            printed[index] = test.threshold
    return printed


@kernel
def shortened(threshold: float, below: float, above: float) -> float:
    """A short number that is at least `below` and less than `above`, so that it can replace the threshold."""
    size = abs(threshold)
    if not 1e-290 < size < math.inf:
        return threshold
    is_plain = 1e-4 <= size < 1e21
    decimals = _USUAL_DIGITS if is_plain else _USUAL_DIGITS - 1 - math.floor(math.log10(size))
    while size * 10.0**decimals < _WHOLE_NUMBERS_EXACT:
        scale = 10.0 ** abs(decimals)
        whole = np.floor((size * scale if decimals >= 0 else size / scale) + 0.5) * np.sign(threshold)
        for step in (0.0, 1.0, -1.0):
            rounded = (whole + step) / scale if decimals >= 0 else (whole + step) * scale
            if below < threshold < rounded <= threshold + size * _ROUNDING_ERROR:
                # If rounding put a midpoint just below 26.3, then 26.3 goes right. This prints as "< 26.3".
                rounded = np.nextafter(rounded, -math.inf)
            if below <= rounded < above:
                return rounded
        decimals += 1
    return threshold
