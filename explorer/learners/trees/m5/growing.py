"""Growing M5's tree.

It cannot use the shared builder, whose criteria need only sums of the class. This one needs its squares too.
"""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records
from explorer.core.progress import KernelProgress
from explorer.learners.trees.splitters.columns import midpoint
from explorer.learners.trees.structure.nodes import AT_MOST, NO_BRANCH, NODE

MIN_DEVIATION = 0.05
"""A node whose class has less than this fraction of the whole standard deviation is a leaf."""
MIN_ROWS = 4
_MARGIN = 5
"""Each side of a cut has more than one row in so many."""
_ROOT = 0.2
"""The paper measures spread by the square root of the variance, and Weka by the fifth root."""
_TIE, _RELATIVE_TIE = 1e-6, 1e-4
"""An attribute must beat an earlier one by so much. The second applies if the class has tiny values."""


@kernel(python=False, inline=True)
def _variance(weight: float, total: float, squares: float) -> float:
    return abs((squares - total * total / weight) / weight)


@kernel(python=False)
def _sums(order: Ints, y: Floats, weights: Floats, origin: float) -> tuple[float, float, float]:
    """Σw, Σwy and Σwy². Measuring y from `origin`, one of its values, keeps rounding errors small."""
    weight = total = squares = 0.0
    for row in order:
        value = y[row] - origin
        weight += weights[row]
        total += weights[row] * value
        squares += weights[row] * value * value
    return weight, total, squares


@kernel(allocates=False)
def best_cut(order: Ints, x: Floats, y: Floats, weights: Floats) -> tuple[float, float]:
    """The greatest fall in spread, and its threshold, for rows in `order` of `x`. -inf if there is no cut."""
    best, threshold, margin = -math.inf, 0.0, max(len(order) // _MARGIN, 1)
    if len(order) < MIN_ROWS or x[order[margin]] == x[order[len(order) - margin - 1]]:
        return best, threshold
    origin = y[order[0]]
    weight, total, squares = _sums(order, y, weights, origin)
    left_weight, left_total, left_squares = _sums(order[:margin], y, weights, origin)
    spread = _variance(weight, total, squares) ** _ROOT
    for place in range(margin, len(order) - margin - 1):
        row, following = order[place], order[place + 1]
        value = y[row] - origin
        left_weight += weights[row]
        left_total += weights[row] * value
        left_squares += weights[row] * value * value
        if x[row] < x[following]:
            right_weight = weight - left_weight
            left = _variance(left_weight, left_total, left_squares) ** _ROOT
            right = _variance(right_weight, total - left_total, squares - left_squares) ** _ROOT
            fall = spread - left_weight / weight * left - right_weight / weight * right
            if fall > best:
                best, threshold = fall, midpoint(x[row], x[following])
    return best, threshold


@kernel(python=False)
def _divide(order: Ints, x: Floats, threshold: float, spare: Ints) -> int:
    """Put the rows that go left first, keeping the order on each side. Returns how many they are."""
    left = right = 0
    for row in order:
        goes_left = x[row] <= threshold
        order[left] = spare[right] = row  # both are written, because the processor cannot predict an `if`
        left, right = left + goes_left, right + (not goes_left)
    for place in range(right):
        order[left + place] = spare[place]
    return left


@kernel
def grow(
    x: Floats, y: Floats, weights: Floats, orders: Ints, min_rows: float, kernel_progress: KernelProgress
) -> tuple[Records, Ints]:
    """The nodes in breadth-first order, and the start and end of each one's rows in `orders`.

    `x` is indexed [input, row]. `orders` has the rows sorted by each input, and is rearranged.
    """
    nodes, spans = np.zeros(2 * len(y), NODE), np.zeros((2 * len(y), 2), np.int32)
    spare, count, number, whole_variance = np.empty(len(y), np.int32), 1, -1, 0.0
    spans[0, 1] = len(y)
    while number + 1 < count and len(x) and not stopped(kernel_progress):
        number += 1
        node, start, end = nodes[number], spans[number, 0], spans[number, 1]
        weight, total, squares = _sums(orders[0, start:end], y, weights, y[orders[0, start]])
        variance = _variance(weight, total, squares)
        whole_variance = whole_variance if number else variance
        if end - start < min_rows or variance == 0 or variance < MIN_DEVIATION**2 * whole_variance:
            continue
        best, tie = -math.inf, min(_TIE, _RELATIVE_TIE * whole_variance**_ROOT)
        for index in range(len(x)):
            fall, threshold = best_cut(orders[index, start:end], x[index], y, weights)
            if fall > best + tie and not stopped(kernel_progress):
                best, node.attribute, node.threshold = fall, index, threshold
        if best == -math.inf:
            continue
        middle = start
        for index in range(len(x)):
            middle = start + _divide(orders[index, start:end], x[node.attribute], node.threshold, spare)
        node.kind, node.gain, node.missing_branch = AT_MOST, best * weight, NO_BRANCH
        node.first_child, node.branch_count = count, 2
        spans[count, 0], spans[count, 1] = start, middle
        spans[count + 1, 0], spans[count + 1, 1] = middle, end
        count += 2
    return nodes[:count], spans[:count]
