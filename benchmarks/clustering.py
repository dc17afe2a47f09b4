"""Clusterers. For k-means and EM scikit-learn is given our start, so that both do the same iterations."""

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


def _scaled_rows(table: tables.Table) -> np.ndarray:
    rows = np.ascontiguousarray(table.data.values.T)
    return (rows - rows.min(axis=0)) / np.ptp(rows, axis=0)


def _hierarchical(bench: Bench, link: str) -> None:
    table = _without_class(tables.numeric(bench.scaled(10_000)))
    model = bench.ours(explorer.learner(f"HierarchicalClusterer -N 8 -L {link}").fit, fresh=table.dataset)

    def peer() -> list[int]:
        from sklearn.cluster import AgglomerativeClustering

        return sorted(
            np.bincount(AgglomerativeClustering(8, linkage=link.lower()).fit_predict(_scaled_rows(table)))
        )

    if (sizes := bench.peer("scikit-learn", peer)) is not None:
        bench.agree("sizes", sorted(np.bincount(model.training_clusters)), sizes)


def _dbscan(bench: Bench, table: tables.Table, radius: float) -> None:
    model = bench.ours(explorer.learner(f"DBSCAN -E {radius}").fit, fresh=table.dataset)

    def peer() -> np.ndarray:
        from sklearn.cluster import DBSCAN

        return DBSCAN(radius, min_samples=6, n_jobs=-1).fit_predict(_scaled_rows(table))

    if (labels := bench.peer("scikit-learn", peer)) is not None:
        bench.agree("clusters", model.cluster_count, labels.max() + 1)
        bench.agree("noise rows", (model.clusters < 0).sum(), (labels < 0).sum())


def _without_class(table: tables.Table) -> tables.Table:
    return tables.Table(table.data.select(table.data.schema.predictors))


@case("SimpleKMeans, 8 clusters", weka=10, fastest=2)
def k_means(bench: Bench) -> None:
    _k_means(bench, _without_class(tables.numeric(bench.scaled(100_000))), 8)


@case("EM, 5 clusters, 20k rows", weka=10, fastest=2)
def em(bench: Bench) -> None:
    _em(bench, _without_class(tables.numeric(bench.scaled(20_000))), "EM -N 5")


@case("Hierarchical, average link, 1,500 rows", weka=10)
def hierarchical_beside_weka(bench: Bench) -> None:
    table, spec = _without_class(tables.numeric(bench.scaled(1500))), "HierarchicalClusterer -P -L AVERAGE"
    model = bench.ours(explorer.learner(spec).fit, fresh=table.dataset)
    if theirs := bench.weka("cluster", table, f"weka.clusterers.{spec}"):
        bench.agree("trees", str(model), theirs["model"].strip())


@case("Hierarchical, single link, 10k rows", fastest=2)
def single_link(bench: Bench) -> None:
    _hierarchical(bench, "SINGLE")


@case("Hierarchical, average link, 10k rows", fastest=2)
def average_link(bench: Bench) -> None:
    _hierarchical(bench, "AVERAGE")


@case("DBSCAN, 40k rows of 6 attributes", fastest=2)
def dbscan(bench: Bench) -> None:
    _dbscan(bench, tables.Table(tables.numeric(bench.scaled(40_000)).data.select(range(6))), 0.1)


@case("DBSCAN, 20k rows of 20 attributes", fastest=2)
def wide_dbscan(bench: Bench) -> None:
    _dbscan(bench, _without_class(tables.numeric(bench.scaled(20_000))), 0.55)
