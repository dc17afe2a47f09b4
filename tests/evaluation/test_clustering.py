import json
import math

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.evaluation.clustering.profiles import profiles
from tests.support import sample, sample_path, table


def run_of(spec, data, ignored=()):
    return explorer.cluster(explorer.learner(spec), data, ignored)


def test_em_on_iris_is_reported_as_weka_reports_it():
    run = run_of("EM -N 3", sample("iris"), ["class"])
    assert (round(run.log_likelihood, 3), run.incorrect, run.iterations) == (-2.055, 14, 10)
    lines = [" ".join(line.split()) for line in explorer.cluster_report(run).splitlines()]
    for line in (
        "mean 5.9275 5.006 6.8085",
        "0 64 ( 43%)",
        "14 0 36 | Iris-virginica",
        "Cluster 1 <-- Iris-setosa",
    ):
        assert line in lines


def test_classes_pair_with_clusters_one_to_one_by_weight():
    data = table({"x": [0, 0, 0, 9, 9, 9], "c": ["a", "a", "b", "a", "b", None]}, [5, 1, 1, 3, 2, 7])
    run = run_of("SimpleKMeans", data, ["c"])
    assert (run.incorrect, run.agreement.error_rate) == (4, 4 / 12)
    assert run.agreement.misplaced(data, run.clusters).tolist() == [False, False, True, True, False, False]


def test_a_class_that_is_used_or_numeric_is_not_compared():
    used, numeric = (
        run_of("SimpleKMeans", sample("iris")),
        run_of("SimpleKMeans", sample("cpu"), explorer.Ignored(True)),
    )
    assert used.agreement is None and "among the attributes" in used.notes[0]
    assert numeric.agreement is None and "not nominal" in numeric.notes[0]


def test_profiles_name_what_sets_a_cluster_apart():
    data = table(
        {"x": [1, 3, None, 20, 22, 24], "k": ["p", "p", "p", "q", "q", "p"], "c": [0, 0, 0, 1, 1, 1]}
    )
    run = run_of("SimpleKMeans", data)
    sizes, values = profiles(run, Progress())
    low = run.clusters[0]
    assert "low x" in sizes.rows[low][2]
    assert [row[2 + low] for row in values.rows[:2]] == ["2.0 ± 1.4", "p 100 %"]


def test_the_sweep_has_each_counts_own_score_and_silhouette():
    metrics = pytest.importorskip("sklearn.metrics")
    run = run_of("SimpleKMeans -N 3", sample("iris"), ["class"])
    swept, values = explorer.sweep_clusters(run), run.data.values[:4].T
    assert swept.counts == tuple(range(1, 11)) and swept.clearest == 2 and math.isnan(swept.silhouettes[0])
    assert swept.scores[4] == run_of("SimpleKMeans -N 5", sample("iris"), ["class"]).score
    expected = metrics.silhouette_score(values / np.ptp(values, axis=0), run.clusters)
    assert swept.silhouettes[2] == pytest.approx(expected)


def command(capsys, *words):
    status = main(["cluster", str(sample_path("iris")), *words])
    return status, *capsys.readouterr()


def test_the_command_prints_the_report_or_json(capsys):
    status, text, _ = command(capsys, "--learner", "SimpleKMeans -N 3", "--working", "--sweep")
    assert status == 0 and "Number of iterations: 3\nWithin cluster sum of squared errors: 7.81745" in text
    assert "Stands out by" in text and "Silhouette" in text
    for way in (["--ignore-class"], ["--class", "class"], ["--ignore", "last"]):
        facts = json.loads(command(capsys, "--learner", "EM -N 3", "--json", *way)[1])
        assert (facts["incorrect"], facts["sizes"], len(facts["clusters"])) == (14, [64, 50, 36], 150)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--learner", "J48"], "fantail classify"),
        (["--learner", "EM -N 0"], "at least 1"),
        (["--learner", "EM", "--ignore", "petal"], "no attribute named 'petal'"),
        (["--learner", "EM", "--ignore", "first-last"], "not ignored"),
    ],
)
def test_a_mistake_is_one_line(capsys, words, reason):
    status, text, error = command(capsys, *words)
    assert (status, text, error.count("\n")) == (2, "", 1) and reason in error


@pytest.mark.parametrize("step", ["SupervisedDiscretize", "SelectAttributes -N 1"])
def test_clusters_are_not_compared_with_a_class_that_shaped_their_attributes(step):
    run = explorer.cluster(explorer.learner("SimpleKMeans"), sample("iris"), "class", explorer.recipe(step))
    assert run.agreement is None
    assert "has looked at the class" in run.notes[-1]
