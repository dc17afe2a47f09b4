import numpy as np
import pytest

import explorer
from explorer.evaluation.clustering import silhouettes
from tests.support import sample, table


@pytest.mark.parametrize("spec", ["SimpleKMeans -N 4", "HierarchicalClusterer -N 5", "DBSCAN -E 0.12"])
def test_each_rows_silhouette_is_scikit_learns(spec):
    metrics = pytest.importorskip("sklearn.metrics")
    run = explorer.cluster(explorer.learner(spec), sample("iris"), ["class"])
    found, values = run.silhouettes(), run.data.values[:4].T
    assert sorted(found.rows) == np.flatnonzero(run.clusters >= 0).tolist()
    expected = metrics.silhouette_samples((values / np.ptp(values, axis=0))[found.rows], found.clusters)
    assert found.values == pytest.approx(expected, abs=1e-6)
    assert f"Mean silhouette: {expected.mean():.3f}"[:-1] in explorer.cluster_report(run)


def test_a_sample_says_so_keeps_a_tiny_cluster_and_is_near_the_whole(monkeypatch):
    data = table({"x": np.append(np.random.default_rng(0).normal(size=5000), [9, 9.1, 9.2])})
    clusterer = explorer.learner("HierarchicalClusterer")
    run = explorer.cluster(clusterer, data)
    found = run.silhouettes()
    assert "(a sample of 2,002 of 5,003 rows)" in explorer.cluster_report(run)
    assert np.bincount(found.clusters, found.weights) == pytest.approx([5000, 3])
    assert explorer.sweep_clusters(run, [2]).notes == ("Silhouettes are of a sample of the rows.",)
    monkeypatch.setattr(silhouettes, "MAX_ROWS", 6000)
    whole = explorer.cluster(clusterer, data).silhouettes()
    assert whole.scope == "" and found.mean == pytest.approx(whole.mean, abs=0.005)
