import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.learners.clustering.base import measurable
from explorer.learners.clustering.em import best_k_means
from explorer.learners.clustering.hamerly import Hamerly
from explorer.learners.clustering.lloyd import Lloyd
from explorer.learners.clustering.nearest import ScaledDistance
from explorer.learners.neighbours.metric import distance
from explorer.learners.registry import CLUSTERERS, LEARNERS
from tests.support import sample, table

WEKAS_DEFAULTS = (
    "weka.clusterers.SimpleKMeans -init 0 -max-candidates 100 -periodic-pruning 10000 -min-density 2.0 "
    '-t1 -1.25 -t2 -1.0 -N 2 -A "weka.core.EuclideanDistance -R first-last" -I 500 -num-slots 1 -S 10',
    "weka.clusterers.EM -I 100 -N -1 -X 10 -max -1 -ll-cv 1.0E-6 -ll-iter 1.0E-6 -M 1.0E-6 -K 10 "
    "-num-slots 1 -S 100",
)
BOTH = ("SimpleKMeans -N 3", "EM -N 3")


def fit(spec, data):
    return explorer.learner(spec).fit(data)


def blobs(rows, attributes=3):
    random = np.random.default_rng(0)
    return table({f"x{j}": random.normal(size=rows) + random.integers(0, 3, rows) for j in range(attributes)})


@pytest.mark.parametrize(
    ("name", "spec", "iterations", "score", "sizes"),
    [
        ("iris", "SimpleKMeans -N 3", 3, 7.817456892309574, [50, 50, 50]),
        ("iris", "SimpleKMeans -N 4 -init 3", 5, 6.300610869554293, [27, 50, 50, 23]),
        ("labor", "SimpleKMeans -N 5 -S 3", 4, 98.75457527797143, [6, 13, 3, 16, 19]),
        ("glass", "SimpleKMeans -N 4 -I 2", 2, 77.18298361472424, [48, 38, 42, 86]),
        ("glass", 'SimpleKMeans -N 3 -A "EuclideanDistance -D"', 7, 832.914013355387, [51, 161, 2]),
        ("vote", "SimpleKMeans -N 4 -init 1", 6, 1209.0, [167, 147, 72, 49]),
        ("diabetes", "SimpleKMeans -N 3 -A ManhattanDistance", 21, 640.1707175890724, [333, 268, 167]),
        ("weather.numeric", "EM", 2, -9.40630186442481, [14]),
        ("labor", "EM", 1, -16.706448298043984, [14, 8, 35]),
        ("vote", "EM -N 4 -S 7", 82, -7.377220207366106, [130, 63, 40, 202]),
        ("diabetes", "EM -N 3", 9, -24.97228817971574, [228, 203, 337]),
    ],
)
def test_figures_are_wekas(name, spec, iterations, score, sizes):
    run = explorer.cluster(explorer.learner(spec), sample(name))
    assert (run.iterations, run.score, run.sizes.tolist()) == (iterations, pytest.approx(score, 1e-9), sizes)


@pytest.mark.parametrize("spec", WEKAS_DEFAULTS)
def test_wekas_default_strings_give_the_defaults(spec):
    clusterer = explorer.learner(spec)
    assert clusterer == type(clusterer)()


def test_a_scheme_of_the_wrong_family_is_sent_to_its_tab():
    with pytest.raises(
        explorer.OptionError, match="EM does not classify: use the Cluster tab, or fantail cluster"
    ):
        LEARNERS.parse("weka.clusterers.EM")
    for ask in (
        lambda: CLUSTERERS.parse("j48"),
        lambda: explorer.cluster(explorer.learner("J48"), sample("iris")),
    ):
        with pytest.raises(explorer.OptionError, match="J48 does not cluster: use the Classify tab"):
            ask()
    with pytest.raises(explorer.OptionError, match="Cluster tab"):
        explorer.cross_validate(explorer.learner("EM"), sample("iris"))


