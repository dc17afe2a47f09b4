"""k-means and EM. scikit-learn is given our start, so that both do the same iterations."""

import re

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case


def _figure(theirs: dict, title: str) -> float:
    return float(re.search(rf"{title}[a-z ]*: (\S+)", theirs["model"])[1])


def _k_means(bench: Bench, table: tables.Table, count: int) -> None:
    spec = f"SimpleKMeans -N {count}"
    model = bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    if theirs := bench.weka("cluster", table, f"weka.clusterers.{spec}"):
        bench.agree("iterations", model.iterations, int(_figure(theirs, "iterations")))
        bench.agree("squared error", model.error, _figure(theirs, "squared errors"), 1e-8 * model.error)
    rows = np.ascontiguousarray(table.data.values.T)

    def peer() -> float:
        from sklearn.cluster import KMeans
        from sklearn.preprocessing import MinMaxScaler

        scaler = MinMaxScaler()
        scaled = scaler.fit_transform(rows)
        means = KMeans(count, init=scaler.transform(model.steps[0]), max_iter=500, tol=0, copy_x=False)
        return means.fit(scaled, sample_weight=table.data.weights).inertia_

    if (error := bench.peer("scikit-learn", peer)) is not None:
        bench.agree("scikit-learn's squared error", model.error, error, 1e-4 * model.error)


def _em(bench: Bench, table: tables.Table, spec: str) -> None:
    model = bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    if theirs := bench.weka("cluster", table, f"weka.clusterers.{spec}"):
        bench.agree("clusters", model.cluster_count, int(_figure(theirs, "Number of clusters")))
        bench.agree("iterations", model.iterations, int(_figure(theirs, "iterations")))
    rows = np.ascontiguousarray(table.data.values.T)

    def peer() -> float:
        """It does ten runs of k-means, as EM does, but then climbs from our start."""
        from sklearn.cluster import KMeans
        from sklearn.mixture import GaussianMixture

        scaled = (rows - rows.min(axis=0)) / np.ptp(rows, axis=0)
        KMeans(model.cluster_count, init="random", n_init=10, max_iter=500, tol=0, random_state=0).fit(scaled)
        start = model.steps[0]
        mixture = GaussianMixture(
            model.cluster_count, covariance_type="diag", tol=1e-6, max_iter=100, reg_covar=0,
            init_params="random_from_data", weights_init=start.priors, means_init=start.estimates,
            precisions_init=start.deviations**-2,
        )  # fmt: skip
        return mixture.fit(rows).score(rows)

    if (score := bench.peer("scikit-learn", peer)) is not None:
        bench.agree("log-likelihood", model.log_likelihoods[-1], score, 1e-4)


def _without_class(table: tables.Table) -> tables.Table:
    return tables.Table(table.data.select(table.data.schema.predictors))


@case("SimpleKMeans, 8 clusters", weka=10, fastest=2)
def k_means(bench: Bench) -> None:
    _k_means(bench, _without_class(tables.numeric(bench.scaled(100_000))), 8)


@case("EM, 5 clusters, 20k rows", weka=10, fastest=2)
def em(bench: Bench) -> None:
    _em(bench, _without_class(tables.numeric(bench.scaled(20_000))), "EM -N 5")
