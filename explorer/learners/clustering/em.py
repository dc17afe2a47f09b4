"""EM (Dempster, Laird and Rubin, Maximum likelihood from incomplete data via the EM algorithm, 1977)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError
from explorer.core.lazy import lazy
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, next_real, next_signed
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.folds import Fold, cross_validation_folds
from explorer.data.schema import Schema
from explorer.learners.clustering.base import (
    MOST_CLUSTERS,
    Clusterer,
    ClusterModel,
    Trail,
    iterations_parameter,
    shortfall,
)
from explorer.learners.clustering.em_model import EMModel
from explorer.learners.clustering.k_means import EuclideanDistance, SimpleKMeans
from explorer.learners.clustering.lloyd import best_partition, centre_of
from explorer.learners.clustering.mixture import Mixture
from explorer.learners.clustering.nearest import Ruler
from explorer.learners.clustering.points import Points

AUTOMATIC = -1
_DISCARDED_DRAWS = 10
_SMALL_DEVIATION = 1e-3
_FEWEST_ROWS_TO_CHOOSE = 10
_FEWEST_VALUES_TO_SHARE = 10_000
"""With fewer, threads would only queue for the interpreter."""
_CHOOSING = When(lambda values: values.cluster_count == AUTOMATIC, "The number of clusters is given")


class Ascent(NamedTuple):
    mixture: Mixture
    log_likelihoods: list[float]
    """At the start, and after each iteration."""
    overall: Floats
    """Each attribute's deviation over all the rows."""


