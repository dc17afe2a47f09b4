import numpy as np
import pytest
from scipy import sparse

from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.store import SparseStore
from explorer.filters.selection.correlation import correlations
from explorer.filters.selection.information import information_scores
from tests.filters.support import prepared
from tests.sparse_support import awkward_table, stored_sparsely, treat_small_tables_as_large
from tests.support import sample

STEPS = ["Standardize", "ReplaceMissingValues", "NominalToBinary", "Discretize -F", "SupervisedDiscretize"]
STEPS += ["SelectAttributes -E CFS", "SelectAttributes -E Correlation", "AddCluster", "Retype -R 1"]


@pytest.mark.parametrize("spec", STEPS)
def test_a_step_reads_sparse_data_by_columns(spec, monkeypatch):
    data = sample("labor")
    stored = Dataset.build(data.schema, sparse.csr_array(data.values))
    monkeypatch.delattr(SparseStore, "dense")
    found, expected = prepared(stored, spec), prepared(data, spec)
    assert found.schema == expected.schema
    assert np.array_equal(found.block(range(len(found.attributes))), expected.values, equal_nan=True)


LARGE_STEPS = ["ReplaceMissingValues", "Normalize", "NominalToBinary", "Discretize", "Discretize -F -B 3"]
LARGE_STEPS += ["Retype -R 25", "AddID", "SetCells -row 3 -C x5 -to 7"]
LARGE_STEPS += ["SupervisedDiscretize", "Remove -R 2-9", "Resample", "SelectAttributes -E InfoGain"]


@pytest.mark.parametrize("spec", LARGE_STEPS)
def test_a_step_on_stored_values_alone_gives_the_dense_result(spec, monkeypatch):
    data = awkward_table()
    expected = prepared(data, spec)
    treat_small_tables_as_large(monkeypatch)
    found = prepared(stored_sparsely(data), spec)
    assert found.store.is_sparse
    assert found.schema == expected.schema
    np.testing.assert_allclose(found.values, expected.values, rtol=1e-12)


def test_attributes_get_the_same_scores_from_stored_values_alone(monkeypatch):
    def scores(data):
        rows = data.take(np.arange(250)[::-1])
        return [*information_scores(rows, Progress()), correlations(rows, 121, Progress())]

    data = awkward_table()
    expected = scores(data)
    treat_small_tables_as_large(monkeypatch)
    np.testing.assert_allclose(scores(stored_sparsely(data)), expected, atol=1e-7)


def test_the_indicators_of_many_labels_are_sparse_and_keep_missing_values(monkeypatch):
    codes = np.append(np.arange(199) % 40, np.nan)
    schema = Schema((Attribute("shop", "nominal", tuple(map(str, range(41)))), Attribute("y")), 1)
    data = Dataset.build(schema, [codes, np.arange(200)])
    expected = prepared(data, "NominalToBinary")
    treat_small_tables_as_large(monkeypatch)
    found = prepared(data, "NominalToBinary")
    assert found.store.is_sparse and not expected.store.is_sparse
    np.testing.assert_array_equal(found.values, expected.values)


def test_a_step_that_would_fill_in_a_huge_table_is_refused(monkeypatch):
    treat_small_tables_as_large(monkeypatch)
    monkeypatch.setattr("explorer.filters.base.MAX_CELLS", 20_000)
    with pytest.raises(UnsuitableData, match="leave 0 as 0"):
        prepared(stored_sparsely(awkward_table()), "Standardize")
