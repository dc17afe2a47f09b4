import dataclasses

import numpy as np
import pytest

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data import summary
from explorer.data.conform import conform
from explorer.data.schema import Schema
from explorer.data.sparse import SparseMatrix, sparse_rows
from explorer.workspace.session.contents import SavedData
from tests.sparse_support import awkward_table, stored_sparsely, treat_small_tables_as_large


def test_rows_are_read_alike_from_either_store():
    dense, rows, attributes = awkward_table(), [7, 3, 3, 200], [30, 2, 121]
    for data in (dense, stored_sparsely(dense)):
        found = sparse_rows(data.take(rows), attributes).toarray()
        np.testing.assert_array_equal(found, dense.values[attributes][:, rows].T)


def test_summaries_of_stored_values_equal_the_dense_ones(monkeypatch):
    def summaries(data):
        rows, everything = data.take(np.arange(280)[::-1]), range(122)
        found = summary.moments(rows, everything, Progress()), summary.counts(rows, Progress())
        return [*found[0], *found[1], *summary.extremes(rows, everything, Progress())]

    table = awkward_table()
    odd = np.zeros((3, 300))
    odd[0, :3], odd[1], odd[2, :2] = (np.inf, -np.inf, 2), np.nan, (1e300, -1e299)
    dense = table.with_columns(table.schema, dict(zip((40, 41, 42), odd, strict=True)))
    expected = summaries(dense)
    treat_small_tables_as_large(monkeypatch)
    np.testing.assert_allclose(summaries(stored_sparsely(dense)), expected, rtol=1e-9)


def test_new_data_in_another_order_and_coding_stays_sparse(monkeypatch):
    table = awkward_table()
    turned = dataclasses.replace(table.attributes[0], labels=("c", "b", "a"))
    schema = Schema((turned, *table.attributes[1:]), 121)
    new = table.with_columns(schema, {0: 2 - table.column(0)}).select(range(120, -1, -1))
    treat_small_tables_as_large(monkeypatch)
    found = conform(stored_sparsely(new), table.schema).data
    assert found.store.is_sparse
    np.testing.assert_array_equal(found.values[:-1], table.values[:-1])
    assert np.isnan(found.target).all()


def test_saved_data_stays_sparse_and_is_checked():
    data = stored_sparsely(awkward_table()).take(np.arange(100)[::-1])
    saved = SavedData.of(data)
    saved.values.validate()
    saved.validate()
    assert saved.dataset().store.is_sparse
    np.testing.assert_array_equal(saved.dataset().values, data.values)
    wrong_codes = dataclasses.replace(saved.values, values=saved.values.values * 9)
    with pytest.raises(DataError):
        dataclasses.replace(saved, values=wrong_codes).validate()


@pytest.mark.parametrize(
    ("starts", "places"),
    [([0, 2], [0, 3]), ([0, 2], [1, 1]), ([0, 1], [0, 1]), ([0, 2, 1, 2], [0, 1]), ([], [0, 1])],
)
def test_a_damaged_sparse_matrix_is_refused(starts, places):
    with pytest.raises(DataError):
        SparseMatrix(np.array(starts, np.int64), np.array(places, np.int32), np.ones(2), 3).validate()