@dataclass(frozen=True)
class EM(Clusterer):
    title = "Mixture"
    summary = "Fits a bell curve to each cluster, and gives each row a probability of being in it."
    harmless_options = {"-O": 0, "-V": 0}

    cluster_count: int = parameter(
        AUTOMATIC, "numClusters", "-N", "Clusters (−1 chooses)",
        "How many clusters to find. With −1, one more is added for as long as cross-validation favours it.",
        low=AUTOMATIC, high=MOST_CLUSTERS, slider=(1, 12), main=True,
    )  # fmt: skip
    seed: int = seed_parameter(100)
    most_iterations: int = iterations_parameter(100)
    least_deviation: float = parameter(
        1e-6, "minStdDev", "-M", "Least deviation",
        "A cluster's deviation that is no more than this is replaced by that of all the rows. The default "
        "shrinks for an attribute in a very small unit.", low=1e-30,
    )  # fmt: skip
    least_gain: float = parameter(
        1e-6, "minLogLikelihoodImprovementIterating", "-ll-iter", "Least gain an iteration",
        "Stops when the log-likelihood rises by less.", low=0,
    )  # fmt: skip
    starts: int = parameter(
        10, "numKMeansRuns", "-K", "Runs of k-means", "EM starts from the best of so many.",
        low=1, high=10_000, slider=(1, 20),
    )  # fmt: skip
    folds: int = parameter(
        10, "numFolds", "-X", "Folds", "Of the cross-validation that chooses the number of clusters.",
        low=2, slider=(2, 20), applies=_CHOOSING,
    )  # fmt: skip
    most_clusters: int = parameter(
        -1, "maximumNumberOfClusters", "-max", "Most clusters", "The most to try. −1 sets no limit.",
        low=-1, applies=_CHOOSING,
    )  # fmt: skip
    least_cluster_gain: float = parameter(
        1e-6, "minLogLikelihoodImprovementCV", "-ll-cv", "Least gain a cluster",
        "Another cluster must raise the held-out log-likelihood by more than this.", low=0, applies=_CHOOSING,
    )  # fmt: skip

    def check_combination(self) -> None:
        if self.cluster_count == 0:
            raise OptionError("numClusters (-N) must be at least 1, or -1 to choose it")

    def group(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel:
        choosing, fitting = progress.split([30 * (self.cluster_count == AUTOMATIC), 1])
        count, trials = self.cluster_count, list[float]()
        if count == AUTOMATIC:
            count, trials = self._choose_count(points, choosing)
        trail: Trail[Mixture] = Trail(2 * count * int(points.slots[-1]))
        mixture, scores, overall = self._ascend(points, count, fitting, trail.add)
        remarks = shortfall(count, len(mixture.priors))
        if len(scores) > self.most_iterations:
            remarks.append(f"Stopped at the limit of {counted(self.most_iterations, 'iteration')}.")
        low, high = points.ranges
        is_flat = (points.label_counts == 0) & (low < high) & (overall <= self._least_deviations(overall))
        if is_flat.any():
            name = schema.attributes[is_flat.argmax()].name
            remarks.append(f"{name} varies by less than the least deviation: lower that, or standardize.")
        steps = trail.ending_in(mixture)
        return EMModel(schema, fillings, len(scores) - 1, steps, tuple(scores), tuple(trials), tuple(remarks))

    def _choose_count(self, points: Points, progress: Progress) -> tuple[int, list[float]]:
        """And the held-out log-likelihood of 1, 2, … clusters."""
        if len(points) < _FEWEST_ROWS_TO_CHOOSE:
            return 1, []
        rows = Dataset.build(Schema((), None), np.empty((0, len(points))))
        folds = cross_validation_folds(rows, min(self.folds, len(points)), self.seed, progress)
        limit = self.most_clusters if self.most_clusters > 0 else MOST_CLUSTERS
        trials: list[float] = []

        def held_out(fold: Fold) -> float:
            training = points.take(fold.training(), progress)
            mixture = self._ascend(training, len(trials) + 1, Progress(progress)).mixture
            return mixture.expect(points.take(fold.test(), progress), progress).log_likelihood

        while len(trials) < min(limit, len(points) - len(folds[0].test())):
            progress.say(f"Trying {counted(len(trials) + 1, 'cluster')}")
            trials.append(
                sum(parallel_map(held_out, folds, points.values.size >= _FEWEST_VALUES_TO_SHARE)) / len(folds)
            )
            if len(trials) > 1 and not trials[-1] - trials[-2] > self.least_cluster_gain:
                return len(trials) - 1, trials
            progress.report(len(trials) / min(limit, len(trials) + 5))
        return len(trials), trials

    def _ascend(
        self,
        points: Points,
        count: int,
        progress: Progress,
        note: Callable[[Mixture], None] = lambda mixture: None,
    ) -> Ascent:
        starting, ascending = progress.split(2)
        centre = centre_of(points)
        progress.check()
        raw = Ruler.of(EuclideanDistance(raw=True).metric(points))
        overall = _deviations(points, raw, centre[None], np.zeros(len(points), np.int32))[0]
        progress.check()
        least = self._least_deviations(overall)
        fallback = np.maximum(overall, least)
        mixture = self._start(points, raw, count, least, fallback, starting)
        found = mixture.expect(points, ascending)
        scores, gain = [found.log_likelihood], math.inf
        note(mixture)
        while gain >= self.least_gain and len(scores) <= self.most_iterations:
            better = mixture.maximised(found, points, least, fallback)
            found = better.expect(points, ascending)
            gain = found.log_likelihood - scores[-1]
            # Replacing a deviation, or counting labels from 1, can lower it.
            if gain < 0 and len(scores) < self.most_iterations:
                break
            mixture = better
            note(mixture)
            scores.append(found.log_likelihood)
            ascending.report((len(scores) - 1) / self.most_iterations)
        return Ascent(mixture, scores, overall)

    def _least_deviations(self, overall: Floats) -> Floats:
        """For each attribute. The default would hide the clusters of one that is in a very small unit."""
        is_small = (overall > 0) & (overall < _SMALL_DEVIATION) & (self.least_deviation == EM.least_deviation)
        return self.least_deviation * np.where(is_small, overall, 1.0)

    @lazy
    def _seeds(self) -> list[int]:
        """Of the runs of k-means."""
        random = generator(self.seed)
        for _ in range(_DISCARDED_DRAWS):
            next_real(random)
        return [next_signed(random) for _ in range(self.starts)]

    def _start(
        self, points: Points, raw: Ruler, count: int, least: Floats, fallback: Floats, progress: Progress
    ) -> Mixture:
        """From the run of k-means with the least squared error."""
        ruler, seeds = (
            Ruler.of(EuclideanDistance().metric(points)),
            self._seeds[: self.starts if count > 1 else 1],
        )
        best = best_partition(points, count, ruler, seeds, SimpleKMeans.most_iterations, progress)
        is_numeric, estimates = points.label_counts == 0, best.totals[:, : points.slots[-1]] + 1
        estimates[:, points.slots[:-1][is_numeric]] = best.centres[:, is_numeric]
        own = _deviations(points, raw, best.centres, best.clusters)
        deviations = np.where(is_numeric, np.where(own > least, own, fallback), 1.0)
        return Mixture(best.sizes / best.sizes.sum(), estimates, deviations)


def _deviations(points: Points, raw: Ruler, centres: Floats, clusters: Ints) -> Floats:
    """By cluster and attribute, with the divisor n − 1; or n, if the weights come to no more than 1."""
    squares = raw.errors(points, centres, clusters)
    sizes = np.bincount(clusters, points.weights)[:, None]
    return np.sqrt(squares / np.where(sizes > 1, sizes - 1, sizes))
