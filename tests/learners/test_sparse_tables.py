"""Learners on sparse tables. The dense code is the oracle."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data import store
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.functions import likelihood
from tests.sparse_support import awkward_table, stored_sparsely, treat_small_tables_as_large


@pytest.mark.parametrize("spec", ["ZeroR", "OneR", "NaiveBayes", "NaiveBayes -K"])
def test_a_sparse_table_gives_the_answers_of_a_dense_one(monkeypatch, spec):
    random = np.random.default_rng(0)
    values = random.integers(1, 4, (601, 1000)) * (random.random((601, 1000)) < 0.02) * 1.0
    values[-1] = random.integers(2, size=1000)
    values[400] += 5 * values[-1] * random.random(1000)
    values[:-1][random.random((600, 1000)) < 0.001] = np.nan
    nominal = [Attribute(f"n{j}", "nominal", tuple("abcd")) for j in range(300)]
    numeric = [Attribute(f"x{j}") for j in range(300)]
    schema = Schema.with_last_as_class((*nominal, *numeric, Attribute("class", "nominal", ("no", "yes"))))
    learner, dense = explorer.learner(spec), Dataset.build(schema, values)
    expected, printed = explorer.cross_validate(learner, dense, folds=2), str(learner.fit(dense))

    monkeypatch.setattr(store, "MOST_DENSE_VALUES", values.size // 2)
    sparse = Dataset.build(schema, scipy.sparse.csr_array(values))
    with pytest.raises(UnsuitableData):
        sparse.store.dense()
    found = explorer.cross_validate(learner, sparse, folds=2)
    np.testing.assert_array_equal(found.predictions.distribution, expected.predictions.distribution)
    assert str(learner.fit(sparse)) == printed


def both_ways(monkeypatch, spec, dense):
    """The models and predictions of the dense code, and of the sparse code with no dense copy allowed."""
    learner, training, test = explorer.learner(spec), np.arange(299, 59, -1), np.arange(80)
    models = [learner.fit(dense.take(training))]
    predictions = [models[0].distribution(dense.take(test), Progress())]
    data = stored_sparsely(dense)
    treat_small_tables_as_large(monkeypatch)
    monkeypatch.setattr(store, "MOST_DENSE_VALUES", 3000)
    models.append(learner.fit(data.take(training)))
    predictions.append(models[1].distribution(data.take(test), Progress()))
    return models, predictions


@pytest.mark.parametrize(
    "spec",
    [
        "NaiveBayes",
        "NaiveBayes -K",
        "NaiveBayes -D",
        "NaiveBayes -raw-counts",
        "OneR",
        "Logistic -R 1",
        "IBk",
        "IBk -K 5 -I -distance manhattan",
        "IBk -K 6 -X -dont-normalize",
        "IBk -K 3 -attribute-weights",
    ],
)
def test_the_sparse_code_agrees_with_the_dense_code(monkeypatch, spec):
    _, (expected, found) = both_ways(monkeypatch, spec, awkward_table())
    np.testing.assert_allclose(found, expected, atol=1e-6 if "Logistic" in spec else 1e-9)


@pytest.mark.parametrize("spec", ["LinearRegression -S 1 -C -R 0.1", "IBk -K 4 -F"])
def test_the_sparse_code_agrees_on_a_numeric_class(monkeypatch, spec):
    dense = awkward_table(numeric_class=True)
    _, (expected, found) = both_ways(monkeypatch, spec, dense.select(range(18, 122)))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_quasi_newton_steps_reach_the_same_optimum_on_sparse_inputs(monkeypatch):
    monkeypatch.setattr(likelihood, "_MAX_COEFFICIENTS_FOR_NEWTON", 0)
    _, (expected, found) = both_ways(monkeypatch, "Logistic -R 1", awkward_table())
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("options", ["-M", "-N 1 -C 0.1"])
def test_coordinate_descent_finds_the_machines_of_smo(monkeypatch, options):
    models, (expected, found) = both_ways(monkeypatch, f"SMO -L 1e-7 {options}", awkward_table())
    np.testing.assert_allclose(models[1].machines.vectors, models[0].machines.vectors, atol=1e-4)
    np.testing.assert_allclose(models[1].machines.biases, models[0].machines.biases, atol=1e-4)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("spec", ["Logistic", "SMO"])
def test_a_linear_model_does_not_depend_on_the_storage(monkeypatch, spec):
    treat_small_tables_as_large(monkeypatch)
    dense = awkward_table()
    runs = [
        explorer.cross_validate(explorer.learner(spec), d, folds=2) for d in (dense, stored_sparsely(dense))
    ]
    np.testing.assert_array_equal(runs[0].predictions.distribution, runs[1].predictions.distribution)


@pytest.mark.parametrize("spec", ["Logistic -R 1", "SMO", "NaiveBayes", "IBk -K 3"])
def test_a_sparse_model_is_saved_and_explains_a_row(monkeypatch, tmp_path, spec):
    dense = awkward_table()
    (plain, model), _ = both_ways(monkeypatch, spec, dense)
    explorer.save_model(model, tmp_path / "sparse.fantail-model")
    data = stored_sparsely(dense)
    opened = explorer.load_model(tmp_path / "sparse.fantail-model")
    np.testing.assert_array_equal(opened.predict_proba(data), model.predict_proba(data))
    explanations = [
        m.without_row(100).explain(d.take([100]), Progress()) for m, d in ((plain, dense), (model, data))
    ]
    expected, found = ([row[0] for row in each.sections[-1].rows] for each in explanations)
    assert found == expected


@pytest.mark.parametrize("spec", ["Logistic", "SMO"])
def test_an_attribute_with_thousands_of_labels_takes_little_memory(spec):
    codes = np.arange(12_000) % 6000
    many = Attribute("shop", "nominal", tuple(map(str, range(6000))))
    schema = Schema.with_last_as_class((many, Attribute("class", "nominal", ("no", "yes"))))
    data, learner = Dataset.build(schema, [codes, codes % 2]), explorer.learner(spec)
    model = learner.fit(data)
    tracemalloc.start()
    predicted = model.predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert predicted.tolist() == ["no", "yes"] * 6000
    assert peak < 20e6  # the dense design matrix takes 576 MB


@pytest.mark.parametrize("spec", ["REPTree", "SMO -K RBFKernel", "IBk -prototypes"])
def test_a_learner_that_needs_a_dense_table_refuses_a_huge_one(monkeypatch, spec):
    data = stored_sparsely(awkward_table())
    treat_small_tables_as_large(monkeypatch)
    monkeypatch.setattr(store, "MOST_DENSE_VALUES", 3000)
    with pytest.raises(UnsuitableData, match="select fewer attributes"):
        explorer.learner(spec).fit(data)


@pytest.mark.parametrize(
    ("spec", "numeric_class"),
    [
        *(
            (spec, False)
            for spec in ("J48", "J48 -U -B -M 5", "J48 -R", "Bagging -I 3", "DecisionStump", "PART")
        ),
        *((spec, kind) for spec in ("CART -U -M 4", "CART", "RandomForest -I 3") for kind in (False, True)),
    ],
)
def test_a_tree_is_the_same_on_a_sparse_table(monkeypatch, spec, numeric_class):
    (plain, model), (expected, found) = both_ways(monkeypatch, spec, awkward_table(numeric_class))
    assert str(model) == str(plain)
    np.testing.assert_allclose(found, expected, atol=1e-9)
