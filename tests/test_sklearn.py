import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import explorer
from explorer.sklearn import Classifier, Regressor
from tests.support import sample

WEIGHTS_EQUAL_REPEATS = {f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")}


def features_and_class(name):
    frame = sample(name).to_pandas()
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.mark.parametrize(
    "estimator", [Classifier("J48"), Classifier("NaiveBayes"), Regressor("CART")], ids=str
)
def test_scikit_learns_own_checks_pass(estimator):
    cannot_apply = WEIGHTS_EQUAL_REPEATS if estimator.learner == "CART" else set()
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 45
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() <= cannot_apply, failed


def test_categories_and_missing_values_give_the_librarys_model():
    features, classes = features_and_class("labor")
    fitted, model = Classifier("J48").fit(features, classes), explorer.learner("J48").fit(sample("labor"))
    assert str(fitted.model_) == str(model)
    assert np.array_equal(fitted.predict_proba(features), model.predict_proba(sample("labor")))
    as_text = features.astype(dict.fromkeys(features.select_dtypes("category"), "str"))
    assert np.array_equal(fitted.predict(as_text), model.predict(sample("labor")))


def test_whole_numbers_in_the_last_column_stay_numbers():
    features, classes = features_and_class("iris")
    assert Classifier().fit(features.astype(int), classes).model_.schema.attributes[-2].kind == "numeric"


def test_a_grid_search_reaches_the_learners_parameters_through_a_pipeline():
    features, classes = features_and_class("iris")
    pipeline = make_pipeline(StandardScaler(), Classifier("J48"))
    grid = {"classifier__learner": ["ZeroR", "Bagging -I 3"]}, {"classifier__learner__confidence": [0.1, 0.4]}
    search = GridSearchCV(pipeline, list(grid), cv=3, error_score="raise").fit(features, classes)
    assert search.cv_results_["mean_test_score"] == pytest.approx([1 / 3, 0.95, 0.95, 0.95], abs=0.04)


def test_nested_learners_have_nested_parameters():
    estimator = clone(Classifier("Bagging").set_params(learner__base__confidence=0.1))
    assert estimator.learner == explorer.learner("Bagging -W J48 -- -C 0.1")
    assert estimator.get_params()["learner__base__confidence"] == 0.1
    with pytest.raises(ValueError, match="no parameter 'depth'"):
        estimator.set_params(learner__depth=2)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("fitted_as", [bool, int])
@pytest.mark.parametrize("given_as", [bool, int, float, "boolean", "array"])
def test_truth_values_are_the_same_as_0_and_1(fitted_as, given_as):
    frame, classes = pd.DataFrame({"smokes": [True, False] * 10}), ["ill", "well"] * 10
    fitted = Classifier("J48").fit(frame.astype(fitted_as), classes)
    new = frame.to_numpy() if given_as == "array" else frame.astype(given_as)
    assert fitted.predict(new).tolist() == classes


def test_predict_decides_as_the_model_does():
    features, classes = features_and_class("diabetes")
    fitted = Classifier('CART -A -cost-matrix "[0 1; 5 0]"').fit(features, classes)
    missed = (fitted.predict(features) == "tested_negative") & (classes == "tested_positive")
    assert missed.sum() == 7
