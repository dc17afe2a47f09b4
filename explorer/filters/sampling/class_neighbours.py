"""The nearest neighbours among the rows of one class, as SMOTE measures them.

Numbers add their squared difference, in their own units. Labels add their value difference (Stanfill and
Waltz, 1986): two labels are close if their rows are spread over the classes in the same way.
"""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.data.summary import moments

_DISTANCES_AT_ONCE = 1 << 18
_LARGEST = np.finfo(np.float64).max


def nearest_in_class(members: Dataset, data: Dataset, count: int, progress: Progress) -> Longs:
    """For each member, the positions of the `count` nearest others, nearest first. If 0, its own position.

    `data` has the rows of all classes. A missing number counts as the members' mean.
    """
    from scipy.spatial.distance import cdist

    if count == 0:
        return np.arange(len(members))[:, None]
    nominal, numeric = members.schema.predictors_by_kind
    means = np.nan_to_num(moments(members, numeric.tolist(), Progress()).mean)
    numbers = members.block(numeric).T
    numbers = np.ascontiguousarray(np.where(np.isfinite(numbers), numbers, means))
    labelled = [(_codes(members, j), _class_shares(data.with_known_class(), j)) for j in nominal.tolist()]
    pieces = blocks(len(members), max(_DISTANCES_AT_ONCE // len(members), 1))

    def search(task: tuple[slice, Progress]) -> Longs:
        rows, part = task
        distances = np.minimum(cdist(numbers[rows], numbers, "sqeuclidean"), _LARGEST)
        for codes, shares in labelled:
            distances += cdist(shares[codes[rows]], shares, "cityblock").take(codes, axis=1)
        np.fill_diagonal(distances[:, rows], np.inf)  # a row is not its own neighbour
        part.report(1)
        return _smallest(distances, count)

    return np.concatenate(parallel_map(search, zip(pieces, progress.split(len(pieces)), strict=True)))


def _codes(data: Dataset, attribute: int) -> Longs:
    """A missing value is one more label."""
    return np.fmin(data.column(attribute), len(data.attributes[attribute].labels)).astype(np.int64)


def _class_shares(data: Dataset, attribute: int) -> Floats:
    """P(class | label), indexed [label, class]."""
    counts = np.zeros((len(data.attributes[attribute].labels) + 1, data.schema.class_count))
    np.add.at(counts, (_codes(data, attribute), data.classes), 1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def _smallest(distances: Floats, count: int) -> Longs:
    """The first `count` places of a stable sort of each line, without sorting whole lines."""
    limits = np.partition(distances, count - 1, axis=1)[:, count - 1, None]
    lines, places = np.nonzero(distances <= limits)
    ordered = places[np.lexsort((distances[lines, places], lines))]
    starts = np.searchsorted(lines, np.arange(len(distances)))
    return ordered[starts[:, None] + np.arange(count)]
