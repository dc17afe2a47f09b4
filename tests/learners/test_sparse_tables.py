"""Learners that read a few columns at a time work on a sparse table that is too large to make dense."""

import numpy as np
import pytest
import scipy.sparse

import explorer
from explorer.core.errors import UnsuitableData
from explorer.data import store
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema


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
