"""EM (Dempster, Laird and Rubin, Maximum likelihood from incomplete data via the EM algorithm, 1977).

This file has the loop, its start from k-means, and the choice of the number of clusters.
The E step and the M step are in `mixture`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, next_real, next_signed
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.folds import Fold, cross_validation_folds
from explorer.data.schema import Schema
from explorer.learners.clustering.base import (
    MAX_CLUSTERS,
    Clusterer,
    ClusterModel,
    StepHistory,
    iterations_parameter,
    missing_clusters_note,
)
from explorer.learners.clustering.distances import EuclideanDistance
from explorer.learners.clustering.em_model import EMModel
from explorer.learners.clustering.hamerly import Hamerly
from explorer.learners.clustering.k_means import SimpleKMeans
from explorer.learners.clustering.lloyd import Partition, overall_centre
from explorer.learners.clustering.mixture import Mixture
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.clustering.points import Points
from explorer.learners.clustering.starts import random_start

AUTOMATIC = -1
_SKIPPED_DRAWS = 10
"""Skipping these random numbers gives the seeds, and so the clusters, that Weka gets."""
_SMALL_DEVIATION = 1e-3
_MIN_ROWS_TO_CHOOSE = 10
_MIN_VALUES_FOR_THREADS = 50_000
"""With fewer, the work is mostly Python, so threads would only wait for each other."""
_ROUNDING_ERROR = 1e-12
_CHOOSING = When(lambda values: values.cluster_count == AUTOMATIC, "The number of clusters is given")


class _Fit(NamedTuple):
    mixture: Mixture
    log_likelihoods: list[float]
    """At the start, and after each iteration."""
    overall: Floats
    """Each attribute's standard deviation over all the rows."""


