"""Sequential minimal optimisation of one soft-margin machine.

Platt (1998), with the second-order choice of pairs of Fan, Chen and Lin (2005). Each row has a signed
multiplier between `lowest` and `highest` (0 and ±C·w), and the multipliers sum to 0. A row's `pull` is
its sign less the machine's output without the bias: at the optimum no row that can rise pulls harder
than any that can fall.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import ordered_bits
from explorer.core.jit.progress import advance, stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.functions.svm.kernel_functions import LINEAR, Formula, similarities
from explorer.learners.functions.svm.primal import near_optimum

_MOST_STEPS = 20_000_000
_LEAST_CURVATURE = 1e-12
_NONE = -1


class Machine(NamedTuple):
    multipliers: Floats
    bias: float


class _Dual(NamedTuple):
    x: Floats
    self_similarities: Floats
    lowest: Floats
    highest: Floats
    multipliers: Floats
    pulls: Floats


class _Cache(NamedTuple):
    """Rows of the kernel matrix. The one that was used longest ago makes way."""

    lines: Floats
    line_of_row: Ints
    row_of_line: Ints
    staleness: Floats
    """The step in which each line was last used, negated."""


def solve(
    x: Floats,
    signs: Floats,
    bounds: Floats,
    formula: Formula,
    tolerance: float,
    cache_bytes: int,
    progress: Progress,
) -> Machine:
    """`x` is indexed [input, row]. Both signs must occur."""
    count = len(signs)
    own = _self_similarities(formula, x)
    if not own.max() < 1e150:
        raise UnsuitableData("SMO's kernel overflows on this data: normalize it, or lower the degree")
    if formula.exponent % 1 and x.min(initial=0) < 0:
        raise UnsuitableData("A degree with a fraction needs inputs that are not negative: normalize them")
    multipliers, pulls = np.zeros(count), signs.copy()
    if formula == LINEAR and (start := near_optimum(x, signs, bounds, tolerance, progress)) is not None:
        multipliers, pulls = start, signs - (x @ start) @ x
    dual = _Dual(x, own, np.minimum(signs * bounds, 0), np.maximum(signs * bounds, 0), multipliers, pulls)
    lines = min(max(cache_bytes // (8 * count), 2), count)
    unused = np.full(count, _NONE, np.int32)
    cache = _Cache(np.empty((lines, count)), unused, unused[:lines].copy(), np.zeros(lines))
    bias = _optimise(dual, formula, cache, tolerance, progress.kernel_progress)
    progress.report(1)
    if math.isnan(bias):
        raise UnsuitableData("SMO does not converge on this data: normalize it, or lower the complexity (-C)")
    return Machine(multipliers, bias)


def _self_similarities(formula: Formula, x: Floats) -> Floats:
    if formula.is_radial:
        return np.ones(x.shape[1])
    with np.errstate(over="ignore"):
        return (np.einsum("ij,ij->j", x, x) + formula.shift) ** formula.exponent


@kernel
def _optimise(
    dual: _Dual, formula: Formula, cache: _Cache, tolerance: float, kernel_progress: KernelProgress
) -> float:
    """Gives the bias; NaN if stopped or out of steps."""
    scores, done = np.empty(len(dual.pulls)), 0.0
    for step in range(1, _MOST_STEPS):
        rising, weakest = _extremes(dual, scores)
        gap = dual.pulls[rising] - weakest
        if gap <= tolerance:
            return (dual.pulls[rising] + weakest) / 2
        if stopped(kernel_progress):
            break
        done = max(done, math.log(2 / gap) / math.log(2 / tolerance))
        advance(kernel_progress, done)
        first = cache.lines[_line_of(rising, dual, formula, cache, step)]
        falling = _best_partner(dual, rising, first, scores)
        second = cache.lines[_line_of(falling, dual, formula, cache, step)]
        moved = _exchange(dual, rising, falling, first[falling])
        pulls = dual.pulls
        for row in range(len(pulls)):
            pulls[row] -= moved * (first[row] - second[row])
    return math.nan


@kernel(allocates=False)
def _extremes(dual: _Dual, scores: Floats) -> tuple[int, float]:
    """The row that pulls hardest of those that can rise, and the least pull of those that can fall."""
    pulls, multipliers, lowest, highest = dual.pulls, dual.multipliers, dual.lowest, dual.highest
    for row in range(len(pulls)):
        pull = pulls[row]
        scores[row] = -pull if multipliers[row] > lowest[row] else -math.inf
    weakest = -scores[_first_maximum(scores)]
    for row in range(len(pulls)):
        pull = pulls[row]
        scores[row] = pull if multipliers[row] < highest[row] else -math.inf
    return _first_maximum(scores), weakest


@kernel(allocates=False)
def _best_partner(dual: _Dual, rising: int, similarity: Floats, scores: Floats) -> int:
    """The row that can fall whose exchange with `rising` gains most."""
    pulls, multipliers, lowest, own = dual.pulls, dual.multipliers, dual.lowest, dual.self_similarities
    pull, own_rising = pulls[rising], own[rising]
    for row in range(len(pulls)):
        gap = pull - pulls[row]
        gain = gap * abs(gap) / max(own_rising + own[row] - 2 * similarity[row], _LEAST_CURVATURE)
        scores[row] = gain if multipliers[row] > lowest[row] else -math.inf
    return _first_maximum(scores)


@kernel(allocates=False)
def _first_maximum(scores: Floats) -> int:
    """In two passes that vectorise, as a search for the greatest float would not."""
    highest, first = ordered_bits(-math.inf), len(scores) - 1
    for row in range(len(scores)):
        highest = max(highest, ordered_bits(scores[row]))
    for row in range(len(scores)):
        first = min(first, row if ordered_bits(scores[row]) == highest else len(scores))
    return first


@kernel(allocates=False)
def _exchange(dual: _Dual, rising: int, falling: int, similarity: float) -> float:
    curvature = dual.self_similarities[rising] + dual.self_similarities[falling] - 2 * similarity
    room_above = dual.highest[rising] - dual.multipliers[rising]
    room_below = dual.multipliers[falling] - dual.lowest[falling]
    wanted = (dual.pulls[rising] - dual.pulls[falling]) / max(curvature, _LEAST_CURVATURE)
    moved = min(wanted, room_above, room_below)
    # Counting back from the bound lands on it exactly when the room is used up.
    dual.multipliers[rising] = dual.highest[rising] - (room_above - moved)
    dual.multipliers[falling] = dual.lowest[falling] + (room_below - moved)
    return moved


@kernel(allocates=False)
def _line_of(row: int, dual: _Dual, formula: Formula, cache: _Cache, step: int) -> int:
    """Where the cache now holds the row's similarities."""
    line = cache.line_of_row[row]
    if line == _NONE:
        line = _first_maximum(cache.staleness)
        if cache.row_of_line[line] != _NONE:
            cache.line_of_row[cache.row_of_line[line]] = _NONE
        cache.line_of_row[row], cache.row_of_line[line] = line, row
        similarities(formula, dual.x, dual.x, row, cache.lines[line])
    cache.staleness[line] = -step
    return line
