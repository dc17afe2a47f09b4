"""The rows that are the first centres of k-means. No two are equal, so there may be fewer than k."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.random import Generator, next_below, next_real
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.clustering.points import Points


def random_start(points: Points, count: int, random: Generator, progress: Progress) -> Floats:
    """Draw rows without replacement, and skip each that equals one drawn before."""
    undrawn, distinct = np.arange(len(points)), dict[tuple[float, ...], None]()
    for last in reversed(range(len(points))):
        progress.check()
        place = next_below(random, last + 1)
        distinct[tuple(points.values[undrawn[place]].tolist())] = None
        undrawn[place] = undrawn[last]
        if len(distinct) == count:
            break
    return np.array(list(distinct))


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