@dataclass(frozen=True)
class EM(Clusterer):
    title = "Mixture"
    summary = "Fits a normal distribution to each cluster, and gives each row a probability of being in it."
    harmless_options = {"-O": 0, "-V": 0}

    cluster_count: int = parameter(
        AUTOMATIC, "numClusters", "-N", "Clusters (−1 chooses)",
        "How many clusters to find. With −1, clusters are added while the cross-validated score improves.",
        low=AUTOMATIC, high=MAX_CLUSTERS, slider=(1, 12), main=True,
    )  # fmt: skip
    seed: int = seed_parameter(100)
    most_iterations: int = iterations_parameter(100)
    least_deviation: float = parameter(
        1e-6, "minStdDev", "-M", "Minimum deviation",
        "A cluster's standard deviation that is not above this is replaced by that of all the rows. The "
        "default is made smaller for an attribute that has very small values.", low=1e-30,
    )  # fmt: skip
    least_gain: float = parameter(
        1e-6, "minLogLikelihoodImprovementIterating", "-ll-iter", "Minimum gain per iteration",
        "Stops when the log-likelihood rises by less than this.", low=0,
    )  # fmt: skip
    starts: int = parameter(
        10, "numKMeansRuns", "-K", "Runs of k-means", "EM starts from the best of this many runs.",
        low=1, high=10_000, slider=(1, 20),
    )  # fmt: skip
    folds: int = parameter(
        10, "numFolds", "-X", "Folds", "Used by the cross-validation that chooses the clusters' number.",
        low=2, slider=(2, 20), applies=_CHOOSING,
    )  # fmt: skip
    most_clusters: int = parameter(
        -1, "maximumNumberOfClusters", "-max", "Maximum clusters", "The most to try. −1 sets no limit.",
        low=-1, applies=_CHOOSING,
    )  # fmt: skip
    least_cluster_gain: float = parameter(
        1e-6, "minLogLikelihoodImprovementCV", "-ll-cv", "Minimum gain per cluster",
        "Another cluster must raise the held-out log-likelihood by more than this.", low=0, applies=_CHOOSING,
    )  # fmt: skip

    def check_combination(self) -> None:
        if self.cluster_count == 0:
            raise OptionError("numClusters (-N) must be at least 1, or -1 to choose it")

    def cluster(self, schema: Schema, fillings: Floats, points: Points, progress: Progress) -> ClusterModel:
        choosing, fitting = progress.split([30 * (self.cluster_count == AUTOMATIC), 1])
        count, trials = self.cluster_count, list[float]()
        if count == AUTOMATIC:
            count, trials = self._choose_count(points, choosing)
        history: StepHistory[Mixture] = StepHistory(2 * count * int(points.offsets[-1]))
        mixture, scores, overall = self._fit_mixture(points, count, fitting, history.add)
        remarks = missing_clusters_note(count, len(mixture.priors))
        if len(scores) > self.most_iterations:
            remarks.append(f"Stopped at the limit of {counted(self.most_iterations, 'iteration')}.")
        low, high = points.ranges
        is_flat = (points.label_counts == 0) & (low < high) & (overall <= self._min_deviations(overall))
        if is_flat.any():
            name = schema.attributes[is_flat.argmax()].name
            remarks.append(f"{name} varies by less than the minimum deviation: lower that, or standardize.")
        steps = history.ending_in(mixture)
        return EMModel(schema, fillings, len(scores) - 1, steps, tuple(scores), tuple(trials), tuple(remarks))

    def _fit_mixture(
        self,
        points: Points,
        count: int,
        progress: Progress,
        record: Callable[[Mixture], None] = lambda mixture: None,
    ) -> _Fit:
        """Repeat the M step and the E step until the log-likelihood stops rising."""
        starting, iterating = progress.split(2)
        overall = _deviations(points, overall_centre(points)[None], np.zeros(len(points), np.int32))[0]
        minimum = self._min_deviations(overall)
        fallback = np.maximum(overall, minimum)
        mixture = self._start(points, count, minimum, fallback, starting)
        expected = mixture.e_step(points, iterating)
        scores, gain = [expected.log_likelihood], math.inf
        record(mixture)
        while gain >= self.least_gain and len(scores) <= self.most_iterations:
            candidate = mixture.m_step(expected, points, minimum, fallback)
            expected = candidate.e_step(points, iterating)
            gain = expected.log_likelihood - scores[-1]
            # The score can fall, because small deviations are replaced and label counts start at 1.
            if gain < 0 and len(scores) < self.most_iterations:
                break
            mixture = candidate
            record(mixture)
            scores.append(expected.log_likelihood)
            iterating.report((len(scores) - 1) / self.most_iterations)
        return _Fit(mixture, scores, overall)

    def _choose_count(self, points: Points, progress: Progress) -> tuple[int, list[float]]:
        """The number of clusters, and the held-out log-likelihood of 1, 2, … clusters."""
        if len(points) < _MIN_ROWS_TO_CHOOSE:
            return 1, []
        rows = Dataset.build(Schema((), None), np.empty((0, len(points))))
        folds = cross_validation_folds(rows, min(self.folds, len(points)), self.seed, progress)
        limit = self.most_clusters if self.most_clusters > 0 else MAX_CLUSTERS
        trials: list[float] = []

        def held_out(fold: Fold) -> float:
            training = points.take(fold.training())
            mixture = self._fit_mixture(training, len(trials) + 1, Progress(progress)).mixture
            return mixture.e_step(points.take(fold.test()), progress).log_likelihood

        while len(trials) < min(limit, len(points) - len(folds[0].test())):
            progress.say(f"Trying {counted(len(trials) + 1, 'cluster')}")
            scores = parallel_map(held_out, folds, points.values.size >= _MIN_VALUES_FOR_THREADS)
            trials.append(sum(scores) / len(folds))
            if len(trials) > 1 and not trials[-1] - trials[-2] > self.least_cluster_gain:
                return len(trials) - 1, trials
            progress.report(len(trials) / min(limit, len(trials) + 5))
        return len(trials), trials

    def _min_deviations(self, overall: Floats) -> Floats:
        """For each attribute. The default would hide the clusters of one that has very small values."""
        is_small = (overall > 0) & (overall < _SMALL_DEVIATION) & (self.least_deviation == EM.least_deviation)
        return self.least_deviation * np.where(is_small, overall, 1.0)

    def _start(
        self, points: Points, count: int, minimum: Floats, fallback: Floats, progress: Progress
    ) -> Mixture:
        """The first mixture has the clusters of the best run of k-means."""
        random = generator(self.seed)
        for _ in range(_SKIPPED_DRAWS):
            next_real(random)
        seeds = [next_signed(random) for _ in range(self.starts if count > 1 else 1)]
        best = best_k_means(points, count, seeds, progress)
        is_numeric, estimates = points.label_counts == 0, best.sums + 1
        estimates[:, points.offsets[:-1][is_numeric]] = best.centres[:, is_numeric]
        within = _deviations(points, best.centres, best.clusters)
        deviations = np.where(is_numeric, np.where(within > minimum, within, fallback), 1.0)
        return Mixture(best.sizes / best.sizes.sum(), estimates, deviations)


def best_k_means(points: Points, count: int, seeds: list[int], progress: Progress) -> Partition:
    """Run k-means once for each seed. The first run with the lowest squared error wins."""
    distance = ScaledDistance.of(EuclideanDistance().metric(points))

    def run(job: tuple[int, Progress]) -> Partition:
        seed, part = job
        start = random_start(points, count, generator(seed), part)
        return Hamerly(points, distance).run(start, SimpleKMeans.most_iterations, part)

    jobs = zip(seeds, progress.split(len(seeds)), strict=True)
    runs = parallel_map(run, jobs, points.values.size >= _MIN_VALUES_FOR_THREADS)
    lowest = min(found.error for found in runs)
    return next(found for found in runs if found.error <= lowest * (1 + _ROUNDING_ERROR))


def _deviations(points: Points, centres: Floats, clusters: Ints) -> Floats:
    """Indexed [cluster, attribute]. The divisor is n − 1, or n if the weights sum to 1 or less."""
    squares = ScaledDistance.of(EuclideanDistance(raw=True).metric(points)).errors(points, centres, clusters)
    sizes = np.bincount(clusters, points.weights)[:, None]
    return np.sqrt(squares / np.where(sizes > 1, sizes - 1, sizes))