@pytest.mark.parametrize("measure", ["EuclideanDistance", "ManhattanDistance", '"EuclideanDistance -D"'])
def test_distances_are_those_of_ibk_to_the_last_bit(measure):
    data = sample("soybean").take(slice(70)) if "Man" in measure else sample("credit-g").take(slice(70))
    model = fit(f"SimpleKMeans -N 3 -A {measure}", data)
    points, metric = model.points(data, Progress()), model.metric
    centres = np.ascontiguousarray(model.centres.T)
    sums = [
        [distance(metric.scales, row, metric.low, metric.high, centres, c) for row in points.values]
        for c in range(3)
    ]
    assert np.array_equal(
        ScaledDistance.of(metric).lengths(points, model.centres), metric.lengths(np.array(sums))
    )


@settings(derandomize=True, database=None, max_examples=40, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 12), st.integers(2, 400))
def test_skipping_safe_rows_changes_no_iteration(seed, count, rows):
    random = np.random.default_rng(seed)
    data = table({"x": random.normal(size=rows) ** 3, "y": random.random(rows)}, random.uniform(0.1, 3, rows))
    model = fit(f"SimpleKMeans -N {count} -S {seed}", data)
    values, width = data.values.T, np.ptp(data.values, axis=1)
    for before, after in zip(model.steps, model.steps[1:], strict=False):
        nearest = (((values[:, None] - before) / width) ** 2).sum(axis=2).argmin(axis=1)
        means = [np.average(values[nearest == c], 0, data.weights[nearest == c]) for c in np.unique(nearest)]
        assert after == pytest.approx(np.array(means))


def test_em_climbs_as_scikit_learn_does_from_the_same_start():
    mixtures = pytest.importorskip("sklearn.mixture")
    data = blobs(500)
    model = fit("EM -N 3 -I 5", data)
    start = model.steps[0]
    peer = mixtures.GaussianMixture(
        3, covariance_type="diag", max_iter=5, tol=0, reg_covar=0, init_params="random",
        weights_init=start.priors, means_init=start.estimates, precisions_init=start.deviations**-2,
    )  # fmt: skip
    with pytest.warns(UserWarning, match="converge"):
        peer.fit(data.values.T)
    assert model.predict_proba(data) == pytest.approx(peer.predict_proba(data.values.T))
    assert model.notes() == ["Stopped at the limit of 5 iterations."]


@pytest.mark.parametrize("spec", ["SimpleKMeans", "SimpleKMeans -A ManhattanDistance", "EM -N 2"])
def test_a_weight_counts_as_repeats_and_none_as_absence(spec):
    x, weights = [0.0, 1, 3, 20, 21, 25, 500], [1, 3, 2, 1, 1, 4, 0]
    weighted, repeated = fit(spec, table({"x": x}, weights)), fit(spec, table({"x": np.repeat(x, weights)}))
    assert sorted(weighted.centres[:, 0]) == pytest.approx(sorted(repeated.centres[:, 0]))


@pytest.mark.parametrize("spec", [*BOTH, "EM", "SimpleKMeans -N 3 -init 1", "SimpleKMeans -N 3 -init 3"])
def test_awkward_data_gives_finite_answers(spec):
    columns = {
        "endless": [math.inf, -math.inf, 1, 2],
        "none": [None] * 4,
        "same": [3] * 4,
        "one": ["a", "a", None, "a"],
    }
    for data in (table(columns), table(columns).take([0]), table(columns, [1e-3] * 4).take([2, 2, 2])):
        run = explorer.cluster(explorer.learner(spec), data)
        assert math.isfinite(run.score) and np.isfinite(run.model.centres).all()
        assert run.model.predict_proba(data).sum(axis=1) == pytest.approx(1)
        assert "nan" not in explorer.cluster_report(run).lower()
    assert run.cluster_count == 1 and (spec == "EM" or "Only 1 cluster of the 3" in run.notes[0])


