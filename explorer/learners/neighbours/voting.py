"""How the nearest rows vote."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.progress import Progress
from explorer.learners.neighbours.instances import TrainingInstances, merge_equal_rows
from explorer.learners.neighbours.search.index import Index
from explorer.learners.neighbours.search.nearest import Nearest
from explorer.learners.neighbours.sparse_search import SparseIndex

Result = TypeVar("Result")

EQUAL, INVERSE, SIMILARITY = range(3)
"""How a vote depends on its distance."""
NO_ROW = -1
_MANY_TIES = 256
_SAFE_EXPONENT = 400
_LARGEST = float(np.finfo(np.float64).max)


class VotingParams(NamedTuple):
    k: int
    weighting: int
    """EQUAL, INVERSE or SIMILARITY."""
    class_count: int
    """0 for a numeric class."""
    predictors: int
    """How many attributes there are besides the class."""
    manhattan: bool


class PointVotes(NamedTuple):
    """What each point votes for. Equal rows are one point, so that a search is quick however many tie."""

    labels: Ints
    counts: Ints
    """How many rows each point stands for."""
    weights: Floats
    amounts: Floats
    """What a point adds to its label's votes: its weight. For a numeric class, its weight times its value."""
    point_of_row: Ints
    row_weights: Floats
    """This and `row_amounts` are for each row, so that leave-one-out can take a row out of its point."""
    row_amounts: Floats
    unit: float
    """The amounts are divided by this. It is 1, unless sums of huge values would overflow."""


class Voters:
    """Training rows, ready to be searched and to vote."""

    def __init__(self, instances: TrainingInstances, class_count: int) -> None:
        self.instances = instances
        weights, targets = (read_only(array, np.float64) for array in (instances.weights, instances.targets))
        labels = targets.astype(np.int32) if class_count else np.zeros(len(instances), np.int32)
        if instances.is_sparse:
            point_of_row = self._rows = np.arange(len(instances), dtype=np.int32)
        else:
            point_of_row, self._rows = merge_equal_rows(read_only(instances.matrix, np.float64), labels)
        largest = np.abs(targets).max(initial=0, where=np.isfinite(targets))
        unit = 2.0 ** max(math.frexp(largest)[1] - _SAFE_EXPONENT, 0)
        amounts = weights if class_count else read_only(weights * (targets / unit), np.float64)
        counts = np.bincount(point_of_row).astype(np.int32)
        totals = [np.asarray(np.bincount(point_of_row, each), np.float64) for each in (weights, amounts)]
        self.votes = PointVotes(
            labels[self._rows], counts, totals[0], totals[1], point_of_row, weights, amounts, unit
        )
        self._index: Index | SparseIndex | None = None

    def index(self, progress: Progress) -> Index | SparseIndex:
        """It is made when it is first needed, because a test with cached neighbours needs none."""
        metric, values = self.instances.metric, self.instances.matrix
        if self._index is None and self.instances.is_sparse:
            self._index = SparseIndex(metric, values)
        elif self._index is None:
            factors = self.instances.sum_factors[self._rows]
            self._index = Index(metric, values, self._rows, self.votes.counts, factors, Progress(progress))
        return self._index

    def predict(self, values: Floats, params: VotingParams, progress: Progress) -> Floats:
        """Class probabilities, or the number, for each of `values[measured attribute, position]`."""
        result = np.empty((values.shape[1], max(params.class_count, 1)))
        count_votes = functools.partial(self.count_votes, params, result)
        self.index(progress).search(values, params.k, count_votes, progress)
        return result

    def count_votes(self, params: VotingParams, result: Floats, positions: Ints, nearest: Nearest) -> None:
        """Fill these positions of `result`, from a search for `params.k` neighbours or more."""
        no_rows = np.full(len(positions), NO_ROW, np.int32)
        result[positions] = vote(self.votes, params, nearest, no_rows)

    def leave_one_out(
        self, k: int, use: Callable[[Ints, Nearest], Result], progress: Progress
    ) -> list[Result]:
        """Call `use` with blocks of the training rows, and k neighbours of each besides the row itself."""
        return self.index(progress).search(self.instances.matrix, k + 1, use, progress)


@kernel
def vote(votes: PointVotes, params: VotingParams, nearest: Nearest, left_out: Ints) -> Floats:
    """Each query's prediction by its k nearest rows and all that tie, without its row in `left_out`.

    Rounding decides between classes with equal votes, so we add the votes row by row, as Weka does. If very
    many rows tie, we add them point by point and the correction last, which keeps equal counts equal.
    """
    result = np.empty((len(left_out), max(params.class_count, 1)))
    correction = 1 / len(votes.point_of_row) if params.class_count else 0.0  # so that no class is impossible
    sizes, rows = count_voters(votes, nearest, params.k, left_out)
    for query, own_row in enumerate(left_out):
        own_point = NO_ROW if own_row == NO_ROW else votes.point_of_row[own_row]
        many_tie, total = rows[query] > params.k + _MANY_TIES, correction * params.class_count
        for column in range(result.shape[1]):
            result[query, column] = 0.0 if many_tie else correction
        for i in range(sizes[query]):
            point = nearest.points[query, i]
            count, weight, amount = votes.counts[point], votes.weights[point], votes.amounts[point]
            if point == own_point:
                count, weight = count - 1, weight - votes.row_weights[own_row]
                amount -= votes.row_amounts[own_row]
            strength = vote_strength(nearest.distances[query, i], params)
            parts = min(count, 1) if many_tie else count
            for _ in range(parts):
                result[query, votes.labels[point]] += strength * (amount / parts)
            total += strength * weight
        for column in range(result.shape[1]):
            mean = (result[query, column] + correction * many_tie) / total
            # Rounding can make a mean of the very largest floats overflow.
            overflows = _LARGEST / votes.unit < abs(mean) < math.inf
            result[query, column] = math.copysign(_LARGEST, mean) if overflows else mean * votes.unit
    return result


@kernel
def count_voters(votes: PointVotes, nearest: Nearest, k: int, left_out: Ints) -> tuple[Ints, Longs]:
    """How many of each query's points make up k rows and their ties, and how many rows that is.

    The query's row in `left_out` does not count.
    """
    sizes, totals = np.zeros(len(left_out), np.int32), np.empty(len(left_out), np.int64)
    for query, own_row in enumerate(left_out):
        points, distances = nearest.points[query], nearest.distances[query]
        own_point, size, rows = NO_ROW if own_row == NO_ROW else votes.point_of_row[own_row], 0, 0
        while size < nearest.sizes[query] and (rows < k or distances[size] <= distances[size - 1]):
            rows += votes.counts[points[size]] - (points[size] == own_point)
            size += 1
        sizes[query], totals[query] = size, rows
    return sizes, totals


@kernel
def vote_strength(total: float, params: VotingParams) -> float:
    """How much a neighbour's vote counts. `total` is what `metric.distance` gives for it."""
    if params.weighting == EQUAL:
        return 1.0
    length = total if params.manhattan else math.sqrt(total)
    mean_difference = math.sqrt(length * length / params.predictors)
    # Unscaled or Manhattan distances can pass 1, and a negative vote would give negative probabilities.
    return 1 / (mean_difference + 0.001) if params.weighting == INVERSE else max(1 - mean_difference, 0.0)
