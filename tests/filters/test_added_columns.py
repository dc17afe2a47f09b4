"""AddClassification, MakeIndicator, and Discretize's attribute for each cut."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import explorer
from explorer.core.errors import UserError
from explorer.data.dataset import Dataset
from explorer.filters.edit_order import TooLate
from explorer.persistence.endings import MODEL_SUFFIX
from tests.filters.support import names, prepared, replayed, texts
from tests.support import sample, table

EVERYTHING = "AddClassification -classification -distribution -error"


def test_predictions_are_added_as_in_weka():
    made = prepared(sample("diabetes"), f"{EVERYTHING} -W weka.classifiers.trees.J48")
    assert names(made)[8:] == [
        "class", "classification", "distribution_tested_negative", "distribution_tested_positive", "error"
    ]  # fmt: skip
    assert made.schema.class_index == 8 and texts(made, "error").count("yes") == 122
    assert prepared(sample("cpu"), EVERYTHING).values[-3:, 0] == pytest.approx(
        [105.622, 105.622, -92.378], 1e-5
    )


def test_the_class_of_a_test_row_is_never_read():
    data = sample("iris")
    shifted = data.with_column(4, data.attributes[4], (data.target + 1) % 3)
    sparse = Dataset.build(data.schema, csr_array(data.values))
    first, *others = (
        replayed(data, new, f"{EVERYTHING} -W IBk").values[5:] for new in (data, shifted, sparse)
    )
    assert np.isnan(first[-1]).all() and first[0].tolist() == data.target.tolist()
    for other in others:
        np.testing.assert_array_equal(other, first)


def test_a_replaced_class_is_learned_but_the_true_class_is_scored():
    data, spec = sample("diabetes"), "AddClassification -classification -remove-old-class -error -W ZeroR"
    assert names(prepared(data, spec))[-3:] == ["age", "classification", "error"]
    run = explorer.cross_validate(explorer.learner("J48"), data, recipe=explorer.recipe(spec))
    assert run.accuracy == pytest.approx(500 / 768)


@pytest.mark.parametrize(
    "spec",
    [
        f"{EVERYTHING} -W J48",
        "AddClassification -classification -remove-old-class -W OneR",
        "PrincipalComponents",
        "Discretize -D -B 3",
        "MakeIndicator -C pension -N",
    ],
)
@pytest.mark.parametrize("learner", ["OneR", "NaiveBayes"])
def test_a_saved_model_predicts_rows_that_have_no_class(spec, learner, tmp_path):
    data, path = sample("labor"), tmp_path / f"model{MODEL_SUFFIX}"
    run = explorer.evaluate(explorer.learner(learner), data, explorer.TrainingSet(), explorer.recipe(spec))
    explorer.save_model(run.model, path)
    opened = explorer.load_model(path).predict_proba(data.select(range(16)))
    np.testing.assert_allclose(opened, run.predictions.distribution)


def test_an_indicator_is_a_number_or_has_wekas_two_labels():
    data = table({"n": ["a", "b", None, "c"], "c": [*"pqpq"]})
    assert texts(prepared(data, "MakeIndicator -C 1"), "n") == ["0", "0", "?", "1"]
    assert texts(prepared(data, "MakeIndicator -C n -V a -N"), "n") == ["pos_a", "neg_a", "?", "neg_a"]
    assert prepared(data, "MakeIndicator -C 1 -V 1,2 -N").attributes[0].labels == ("neg_1_2", "pos_1_2")


def test_an_indicator_of_the_class_makes_a_regression():
    steps = explorer.recipe("Standardize", "MakeIndicator -V Iris-setosa")
    run = explorer.cross_validate(explorer.learner("LinearRegression"), sample("iris"), recipe=steps)
    assert run.predictions.actual.sum() == 50 and run.correlation > 0.9


def test_each_cut_can_become_an_attribute():
    data = table({"x": [1, 3, 7, None, 9], "k": [1] * 5, "c": [*"ppqqq"]})
    made = prepared(data, "Discretize -B 3 -D")
    assert names(made) == ["x_1", "x_2", "k", "c"]
    assert texts(made, "x_2")[1:4] == ["'(-inf-6.333333]'", "'(6.333333-inf)'", "?"]
    assert texts(prepared(data, "Discretize -B 3 -Y"), "x")[1:3] == ["'B1of3'", "'B3of3'"]
    with pytest.raises(TooLate):  # a fold may have fewer cuts
        prepared(sample("iris"), "SupervisedDiscretize -D", "Remove -R 2")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("AddClassification", "choose what to add"),
        ("AddClassification -distribution -remove-old-class", "add the prediction"),
        ("AddClassification -error -W LinearRegression", "needs a numeric class"),
        ("MakeIndicator -C 1", "needs a nominal attribute"),
        ("MakeIndicator -V rose", "no label 'rose'"),
    ],
)
def test_what_cannot_be_done_is_refused(spec, message):
    with pytest.raises(UserError, match=message):
        prepared(sample("iris"), spec)
