import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import explorer
from explorer.data import store
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.registry import LEARNERS
from tests.support import quick, sample, suitable_samples


def as_sparse(data):
    return Dataset.build(data.schema, sparse.csr_array(data.values), data.weights)


def test_a_sparse_table_gives_the_same_columns_with_its_missing_values():
    dense = sample("labor")
    data = pickle.loads(pickle.dumps(as_sparse(dense)))
    assert isinstance(data.store, store.SparseStore)
    np.testing.assert_array_equal(data.values, dense.values)
    np.testing.assert_array_equal(data.take([5, 2]).column(1), dense.column(1)[[5, 2]])
    np.testing.assert_array_equal(data.store.block([3, 1]), dense.values[[3, 1]])


@pytest.mark.parametrize("name", sorted(LEARNERS.modules.keys() - {"JRip"}))
def test_every_learner_gives_the_same_model_on_a_sparse_table(name):
    """JRip is left out: as in Weka, its seed depends on how a row is written."""
    learner = quick(LEARNERS.find(name))
    learner = learner.replace(iterations=2) if "iterations" in learner.values() else learner
    dense = sample(suitable_samples(learner)[0])
    expected, model = learner.fit(dense), learner.fit(as_sparse(dense))
    assert str(model) == str(expected)
    assert np.array_equal(model.predict(as_sparse(dense)), expected.predict(dense))


def test_a_sparse_table_too_large_to_make_dense_is_refused_only_by_what_needs_it_whole():
    attributes = (*(Attribute(f"word{j}") for j in range(29_999)), Attribute("class", "nominal", ("a", "b")))
    data = Dataset.build(Schema.with_last_as_class(attributes), sparse.eye_array(30_000))
    assert explorer.learner("ZeroR").fit(data).predict(data)[0] == "a"
    assert data.column(7).sum() == 1
    with pytest.raises(explorer.UnsuitableData, match="select fewer attributes"):
        explorer.learner("REPTree").fit(data)


@given(st.lists(st.floats() | st.sampled_from([0.0, -0.0, 1.0, 1 + 2**-52]), min_size=1, max_size=40))
def test_the_sort_index_ranks_values_as_numpy_does(values):
    column = np.array(values)
    index = store.DenseStore([column, -column], range(len(column))).sort_index([0], explorer.Progress())
    levels, ranks = np.unique(column, return_inverse=True)
    assert index.ranks[0].tolist() == ranks.tolist()
    np.testing.assert_array_equal(index.levels[0, : len(levels)], levels)
    assert index.has_missing[0] == np.isnan(column).any()
    assert index.level_counts[0] == np.count_nonzero(~np.isnan(levels))


def test_many_nearly_equal_values_are_ranked_too():
    column = 1 + np.arange(1000)[::-1] * 2.0**-52
    index = store.DenseStore([column], range(1000)).sort_index([0], explorer.Progress())
    assert index.ranks[0].tolist() == list(range(1000))[::-1]
