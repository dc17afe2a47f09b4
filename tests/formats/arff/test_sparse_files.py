"""Sparse files that are large enough to be kept sparse. The dense reader is the oracle."""

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError
from explorer.formats.arff import reader
from explorer.formats.arff.rows import RowDecoder
from tests.sparse_support import awkward_table, stored_sparsely, treat_small_tables_as_large

HEADER = "@relation r\n" + "".join(f"@attribute a{j} numeric\n" for j in range(40))
CLASS = "@attribute c {no,yes,'?','not sure'}\n@data\n"
ROWS = "{1 2.5,7 -1e-3,40 yes}\n{}\n% a comment\n\n{9 ?, 3 0,40 '?'}\n{0 0.1,40 ?}\n" * 20


@pytest.fixture
def both_ways(tmp_path, monkeypatch):
    def read(text, **options):
        (tmp_path / "rows.arff").write_text(text)
        dense = explorer.load(tmp_path / "rows.arff", **options)
        keep_small_files_sparse(monkeypatch)
        found = explorer.load(tmp_path / "rows.arff", **options)
        assert found.schema == dense.schema and not dense.store.is_sparse
        np.testing.assert_array_equal(found.values, dense.values)
        np.testing.assert_array_equal(found.weights, dense.weights)
        return found

    return read


def keep_small_files_sparse(monkeypatch):
    treat_small_tables_as_large(monkeypatch)
    monkeypatch.setattr(reader, "FEWEST_CELLS", 1000)


def test_regular_rows_take_the_fast_path(both_ways, monkeypatch, tmp_path):
    assert both_ways(HEADER + CLASS + ROWS).store.is_sparse
    monkeypatch.delattr(RowDecoder, "decode")
    assert explorer.load(tmp_path / "rows.arff").column(1)[:2].tolist() == [2.5, 0]


@pytest.mark.parametrize("row", ["{2 1},{0.5}", "{40 'not sure'}", "{ 2  1 }", "1," * 40 + "no"])
def test_other_rows_are_read_too(both_ways, row):
    assert both_ways(f"{HEADER}{CLASS}{ROWS}{row}\n").store.is_sparse


def test_strings_and_dates_are_read_and_written(both_ways, tmp_path):
    header = f"{HEADER}@attribute s string\n@attribute d date yyyy-MM-dd\n@data\n"
    data = both_ways(header + "{40 'a b',41 2020-01-02}\n{3 1}\n{40 ?,41 ?}\n" * 20)
    explorer.save(data, tmp_path / "again.arff")
    again = explorer.load(tmp_path / "again.arff")
    assert data.store.is_sparse and again.attributes == data.attributes
    np.testing.assert_array_equal(again.values, data.values)


@pytest.mark.parametrize(
    "options", [{"leave_out": ("a3",)}, {"missing": ("2.5",)}, {"missing": ("0",)}, {"nominal": ("a1",)}]
)
def test_import_options_apply(both_ways, options):
    assert both_ways(HEADER + CLASS + ROWS, **options).store.is_sparse == (options != {"missing": ("0",)})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{1 1,1 2}", "twice"),
        ("{41 1}", "no index"),
        ("{1 x}", "no number"),
        ("{40 1}", "not among"),
        ("{1 2 3,}", "pairs"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, monkeypatch, row, cause):
    keep_small_files_sparse(monkeypatch)
    (tmp_path / "rows.arff").write_text(f"{HEADER}{CLASS}{ROWS}{row}\n")
    with pytest.raises(DataError, match=cause) as raised:
        explorer.load(tmp_path / "rows.arff")
    assert raised.value.line == 164


def test_a_sparse_table_is_written_sparsely_and_reads_back(tmp_path):
    data = stored_sparsely(awkward_table()).take(np.arange(300)[::-1])
    explorer.save(data, tmp_path / "table.arff")
    assert (tmp_path / "table.arff").read_text().split("@data\n")[1].startswith("{")
    again = explorer.load(tmp_path / "table.arff")
    np.testing.assert_array_equal(again.values, data.values)
    np.testing.assert_array_equal(again.weights, data.weights)
