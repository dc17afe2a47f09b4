"""The rows that IBk keeps, and how the nearest of them vote."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress, Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.learners.neighbours.metric import Metric
from explorer.learners.neighbours.search.index import Index
from explorer.learners.neighbours.search.nearest import Nearest

Result = TypeVar("Result")

EQUAL, INVERSE, SIMILARITY = range(3)
"""How a vote depends on its distance."""
NOBODY = -1
_CROWD = 256
_SAFE_EXPONENT = 400
_LARGEST = float(np.finfo(np.float64).max)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Memory(Stored, tag="Memory"):
    metric: Metric
    values: Floats
    """Indexed [measured attribute, row]."""
    targets: Floats
    weights: Floats
    row_ids: Ints
    stretches: Floats
    """How many times its true distance each row seems to be away."""

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, positions: Ints | Bools) -> Memory:
        fields = ("values", "targets", "weights", "row_ids", "stretches")
        taken: dict[str, Any] = {
            field: np.ascontiguousarray(getattr(self, field)[..., positions]) for field in fields
        }
        return dataclasses.replace(self, **taken)

    def validate(self) -> None:
        require(self.targets.size > 0, "IBk has no rows")
        require_shape(self.values, (len(self.metric.nominal), self.targets.size), "IBk's rows")
        for array in (self.targets, self.weights, self.row_ids, self.stretches):
            require_shape(array, (self.targets.size,), "a column of IBk's rows")
        require((self.stretches >= 1).all(), "one of IBk's rows seems nearer than it is")


class Ballots(NamedTuple):
    """Equal rows are merged into one point. Each array up to `amounts` has a place for each point."""

    labels: Ints
    counts: Ints
    weights: Floats
    amounts: Floats
    """What its votes add: its weight or, for a numeric class, its weight times its value."""
    point_of_row: Ints
    row_weights: Floats
    row_amounts: Floats
    unit: float
    """Of the amounts: 1, or the power of two that keeps sums and squares of huge values finite."""


class Rules(NamedTuple):
    k: int
    weighting: int
    class_count: int
    """0 for a numeric class."""
    predictors: int
    manhattan: bool


class Voters:
    """A Memory made ready to vote. Merging equal rows keeps a search quick however many of them tie."""

    def __init__(self, memory: Memory, class_count: int, progress: Progress) -> None:
        self.memory = memory
        values, weights, targets = (
            read_only(a, np.float64) for a in (memory.values, memory.weights, memory.targets)
        )
        labels = targets.astype(np.int32) if class_count else np.zeros(len(memory), np.int32)
        point_of_row, rows = _merge_equal_rows(values.view(np.uint64), labels, progress.kernel_progress)
        progress.check()
        largest = np.abs(targets).max(initial=0, where=np.isfinite(targets))
        unit = 2.0 ** max(math.frexp(largest)[1] - _SAFE_EXPONENT, 0)
        amounts = weights if class_count else read_only(weights * (targets / unit), np.float64)
        counts = np.bincount(point_of_row).astype(np.int32)
        merged_weights, merged_amounts = (
            np.asarray(np.bincount(point_of_row, of_rows), np.float64) for of_rows in (weights, amounts)
        )
        self.ballots = Ballots(
            labels[rows], counts, merged_weights, merged_amounts, point_of_row, weights, amounts, unit
        )
        self._values, self._rows = values, rows
        self._index: Index | None = None

    def search(
        self,
        values: Floats,
        k: int,
        use: Callable[[Ints, Nearest], Result],
        progress: Progress,
        cumulative: bool = False,
    ) -> list[Result]:
        """`Index.search`. The index is made only now, since neighbours that are recalled need none."""
        if self._index is None:
            metric = self.memory.metric
            stretches = self.memory.stretches[self._rows] ** (1 if metric.manhattan else 2)
            self._index = Index(
                metric, self._values, Progress(progress), self._rows, self.ballots.counts, stretches
            )
        return self._index.search(values, k, use, progress, cumulative)

    def predict(self, values: Floats, rules: Rules, progress: Progress) -> Floats:
        """Class probabilities, or the number, for each of `values[measured attribute, position]`."""
        result = np.empty((values.shape[1], max(rules.class_count, 1)))
        self.search(values, rules.k, functools.partial(self.count_votes, rules, result), progress)
        return result

    def count_votes(self, rules: Rules, result: Floats, positions: Ints, nearest: Nearest) -> None:
        """Fill these positions of `result`, from a search for `rules.k` neighbours or more."""
        nobody = np.full(len(positions), NOBODY, np.int32)
        sizes, rows = reaches(self.ballots, nearest, rules.k, nobody)
        result[positions] = vote(self.ballots, rules, nearest._replace(sizes=sizes, rows=rows), nobody)

    def leave_one_out(
        self, k: int, use: Callable[[Ints, Nearest], Result], progress: Progress
    ) -> list[Result]:
        """`use` of some rows and enough neighbours that k remain without the row itself."""
        return self.search(self.memory.values, k + 1, use, progress)


@kernel
def vote(ballots: Ballots, rules: Rules, nearest: Nearest, left_out: Ints) -> Floats:
    """Each query's prediction by its k nearest rows and all that tie, without its row in `left_out`.

    Rounding decides between classes whose votes are equal, so votes are added one by one as Weka adds them.
    A crowd votes point by point instead, and gets its head start last, which keeps equal counts equal.
    """
    result = np.empty((len(left_out), max(rules.class_count, 1)))
    head_start = 1 / len(ballots.point_of_row) if rules.class_count else 0.0
    sizes, _ = reaches(ballots, nearest, rules.k, left_out)
    for query, own_row in enumerate(left_out):
        own_point = NOBODY if own_row == NOBODY else ballots.point_of_row[own_row]
        is_crowd, total = nearest.rows[query] > rules.k + _CROWD, head_start * rules.class_count
        for column in range(result.shape[1]):
            result[query, column] = 0.0 if is_crowd else head_start
        for place in range(sizes[query]):
            point = nearest.points[query, place]
            count, weight, amount = ballots.counts[point], ballots.weights[point], ballots.amounts[point]
            if point == own_point:
                count, weight = count - 1, weight - ballots.row_weights[own_row]
                amount -= ballots.row_amounts[own_row]
            strength = closeness(nearest.distances[query, place], rules)
            turns = min(count, 1) if is_crowd else count
            for _ in range(turns):
                result[query, ballots.labels[point]] += strength * (amount / turns)
            total += strength * weight
        for column in range(result.shape[1]):
            mean = (result[query, column] + head_start * is_crowd) / total
            # Rounding can carry a mean of the largest numbers that there are beyond them.
            overflows = _LARGEST / ballots.unit < abs(mean) < math.inf
            result[query, column] = math.copysign(_LARGEST, mean) if overflows else mean * ballots.unit
    return result


@kernel
def reaches(ballots: Ballots, nearest: Nearest, k: int, left_out: Ints) -> tuple[Ints, Longs]:
    """How many of each query's points make up k rows and their ties, and how many rows that is.

    Its row in `left_out` does not count.
    """
    sizes, totals = np.zeros(len(left_out), np.int32), np.empty(len(left_out), np.int64)
    points, distances = nearest.points, nearest.distances
    for query, own_row in enumerate(left_out):
        own_point, size, rows = NOBODY if own_row == NOBODY else ballots.point_of_row[own_row], 0, 0
        while size < nearest.sizes[query] and (
            rows < k or distances[query, size] <= distances[query, size - 1]
        ):
            rows += ballots.counts[points[query, size]] - (points[query, size] == own_point)
            size += 1
        sizes[query], totals[query] = size, rows
    return sizes, totals


@kernel
def closeness(total: float, rules: Rules) -> float:
    """The strength of a vote from this far, as a search gives it."""
    if rules.weighting == EQUAL:
        return 1.0
    length = total if rules.manhattan else math.sqrt(total)
    mean_difference = math.sqrt(length * length / rules.predictors)
    # Unscaled or Manhattan distances can pass 1, and a negative vote would give negative probabilities.
    return 1 / (mean_difference + 0.001) if rules.weighting == INVERSE else max(1 - mean_difference, 0.0)


@kernel
def _merge_equal_rows(bits: np.ndarray, labels: Ints, kernel_progress: KernelProgress) -> tuple[Ints, Ints]:
    """Each row's point, and each point's first row, through a hash table with linear probing."""
    hashes = _hash_rows(bits, labels, kernel_progress)
    size = 2
    while size < 2 * len(labels):
        size *= 2
    table, points = np.zeros(size, np.int32), 0  # 1 + the point in each slot
    point_of_row, first_rows = np.zeros(len(labels), np.int32), np.empty(len(labels), np.int32)
    for row in range(len(labels)):
        if stopped(kernel_progress):
            break
        slot = np.int64(hashes[row] >> np.uint64(32)) & (size - 1)
        while table[slot] and not _are_equal(bits, labels, hashes, row, first_rows[table[slot] - 1]):
            slot = (slot + 1) & (size - 1)
        if not table[slot]:
            first_rows[points] = row
            table[slot] = points = points + 1
        point_of_row[row] = table[slot] - 1
    return point_of_row, first_rows[:points]


@kernel
def _hash_rows(bits: np.ndarray, labels: Ints, kernel_progress: KernelProgress) -> np.ndarray:
    hashes = np.empty(len(labels), np.uint64)
    for row, label in enumerate(labels):
        hashes[row] = np.uint64(label) * _HASH_MULTIPLIER
    for place in range(len(bits)):
        for row in range(0 if stopped(kernel_progress) else len(labels)):
            mixed = hashes[row] ^ bits[place, row]
            hashes[row] = (mixed ^ (mixed >> np.uint64(32))) * _HASH_MULTIPLIER
    return hashes


@kernel
def _are_equal(bits: np.ndarray, labels: Ints, hashes: np.ndarray, row: int, other: int) -> bool:
    if hashes[row] != hashes[other] or labels[row] != labels[other]:
        return False
    place = 0
    while place < len(bits) and bits[place, row] == bits[place, other]:
        place += 1
    return place == len(bits)
