import numpy as np
import pytest
from scipy import sparse

from explorer.data.dataset import Dataset
from explorer.data.store import SparseStore
from tests.filters.support import prepared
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
    assert np.array_equal(found.values, expected.values, equal_nan=True)
