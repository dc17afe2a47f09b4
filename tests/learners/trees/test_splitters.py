"""The splitters against the definitions, and each fast path against the plain one."""

import numpy as np
import pytest
from scipy.special import xlogy

import explorer
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.trees.builder.grower import Grower
from explorer.learners.trees.criteria.entropy import INFORMATION_GAIN
from explorer.learners.trees.growth_params import (
    OWN_BRANCH,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.splitters.columns import CLOSE, ranks_of
from explorer.learners.trees.structure.nodes import AT_MOST, EACH_LABEL
from tests.learners.trees.tables import mixed, nominal


def one_attribute(values, labels, weights=None):
    schema = Schema.with_last_as_class((Attribute("x"), nominal("class", labels.max() + 1)))
    return Dataset.build(schema, np.array([values, labels], float), weights)


def c45_cut(data):
    """The value below the cut that leads last, its gain, and the number of cuts."""
    order = np.argsort(data.column(0))[: np.count_nonzero(~np.isnan(data.column(0)))]
    values, labels, weights = data.column(0)[order], data.classes[order], data.weights[order]
    left = np.cumsum(np.eye(data.schema.class_count)[labels] * weights[:, None], axis=0)
    right = np.maximum(left[-1] - left, 0)

    def bits(counts):
        return (xlogy(counts.sum(-1), counts.sum(-1)) - xlogy(counts, counts).sum(-1)) / np.log(2)

    gains = (bits(left[-1]) - bits(left) - bits(right)) / data.weights.sum()
    least = max(2, min(0.1 * weights.sum() / data.schema.class_count, 25)) - 1e-6
    allowed = np.minimum(left.sum(1), right.sum(1)) > least
    cuts, leader, best = np.flatnonzero(allowed[:-1] & (values[:-1] + 1e-5 < values[1:])), None, 0.0
    for cut in cuts:
        if gains[cut] > best + 1e-6:
            leader, best = cut, gains[cut]
    return values[leader], best, len(cuts)


def assert_finds_the_c45_cut(data):
    grower = explorer.learner("J48 -J").grower(data, Progress())
    (candidate,) = grower.candidates(grower.rows(data), Progress())
    below = grower.ranks.levels[candidate["rank_below"]]
    assert (below, candidate["gain"], candidate["cut_count"]) == pytest.approx(c45_cut(data), abs=1e-9)


@pytest.mark.parametrize("rows", [20, 70, 500, 5000])
@pytest.mark.parametrize("classes", [2, 5, 30])
@pytest.mark.parametrize("weights", ["unit", "whole", "heavy", "fractions"])
def test_the_cut_is_the_one_that_trying_all_would_find(rows, classes, weights):
    for seed, (decimals, missing) in enumerate([(8, 0), (1, 0), (3, 0.3), (0, 0.1), (8, 0.1)]):
        random = np.random.default_rng(seed)
        values = random.normal(size=rows) * (0.02 if seed == 4 else 3)  # the last has many within 1e-5
        labels = np.argsort(np.argsort(values / values.std() + random.normal(size=rows))) * classes // rows
        values = np.where(random.random(rows) < missing, np.nan, values.round(decimals))
        drawn = {
            "unit": None,
            "whole": random.integers(0, 4, rows),
            "heavy": random.integers(1, 1000, rows),
            "fractions": random.uniform(0.1, 3, rows),
        }
        data = one_attribute(values, labels, drawn[weights])
        if data.weights.max() <= 1 or np.count_nonzero(~np.isnan(values)) >= 50:  # C4.5 counts rows too
            assert_finds_the_c45_cut(data)


@pytest.mark.parametrize("light", [0.001, 0.01, 0.1])
@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("seed", range(4))
def test_among_cuts_that_differ_by_less_than_the_tolerance_the_order_decides(seed, noise, light):
    """So it is at a million rows. Here a few heavy rows make the tolerance large beside one light row."""
    random = np.random.default_rng(seed)
    labels = (np.arange(3000) > 2000) ^ (random.random(3000) < noise)
    weights = random.uniform(light / 2, light, 3000)
    labels[[0, 1, -2, -1]], weights[[0, 1, -2, -1]] = [0, 1, 0, 1], [9000, 3000, 3000, 9000]
    assert_finds_the_c45_cut(one_attribute(np.arange(3000).clip(1, 2998), labels.astype(int), weights))


@pytest.mark.parametrize("spec", ["J48", "J48 -B -M 9", "RandomTree", "RandomForest -I 2"])
@pytest.mark.parametrize(
    "variant", [{}, {"missing": 0.1}, {"weighted": True}, {"classes": 9}, {"classes": 0}]
)
def test_histograms_of_numeric_attributes_change_nothing(spec, variant, monkeypatch):
    def predictions():
        data = mixed(5, rows=1200, numeric=8, **variant)
        if spec.startswith("J48") and data.schema.class_attribute.is_numeric:
            data = data.with_class("n1")
        model = explorer.learner(spec).fit(data)
        assert ranks_of(data, Progress()).summary.numeric_without_codes < 8
        return model.predict_proba(data) if data.schema.class_attribute.is_nominal else model.predict(data)

    with_histograms = predictions()
    monkeypatch.setattr("explorer.learners.trees.builder.grower._MIN_HISTOGRAM_ROWS", 10**9)
    np.testing.assert_allclose(with_histograms, predictions(), atol=1e-9)


@pytest.mark.parametrize("spec", ["J48 -U", "RandomTree"])
@pytest.mark.parametrize("variant", [{}, {"missing": 0.1}, {"weighted": True}, {"classes": 9}])
def test_block_bounds_change_nothing(spec, variant, monkeypatch):
    def tree(min_rows):
        monkeypatch.setattr("explorer.learners.trees.builder.subtree.MIN_BOUNDED_ROWS", min_rows)
        return str(explorer.learner(spec).fit(mixed(4, rows=3000, numeric=6, **variant)))

    assert tree(min_rows=1) == tree(min_rows=10**9)


@pytest.mark.parametrize("spec", ["J48 -U", "J48 -B", "CART -U -M 3", "RandomTree"])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_labels_score_alike_from_a_histogram_and_from_sorted_rows(spec, missing, monkeypatch):
    def tree():
        data = mixed(6, rows=500, numeric=1, labels=[2, 7, 8, 9, 20] * 6, missing=missing)
        return str(explorer.learner(spec).fit(data))

    with_histograms = tree()
    monkeypatch.setattr("explorer.learners.trees.splitters.columns._MAX_CODED_LABELS", 0)
    assert with_histograms == tree()


@pytest.mark.parametrize(
    "values",
    [
        [3, -2, 0, 3, np.nan, -0.0, 1, 1, 2, 2],
        [np.nan] * 4,
        [0.5, np.nan, -np.inf, np.inf, 0.5, -0.0, 0.0, np.nan],
        [7.0],
        1 + np.arange(300)[::-1] * 2.0**-52,
        np.random.default_rng(0).normal(size=2000) / 100,
    ],
)
def test_ranks_number_the_distinct_values_with_missing_last(values):
    data = one_attribute(values, np.zeros(len(values), int))
    ranks, (levels, expected) = ranks_of(data, Progress()), np.unique(values, return_inverse=True)
    known, (column,) = levels[~np.isnan(levels)], ranks.columns
    assert ranks.ranks[0].tolist() == expected.tolist()
    np.testing.assert_array_equal(ranks.levels[: len(levels)], levels)
    assert (column["level_count"], column["has_missing"]) == (len(known), len(known) < len(levels))
    reach = np.searchsorted(known, known + CLOSE, "right") - 1 - np.arange(len(known))
    assert column["close_span"] == reach.max(initial=0)


@pytest.mark.parametrize("scale", [1e-300, 1e-100, 1e100])
def test_the_scale_of_the_weights_does_not_move_the_best_cut(scale):
    params = GrowthParams(
        INFORMATION_GAIN, SplitKinds(AT_MOST, EACH_LABEL), MissingValues(OWN_BRANCH), Stopping()
    )

    def candidates(data):
        grower = Grower(data, ranks_of(data, Progress()), params)
        return grower.candidates(grower.rows(data), Progress())

    data = mixed(8, rows=200, labels=(), weighted=True)
    usual, scaled = candidates(data), candidates(data.with_weights(data.weights * scale))
    assert scaled["threshold"].tolist() == usual["threshold"].tolist()
    assert scaled["gain"] == pytest.approx(usual["gain"])
    assert (
        len(candidates(data.with_weights(data.weights * 1e-320))) == 3
    )  # too light to be right, but it ends
