import math

import numpy as np
import pytest
from sklearn import metrics

from explorer.data.schema import Attribute
from explorer.evaluation.curves import threshold_curve
from explorer.evaluation.measures import Measures
from explorer.evaluation.predictions import Predictions, as_values
from explorer.learners.base import most_probable
from explorer.presentation.reports.text import results


def predictions(actual, distribution, weights=None, prior=None):
    distribution = np.array(distribution, float).reshape(len(actual), -1)
    count = distribution.shape[1]
    return Predictions(
        Attribute("y", "nominal", tuple("abcdef"[:count])) if count > 1 else Attribute("y"),
        np.arange(len(actual), dtype=np.int32),
        np.ones(len(actual)) if weights is None else np.array(weights, float),
        np.array(actual, float),
        distribution,
        as_values(most_probable(distribution)) if count > 1 else distribution[:, 0],
        np.array([len(actual)]),
        np.array([np.full(count, 1 / count) if prior is None else prior]),
    )


@pytest.fixture(scope="module")
def weighted():
    random = np.random.default_rng(0)
    votes = random.integers(1, 5, (300, 3))  # few values, so that scores tie
    actual = np.where(random.random(300) < 0.5, votes.argmax(axis=1), random.integers(0, 3, 300))
    return predictions(actual, votes / votes.sum(axis=1, keepdims=True), random.uniform(0.1, 3, 300))


def test_weighted_measures_equal_those_of_scikit_learn(weighted):
    found, weights = Measures(weighted), {"sample_weight": weighted.weights}
    pair, indicators = (weighted.actual, weighted.predicted), np.eye(3)[weighted.actual.astype(int)]
    assert found.confusion == pytest.approx(metrics.confusion_matrix(*pair, **weights))
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(*pair, **weights))
    assert found.mae == pytest.approx(
        metrics.mean_absolute_error(indicators, weighted.distribution, **weights)
    )
    squared = metrics.mean_squared_error(indicators, weighted.distribution, **weights)
    assert found.rmse == pytest.approx(math.sqrt(squared))
    assert found.weighted_average.f_measure == pytest.approx(
        metrics.f1_score(*pair, average="weighted", **weights)
    )
    for code, own in enumerate(found.per_class):
        truth, scores = weighted.actual == code, weighted.distribution[:, code]
        assert own.mcc == pytest.approx(
            metrics.matthews_corrcoef(truth, weighted.predicted == code, **weights)
        )
        assert own.roc_area == pytest.approx(metrics.roc_auc_score(truth, scores, **weights))
        assert own.prc_area == pytest.approx(metrics.average_precision_score(truth, scores, **weights))


@pytest.mark.parametrize("threshold", [0, 0.25, 1 / 3, 0.41, 1])
def test_the_matrix_at_a_threshold_counts_the_rows_that_reach_it(weighted, threshold):
    called, truth = weighted.distribution[:, 1] >= threshold, weighted.actual == 1
    wanted = metrics.confusion_matrix(truth, called, labels=[True, False], sample_weight=weighted.weights)
    assert threshold_curve(weighted, 1).matrix_at(threshold) == pytest.approx(wanted)


def test_scores_that_differ_by_rounding_noise_tie():
    assert Measures(predictions([0, 1], [[0.1 + 0.2, 0.7], [0.3, 0.7]])).per_class[0].roc_area == 0.5


def test_unclassified_rows_and_unknown_classes_are_kept_apart():
    found = Measures(predictions([0, 1, 1, np.nan], [[0.5, 0.5], [0.5, 0.5], [0, 0], [1, 0]]))
    assert (found.correct, found.incorrect, found.unclassified, found.unknown, found.total) == (1, 1, 1, 1, 3)
    assert found.accuracy == pytest.approx(1 / 3)
    assert found.fold_scores == pytest.approx([1 / 3])
    assert found.rae == 1  # the prior is measured on the classified rows alone
    assert found.per_class[0].roc_area == 0.75  # the row with no class is not a negative
    assert "UnClassified Instances                   1               33.3333 %" in results(found)
    assert "Ignored Class Unknown Instances                  1     " in results(found)


def test_a_class_that_is_never_predicted_has_no_precision():
    found = Measures(predictions([0, 1], [[1, 0], [1, 0]], [0.1, 0.7]))
    assert math.isnan(found.per_class[1].precision)
    assert math.isnan(found.per_class[0].mcc)
    assert math.isnan(found.weighted_average.f_measure)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_numeric_measures_hold_at_any_scale(scale):
    actual, predicted = np.array([1.0, 2, 4, 9]), np.array([2.0, 2, 3, 6])
    found = Measures(predictions(actual * scale, predicted * scale, prior=[4 * scale]))
    assert found.correlation == pytest.approx(np.corrcoef(actual, predicted)[0, 1])
    assert (found.mae / scale, found.rmse / scale) == pytest.approx((5 / 4, math.sqrt(11 / 4)))
    assert (found.rae, found.rrse) == pytest.approx((5 / 10, math.sqrt(11 / 38)))
    assert found.accuracy is found.kappa is found.confusion is None


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_errors_between_the_largest_numbers_are_measured():
    found = Measures(predictions([1e308, -1e308, 0, 0], [-1e308, 1e308, 0, 0]))
    assert (found.mae, found.correlation) == pytest.approx((1e308, -1))


def test_a_constant_prediction_has_no_correlation():
    assert Measures(predictions([1, 2, 4], [0.1, 0.1, 0.1], [0.3, 0.7, 1.1])).correlation == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distribution", [[[1, 0]], [[3]]])
def test_with_no_known_class_every_measure_is_undefined(distribution):
    found = Measures(predictions([np.nan], distribution))
    assert np.isnan([found.score, found.mae, found.rrse, *found.fold_scores]).all()
    assert "NaN" in results(found)
