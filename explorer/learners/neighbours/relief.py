"""ReliefF: a good attribute differs between near rows of other classes, and agrees within a class.

Kononenko (1994), Estimating attributes: analysis and extensions of RELIEF. For a numeric class,
Robnik-Šikonja and Kononenko (1997), An adaptation of Relief for attribute estimation in regression.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, next_signed
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.learned.tie_order import quicksort_order
from explorer.filters.selection.evaluators import Scorer
from explorer.learners.neighbours.relief_neighbours import NO_ROW, ScaledRows

_Sums = Callable[[Ints, Ints, Floats, Floats], Floats]
"""Adds up a block, given its rows, their neighbours, the influence of each, and the differences from each."""

_VALUES_PER_BLOCK = 1 << 19
_MOST_ROWS_PER_BLOCK = 256


@dataclass(frozen=True)
class ReliefF(Scorer):
    title = "ReliefF"
    heading = "ReliefF Ranking Filter"
    summary = "How well an attribute tells near rows apart. It finds attributes that matter only together."

    k: int = parameter(
        10,
        "numNeighbours",
        "-K",
        "Neighbours",
        "How many of the nearest rows of each class are compared with a row.",
        low=1,
        high=10_000,
        slider=(1, 50),
        main=True,
    )
    sample_size: int = parameter(
        -1,
        "sampleSize",
        "-M",
        "Rows to sample",
        "How many rows are drawn at random. −1 takes each row.",
        low=-1,
    )
    seed: int = seed_parameter(1, "-D", When(lambda values: values.sample_size >= 0, "No rows are drawn"))
    weight_by_distance: bool = parameter(
        False, "weightByDistance", "-W", "Weight by distance", "Gives nearer neighbours more influence."
    )
    sigma: int = parameter(
        2,
        "sigma",
        "-A",
        "Reach",
        "The neighbour of rank r, from 0, has the influence exp(−(r / this)²).",
        low=1,
        applies=When(lambda values: values.weight_by_distance, "All neighbours have the same influence"),
    )

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        data = data.with_known_class()
        data, predictors = data.take(data.weights > 0), list(data.schema.predictors)
        found = np.full(len(data.attributes), np.nan)
        found[predictors] = 0
        if len(data) > 1 and predictors and self.sample_size:
            estimate = self._for_number if data.schema.class_attribute.is_numeric else self._for_labels
            found[predictors] = estimate(data, progress)
        return found

    def _for_labels(self, data: Dataset, progress: Progress) -> Floats:
        """The mean difference from the nearest misses, less the mean difference from the nearest hits."""
        priors = data.class_weights() / data.weights.sum()
        # factors[a, b] is for a row of class a and its neighbours of class b. Misses count by their priors.
        factors = priors / np.maximum(1 - priors, 1e-300)[:, None]
        np.fill_diagonal(factors, -1)

        def sums(rows: Ints, neighbours: Ints, influences: Floats, differences: Floats) -> Floats:
            return np.einsum("jrcn,rcn->j", differences, influences * factors[data.classes[rows], :, None])

        return self._mean_over_sample(data, data.classes, sums, progress)

    def _for_number(self, data: Dataset, progress: Progress) -> Floats:
        """P(the attribute differs | the class differs) − P(the attribute differs | the class is alike)."""
        target = ScaledRows.of(data, [data.schema.chosen_class], Progress(progress))

        def sums(rows: Ints, neighbours: Ints, influences: Floats, differences: Floats) -> Floats:
            of_class = target.differences(rows, neighbours)[0]
            shares = np.array([of_class, 1 - of_class]) * influences
            return np.column_stack(
                [shares.sum(axis=(1, 2, 3)), np.einsum("jrcn,srcn->sj", differences, shares)]
            )

        means = self._mean_over_sample(data, np.zeros(len(data), np.int32), sums, progress)
        given_different, given_alike = means[:, 1:] / np.maximum(means[:, :1], 1e-300)
        return given_different - given_alike

    def _mean_over_sample(self, data: Dataset, classes: Ints, sums: _Sums, progress: Progress) -> Floats:
        preparing, searching = progress.split([1, 30])
        table, sample = ScaledRows.of(data, data.schema.predictors, preparing), self._sample(len(data))
        class_count, k = data.schema.class_count, min(self.k, int(np.bincount(classes).max()))
        size = _VALUES_PER_BLOCK // (len(table.values) * class_count * k)
        row_blocks = blocks(len(sample), min(max(size, 1), _MOST_ROWS_PER_BLOCK))

        def work(task: tuple[slice, Progress]) -> Floats:
            rows = sample[task[0]]
            neighbours, distances = table.nearest(rows, classes, class_count, k, task[1])
            influences = self._influences(neighbours, distances) * data.weights[rows, None, None]
            return sums(rows, neighbours, influences, table.differences(rows, neighbours))

        parts = parallel_map(work, zip(row_blocks, searching.split(len(row_blocks)), strict=True))
        return np.sum(parts, axis=0) / data.weights[sample].sum()

    def _sample(self, count: int) -> Ints:
        if not 0 <= self.sample_size < count:
            return np.arange(count, dtype=np.int32)
        random = generator(self.seed)
        return np.array([abs(next_signed(random)) % count for _ in range(self.sample_size)], np.int32)

    def _influences(self, neighbours: Ints, distances: Floats) -> Floats:
        """Indexed [row, class, neighbour]. The neighbours of one class share an influence of 1."""
        influences = (neighbours != NO_ROW).astype(np.float64)
        if self.weight_by_distance:
            influences *= np.exp(-((_ranks(distances) / self.sigma) ** 2))
        return influences / np.maximum(influences.sum(axis=2, keepdims=True), 1)

    def lines(self, schema: Schema) -> list[str]:
        by_distance = [
            "Exponentially decreasing (with distance) influence for",
            f"nearest neighbours. Sigma: {self.sigma}",
        ]
        return [
            f"Instances sampled: {'all' if self.sample_size < 0 else self.sample_size}",
            f"Number of nearest neighbours (k): {self.k}",
            *(by_distance if self.weight_by_distance else ["Equal influence nearest neighbours"]),
        ]


def _ranks(distances: Floats) -> Longs:
    """Each neighbour's place by distance, from 0. Those at equal distances are in Weka's order."""
    order = distances.argsort(axis=2, kind="stable")
    ascending = np.take_along_axis(distances, order, axis=2)
    is_tied = (ascending[..., 1:] == ascending[..., :-1]) & np.isfinite(ascending[..., 1:])
    for row, label in np.argwhere(is_tied.any(axis=2)).tolist():
        found = [distance for distance in distances[row, label].tolist() if distance < math.inf]
        order[row, label, : len(found)] = quicksort_order(found)
    return order.argsort(axis=2)
