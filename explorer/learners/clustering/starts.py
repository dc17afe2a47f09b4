"""The rows that are the first centres of k-means. No two are equal, so there may be fewer than k."""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.random import Generator, next_below, next_real
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.clustering.points import Points


def random_start(points: Points, count: int, random: Generator, progress: Progress) -> Floats:
    first = _random_distinct_rows(points.values, count, random, progress.kernel_progress)
    progress.check()
    return points.values[first]


def spread_start(
    points: Points,
    count: int,
    distance: ScaledDistance,
    random: Generator,
    takes_farthest: bool,
    progress: Progress,
) -> Floats:
    """The first row is random. Each next is the farthest from those chosen, or is drawn as in k-means++.

    Arthur and Vassilvitskii, k-means++: the advantages of careful seeding, SODA 2007.
    """
    rows, to_nearest = [next_below(random, len(points))], np.full(len(points), np.inf)
    while len(rows) < count:
        progress.check()
        np.minimum(to_nearest, distance.lengths(points, points.values[rows[-1:]])[0], out=to_nearest)
        if not to_nearest.any():
            break
        if takes_farthest:
            rows.append(int(to_nearest.argmax()))
        else:
            cumulative = np.cumsum(to_nearest * points.weights)
            rows.append(int(np.searchsorted(cumulative / cumulative[-1], next_real(random), "right")))
    return points.values[rows]


@kernel
def _random_distinct_rows(values: Floats, count: int, random: Generator, progress: KernelProgress) -> Longs:
    """Draw rows without replacement, and skip each that equals one drawn before."""
    undrawn, rows, found = np.arange(len(values)), np.empty(min(count, len(values)), np.int64), 0
    for last in range(len(undrawn) - 1, -1, -1):
        place = next_below(random, last + 1)
        rows[found], undrawn[place] = undrawn[place], undrawn[last]
        first_equal = 0
        while (values[rows[first_equal]] != values[rows[found]]).any():
            first_equal += 1
        if first_equal == found:  # it equals only itself
            found += 1
        if found == len(rows) or stopped(progress):
            break
    return rows[:found]