@pytest.mark.parametrize("spec", BOTH)
def test_new_data_is_matched_by_name_and_may_be_far_away(spec):
    data = sample("iris")
    model = fit(spec, data)
    assert np.array_equal(model.predict(data.select([4, 3, 2, 1, 0])), model.predict(data))
    far = table({a.name: [1e300] if a.is_numeric else ["unseen"] for a in data.attributes})
    assert model.predict_proba(far).sum() == pytest.approx(1)
    assert len(model.predict(data.take([]))) == 0


@pytest.mark.parametrize(
    ("spec", "data", "reason"),
    [
        ("EM", table({"x": [1.0]}).take([]), "no rows"),
        ("EM", table({"x": [1.0]}, [0]), "weight above 0"),
        ("SimpleKMeans", table({"x": [1e150, 0]}), "x holds values of 1e.100 or more"),
        ("SimpleKMeans -N 9000", table({"id": [f"r{n}" for n in range(1000)]}), "ignore id"),
    ],
)
def test_refusals_say_why(spec, data, reason):
    with pytest.raises(explorer.UnsuitableData, match=reason):
        fit(spec, data)


@pytest.mark.parametrize("spec", ["SimpleKMeans -N 6 -I 8", "EM -N 3 -I 4 -K 2"])
def test_threads_change_nothing_and_a_stop_stops(spec):
    data = blobs(30_000, 12)
    with thread_limit(1):
        alone = fit(spec, data)
    with thread_limit(3):
        assert np.array_equal(fit(spec, data).centres, alone.centres)

    class Impatient(Progress):
        def split(self, parts):
            self.cancel()
            return super().split(parts)

    with pytest.raises(explorer.Cancelled):
        explorer.learner(spec).fit(data, Impatient())


@pytest.mark.parametrize("spec", BOTH)
def test_a_damaged_model_is_refused(spec):
    model = fit(spec, sample("weather.numeric"))
    model.validate()
    other = fit(spec, sample("iris").select([0, 1]))
    for damage in ({"fillings": model.fillings + 9}, {"steps": other.steps}, {"steps": ()}):
        with pytest.raises(explorer.DataError, match="damaged"):
            dataclasses.replace(model, **damage).validate()


@pytest.mark.parametrize(("name", "count"), [("iris", 40), ("vote", 4), ("segment-challenge", 7)])
def test_the_best_of_some_runs_is_the_best_of_as_many_single_ones(name, count):
    data, seeds = measurable(sample(name)), [5, 6, 7, 8]
    models = [fit(f"SimpleKMeans -N {count} -S {seed}", data) for seed in seeds]
    expected = min(models, key=lambda model: model.error)
    points = expected.points(data, Progress())
    found = best_k_means(points, count, seeds, Progress())
    assert np.array_equal(found.centres, expected.centres)
    assert np.array_equal(found.sizes, expected.sizes)


@pytest.mark.parametrize("measure", ["EuclideanDistance", "ManhattanDistance"])
@pytest.mark.parametrize(("name", "count"), [("diabetes", 9), ("vote", 6), ("credit-g", 5), ("iris", 60)])
def test_hamerlys_bounds_give_lloyds_clusters(name, count, measure):
    data = measurable(sample(name))
    model = fit(f"SimpleKMeans -N {count} -A {measure}", data)
    points, ruler = model.points(data, Progress()), ScaledDistance.of(model.metric)
    start = np.vstack([model.steps[0][:1], model.steps[0]])  # the repeated centre's cluster is empty
    plain, fast = (kind(points, ruler).run(start, 500, Progress()) for kind in (Lloyd, Hamerly))
    assert len(plain.centres) <= count
    assert (fast.moves, fast.error) == (plain.moves, plain.error)
    assert np.array_equal(fast.clusters, plain.clusters) and np.array_equal(fast.centres, plain.centres)
