"""The search for a node's best linear combination (Breiman et al. 1984, section 5.2).

It starts from the best numeric attribute, and adds one attribute at a time. After each addition, it changes
one coefficient at a time until none can be improved. So it finds a good combination, not always the best.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks

Terms = list[tuple[int, float]]
"""Each term's attribute and coefficient."""

ROWS_PER_TERM = 25
"""With fewer rows, some sum would separate the classes by chance."""
_MIN_RISE = 1.1
"""Another term must multiply the gain by this much."""
_KEPT_GAIN = 0.995
"""Coefficients are rounded to the fewest digits that keep this share of the gain."""
_MAX_DIGITS = 6
_MAX_CYCLES = 10
_SHIFTS = (-0.25, 0.0, 0.25)
"""Breiman's gamma: the boundary turns about the point where the standardized attribute is minus this."""
_BLOCK_ATTRIBUTES = 32


class Targets(NamedTuple):
    """Each row adds its amount to one total: its weight to its class, or its weighted number to the one."""

    labels: Ints
    amounts: Floats
    weights: Floats
    label_count: int


class _Split(NamedTuple):
    gain: float
    coefficients: dict[int, float]
    """For each standardized attribute that is in the sum."""
    threshold: float


def best_terms(
    values: Floats, targets: Targets, max_terms: int, min_leaf_rows: int, progress: Progress
) -> Terms:
    """Two terms or more, or none if one attribute does about as well. `values` is indexed [attribute, row].

    The term that varies most comes first, and has the coefficient 1.
    """
    search = _Search(values, targets, min_leaf_rows, progress)
    if len(search.usable) < 2:
        return []
    split = search.best_attribute()
    for _ in range(min(max_terms, len(search.usable), values.shape[1] // ROWS_PER_TERM) - 1):
        unused = [j for j in search.usable if j not in split.coefficients]
        longer = search.improved(search.turned(split, unused))
        if longer.gain <= _MIN_RISE * split.gain:
            break
        split = longer
    return search.rounded(split) if len(split.coefficients) > 1 else []


class _Search:
    def __init__(self, values: Floats, targets: Targets, min_leaf_rows: int, progress: Progress) -> None:
        self._targets, self._min_leaf_rows, self._progress = targets, min_leaf_rows, progress
        is_known = ~np.isnan(values)
        with np.errstate(all="ignore"):  # an attribute with infinite or huge values is left out
            counts = is_known.sum(axis=1, keepdims=True)
            centred = values - np.nansum(values, axis=1, keepdims=True) / counts
            spreads = np.sqrt(np.nansum(centred**2, axis=1, keepdims=True) / counts)
            self._values, self._spreads = centred / spreads, spreads[:, 0]
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        self.usable: list[int] = np.flatnonzero(
            varies & (self._spreads > 1e-100) & (self._spreads < 1e100)
        ).tolist()

    def best_attribute(self) -> _Split:
        return max((self._with_best_threshold({j: 1.0}) for j in self.usable), key=lambda split: split.gain)

    def improved(self, split: _Split) -> _Split:
        for _ in range(_MAX_CYCLES):
            turned = self.turned(split, list(split.coefficients))
            if turned.gain <= split.gain:
                break
            split = turned
        return split

    def turned(self, split: _Split, attributes: list[int]) -> _Split:
        """The best split that changes, or adds, the coefficient of one of these attributes.

        The test `total <= c` becomes `total - delta * (x + gamma) <= c`. As delta rises, a row changes sides
        when delta passes `(total - c) / (x + gamma)`. So sorting by that ratio finds the best delta.
        """
        # The last pivot is the centre of the rows. It helps when the present boundary is far from there.
        pivots = np.array([*((split.threshold, gamma) for gamma in _SHIFTS), (0.0, 0.0)])
        distances = self._total(split.coefficients) - pivots[:, :1]
        best_gain, attribute, best_delta = -math.inf, 0, 0.0
        for block in blocks(len(attributes), _BLOCK_ATTRIBUTES):
            shifted = self._values[attributes[block], None] + pivots[:, 1:]  # [attribute, pivot, row]
            with np.errstate(all="ignore"):
                ratios = (distances / shifted).reshape(-1, shifted.shape[2])
            gain, line, delta = self._best_cut(ratios, (shifted < 0).reshape(ratios.shape))
            if gain > best_gain:
                best_gain, attribute, best_delta = gain, attributes[block][line // len(pivots)], delta
        coefficient = split.coefficients.get(attribute, 0.0) - best_delta
        return self._with_best_threshold(split.coefficients | {attribute: coefficient})

    def rounded(self, split: _Split) -> Terms:
        """The terms in the attributes' own units, with short coefficients."""
        order = sorted(split.coefficients, key=lambda j: -abs(split.coefficients[j]))
        exact = {j: split.coefficients[j] / self._spreads[j] for j in order if split.coefficients[j]}
        for digits in range(1, _MAX_DIGITS + 1):
            terms = [(j, float(f"{value / exact[order[0]]:.{digits}g}")) for j, value in exact.items()]
            standardized = {j: value * self._spreads[j] for j, value in terms}
            if self._with_best_threshold(standardized).gain >= _KEPT_GAIN * split.gain:
                break
        return terms if len(terms) > 1 else []

    def _total(self, coefficients: dict[int, float]) -> Floats:
        return np.sum([coefficient * self._values[j] for j, coefficient in coefficients.items()], axis=0)

    def _with_best_threshold(self, coefficients: dict[int, float]) -> _Split:
        totals = self._total(coefficients)[None]
        gain, _, threshold = self._best_cut(totals, np.zeros(totals.shape, bool))
        return _Split(gain, coefficients, threshold)

    def _best_cut(self, keys: Floats, starts_left: Bools) -> tuple[float, int, float]:
        self._progress.check()
        return _best_cut(keys, keys.argsort(axis=1), starts_left, self._targets, self._min_leaf_rows)


@kernel
def _best_cut(
    keys: Floats, orders: Longs, starts_left: Bools, targets: Targets, min_leaf_rows: int
) -> tuple[float, int, float]:
    """Move a cut up through each line of `keys`. Returns the best gain, its line, and the cut.

    `keys`, indexed [line, row], has where each row changes sides; NaN leaves the row out.
    `orders` has each line's rows by ascending key. `starts_left` has each row's side before any change.
    `targets` has what the rows add to the totals. Each side needs `min_leaf_rows` rows.
    The Gini index and the squared error both fall as the sum of total² / weight over the sides rises.
    """
    best_gain, best_line, best_cut = 0.0, 0, 0.0
    for line in range(len(keys)):
        totals, weights, counts = np.zeros((2, targets.label_count)), np.zeros(2), np.zeros(2, np.int64)
        for row in range(keys.shape[1]):
            if not math.isnan(keys[line, row]):
                side = 0 if starts_left[line, row] else 1
                totals[side, targets.labels[row]] += targets.amounts[row]
                weights[side] += targets.weights[row]
                counts[side] += 1
        squares, unsplit = np.zeros(2), 0.0
        for label in range(targets.label_count):
            squares[0] += totals[0, label] ** 2
            squares[1] += totals[1, label] ** 2
            unsplit += (totals[0, label] + totals[1, label]) ** 2 / (weights[0] + weights[1])
        least_weight = 1e-9 * (weights[0] + weights[1])  # below this, rounding would decide the gain
        for place in range(counts[0] + counts[1] - 1):
            row = orders[line, place]
            old, label, amount = 0 if starts_left[line, row] else 1, targets.labels[row], targets.amounts[row]
            for side, sign in ((old, -1), (1 - old, 1)):
                squares[side] += amount * (amount + 2 * sign * totals[side, label])
                totals[side, label] += sign * amount
                weights[side] += sign * targets.weights[row]
                counts[side] += sign
            gain = squares[0] / weights[0] + squares[1] / weights[1] - unsplit
            below, above = keys[line, row], keys[line, orders[line, place + 1]]
            is_allowed = (
                min(counts[0], counts[1]) >= min_leaf_rows and min(weights[0], weights[1]) > least_weight
            )
            # Keys that differ only by rounding cannot be cut apart.
            if gain > best_gain and is_allowed and 1e-9 * (abs(below) + abs(above)) < above - below:
                best_gain, best_line, best_cut = gain, line, (below + above) / 2
    return best_gain, best_line, best_cut
