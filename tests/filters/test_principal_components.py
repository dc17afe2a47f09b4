import dataclasses

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError, UnsuitableData
from explorer.core.progress import Progress
from explorer.filters.edit_order import TooLate
from explorer.filters.projection import components
from explorer.filters.registry import recipe
from tests.filters.support import names, prepared, replayed
from tests.support import sample, table


def test_iris_gets_wekas_names_and_numbers():
    made = prepared(
        sample("iris"), "weka.filters.unsupervised.attribute.PrincipalComponents -R 0.95 -A 5 -M -1"
    )
    assert names(made) == [
        "-0.581petallength-0.566petalwidth-0.522sepallength+0.263sepalwidth",
        "0.926sepalwidth+0.372sepallength+0.065petalwidth+0.021petallength",
        "class",
    ]
    assert made.values[:2, 0] == pytest.approx([2.256981, 0.504015], abs=1e-6)


def test_labels_and_missing_values_are_encoded_as_in_weka():
    made = prepared(sample("labor"), "PrincipalComponents -A 2")
    assert len(made.attributes) == 17
    assert names(made)[0] == "0.341pension=empl_contr-0.338contribution-to-health-plan=none..."
    assert made.values[:3, 0] == pytest.approx([0.588126, -0.486475, 1.590883], abs=1e-6)


@pytest.mark.parametrize(("option", "matrix"), [("", np.corrcoef), ("-C", np.cov)])
def test_the_components_are_uncorrelated_and_have_the_eigenvalues_as_variances(option, matrix, monkeypatch):
    monkeypatch.setattr(components, "_VALUES_AT_ONCE", 500)
    data = sample("glass")
    scores = prepared(data, f"PrincipalComponents -R 1 {option}").values[:-1]
    expected = np.diag(np.linalg.eigvalsh(matrix(data.values[:-1]))[::-1])
    np.testing.assert_allclose(np.cov(scores), expected, atol=1e-9)


def test_a_weight_counts_as_repeats_and_new_rows_use_the_training_components():
    data = sample("iris").take(slice(0, 150, 5))
    weights = np.arange(30) % 3 + 1
    repeated = data.take(np.repeat(np.arange(30), weights))
    expected = prepared(data.with_weights(weights), "PrincipalComponents -M 1").values
    np.testing.assert_allclose(replayed(repeated, data, "PrincipalComponents -M 1").values, expected)
    assert len(expected) == 2


def test_constant_and_empty_attributes_are_left_out_and_nothing_at_all_is_refused():
    data = table({"x": [1, 2, np.inf, 4], "same": [3] * 4, "none": [None] * 4, "c": ["p", "q", "p", None]})
    made = prepared(data, "PrincipalComponents")
    assert names(made) == ["1    x", "c"] and np.isfinite(made.column(0)).all()
    for rows in (data.take([0]), data.take([]), data.select([1, 3]), data.select([3])):
        with pytest.raises(UnsuitableData, match="Principal components need"):
            prepared(rows, "PrincipalComponents")
    with pytest.raises(UnsuitableData, match="3,001: remove or select"):
        prepared(table({"id": list(map(str, range(3001))), "c": [1] * 3001}), "PrincipalComponents")


def test_no_later_step_may_name_a_component_but_the_class_and_the_rows_may_be_edited():
    iris = sample("iris")
    with pytest.raises(TooLate, match="finds anew in each training fold") as refusal:
        prepared(iris, "PrincipalComponents", "Remove -R 2")
    assert not refusal.value.can_move
    assert len(prepared(iris, "PrincipalComponents", "AddNoise", "RemoveWithValues -C class -L 1")) == 100


def test_a_damaged_step_is_refused():
    (_, step) = recipe("PrincipalComponents").fit(sample("iris")).transform.links
    for damage in (
        dataclasses.replace(step, components=step.components.first(1)),
        dataclasses.replace(step.components, means=np.zeros(3)),
    ):
        with pytest.raises(DataError, match="damaged"):
            damage.validate()
    assert len(step.apply(sample("iris").take([]), Progress())) == 0


def test_folds_give_the_score_of_wekas_filtered_classifier():
    steps, learner = recipe("PrincipalComponents"), explorer.learner("NaiveBayes")
    run = explorer.cross_validate(learner, sample("glass"), seed=2, recipe=steps)
    assert run.accuracy == pytest.approx(0.5140187)
