"""The rows from which k-means starts. No two are equal, so there may be fewer than were asked for."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.random import Generator, next_below, next_real
from explorer.learners.clustering.nearest import Ruler
from explorer.learners.clustering.points import Points


def random_start(points: Points, count: int, random: Generator, progress: Progress) -> Floats:
    first = distinct_rows(points.values, count, random, progress.kernel_progress)
    progress.check()
    return first


def spread_start(
    points: Points, count: int, ruler: Ruler, random: Generator, takes_farthest: bool, progress: Progress
) -> Floats:
    """After a random row, each next is far from those chosen: the farthest, or else probably far.

    Arthur and Vassilvitskii, k-means++: the advantages of careful seeding, SODA 2007.
    """
    rows, gaps = [next_below(random, len(points))], np.full(len(points), np.inf)
    while len(rows) < count:
        progress.check()
        np.minimum(gaps, ruler.lengths(points, points.values[rows[-1:]])[0], out=gaps)
        if not gaps.any():
            break
        if takes_farthest:
            rows.append(int(gaps.argmax()))
        else:
            chances = np.cumsum(gaps * points.weights)
            rows.append(int(np.searchsorted(chances / chances[-1], next_real(random), "right")))
    return points.values[rows]


@kernel
def _are_equal(values: Floats, one: int, other: int) -> bool:
    for attribute in range(values.shape[1]):  # noqa: SIM110  # numba has no `all` of a generator
        if values[one, attribute] != values[other, attribute]:
            return False
    return True


@kernel
def distinct_rows(values: Floats, count: int, random: Generator, kernel_progress: KernelProgress) -> Floats:
    order, rows, found = np.arange(len(values)), np.empty(min(count, len(values)), np.int64), 0
    for last in range(len(order) - 1, -1, -1):
        place = next_below(random, last + 1)
        rows[found], order[place] = order[place], order[last]
        twin = 0
        while not _are_equal(values, rows[twin], rows[found]):
            twin += 1
        found += twin == found
        if found == len(rows) or stopped(kernel_progress):
            break
    drawn = np.empty((found, values.shape[1]))
    for place in range(found):
        for attribute in range(values.shape[1]):
            drawn[place, attribute] = values[rows[place], attribute]
    return drawn
