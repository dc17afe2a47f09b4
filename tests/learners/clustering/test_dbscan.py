import dataclasses
import json

import numpy as np
import pytest
from scipy.sparse import csr_array

import explorer
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.clustering.profiles import profiles
from explorer.learners.clustering.base import NOISE
from explorer.workspace.samples import samples
from tests.learners.clustering.test_clusterers import blobs
from tests.support import sample, table


def run_on(options, data, ignored=()):
    return explorer.cluster(explorer.learner(f"DBSCAN {options}"), data, ignored)


def weighted():
    data = blobs(700, 2)
    return table(
        {"x": data.column(0), "y": data.column(1)}, np.random.default_rng(1).choice([0.5, 1, 3], 700)
    )


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (lambda: blobs(900, 2), "-E 0.03"),
        (weighted, "-E 0.03 -M 8"),
        (lambda: sample("credit-g"), "-E 1.7 -M 3"),
        (lambda: sample("vote"), "-E 1 -M 5 -A ManhattanDistance"),
        (lambda: sample("vote"), "-E 0.5 -M 3"),
    ],
)
def test_cores_noise_and_clusters_are_scikit_learns(data, options):
    peers = pytest.importorskip("sklearn.cluster")
    run = run_on(options, data())
    model, clusterer, distances = run.model, run.clusterer, run.model.rows.all_distances(Progress())
    peer = peers.DBSCAN(clusterer.epsilon, min_samples=clusterer.min_points, metric="precomputed")
    labels, cores = peer.fit_predict(distances, sample_weight=model.weights), peer.core_sample_indices_
    assert run.cluster_count > 1 and run.noise > 0
    assert np.array_equal(np.flatnonzero(model.is_core), cores)
    assert np.array_equal(run.clusters[cores], labels[cores])
    assert np.array_equal(run.clusters == NOISE, labels == -1)
    assert np.array_equal(model.predict(run.data.take(slice(None, None, -1)))[::-1], run.clusters)
    assert np.count_nonzero(model.k_distances(Progress()) <= clusterer.epsilon) == len(cores)


def test_a_border_row_joins_the_nearest_core_and_a_far_row_is_noise():
    data = table({"x": [0.0, 0, 0, 1, 2.9, 4, 5, 5, 5, 20]})
    run = run_on('-E 2 -M 4 -A "EuclideanDistance -D"', data)
    assert run.clusters.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1, NOISE]
    assert run.model.predict_proba(table({"x": [-1.0, 1e300]})).tolist() == [[1, 0], [0, 0]]


def test_rows_at_exactly_the_radius_are_neighbours_after_scaling():
    assert run_on("-E 0.1 -M 2", table({"x": np.arange(11.0)})).sizes.tolist() == [11]


def test_noise_is_named_everywhere_and_counts_as_misplaced():
    run = run_on("-E 0.12", sample("iris"), ["class"])
    assert run.headline == ["4 clusters", "42 noise rows", "52 misplaced (34.7 %)"]
    assert run.agreement.misplaced(run.data, run.clusters).sum() == 52
    report = explorer.cluster_report(run)
    assert "Unclustered instances : 42 (28%, noise)" in report and "(without 42 noise rows)" in report
    sizes, agreement, means = profiles(run, Progress())
    assert sizes.rows[-1][:2] == ("noise", 42) and means.columns[-1] == agreement.columns[-2] == "Noise"
    assert [row[-2] for row in agreement.rows] == [5, 12, 25]
    added = explorer.recipe('AddCluster -W "DBSCAN -E 0.12"').fit(sample("iris")).data
    assert added.attributes[-1].labels[4:] == ("noise",) and (added.column(5) == 4).sum() == 42


def test_nothing_but_noise_is_reported_with_advice():
    run = run_on("-M 200", sample("iris"), ["class"])
    assert (run.cluster_count, run.noise, run.incorrect) == (0, 150, 150)
    assert "Every row is noise" in explorer.cluster_report(run)
    assert profiles(run, Progress())[0].rows[0][:2] == ("noise", 150)
    assert run.model.working(run.model.points(run.data, Progress()), Progress())[-1].rows == (
        ("none", 0, 0, 150),
    )
    assert explorer.sweep_clusters(run).radii == (0.9,)
    run.model.validate()


def test_a_damaged_model_is_refused():
    model = run_on("-E 0.12", sample("iris")).model
    for damage in (
        {"clusters": model.clusters - 1},
        {"is_core": ~model.is_core[1:]},
        {"clusters": model.clusters + 5},
    ):
        with pytest.raises(explorer.DataError, match="damaged"):
            dataclasses.replace(model, **damage).validate()


def test_the_command_sweeps_the_radius(capsys):
    iris = next(str(each.path) for each in samples() if each.name == "iris")
    assert (
        main(
            [
                "cluster",
                iris,
                "--learner",
                "DBSCAN -E 0.12",
                "--ignore-class",
                "--sweep",
                "--working",
                "--json",
            ]
        )
        == 0
    )
    facts = json.loads(capsys.readouterr().out)
    sweep = facts["sweep"]
    assert facts["noise"] == facts["clusters"].count(-1) == sweep["scores"][sweep["radii"].index(0.12)] == 42
    assert sweep["scores"] == sorted(sweep["scores"], reverse=True) and "k-distance" in facts["working"]


@pytest.mark.parametrize("spec", ["DBSCAN -E 0.12", "HierarchicalClusterer -N 4 -L AVERAGE"])
def test_sparse_rows_give_the_same_clusters_and_a_weight_of_0_is_absence(spec):
    data, clusterer = sample("iris").select(range(4)), explorer.learner(spec)
    expected = explorer.cluster(clusterer, data.take(slice(140))).clusters
    weights = (np.arange(150) < 140).astype(float)
    sparse = Dataset.build(data.schema, csr_array(data.values), weights)
    assert sparse.store.is_sparse
    assert np.array_equal(explorer.cluster(clusterer, sparse).clusters[:140], expected)
