"""Reading and writing files."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.tables import Maker, Table
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema


def _log(rows: int) -> Table:
    """The standard table's last four columns, after an ID and a timestamp that differ in every row."""
    base, chance = tables.numeric(rows).data, np.random.default_rng(0)
    ids = Attribute("id", "string", tuple(f"u{977 * number:08x}" for number in chance.permutation(rows)))
    moments = 1000 * (1_600_000_000 + chance.choice(10**8, rows, replace=False))
    schema = Schema.with_last_as_class((ids, Attribute("at", "date"), *base.attributes[-4:]))
    return Table(Dataset.build(schema, np.vstack([np.arange(rows), moments, base.values[-4:]]), name="log"))


def _read_with_pandas(path: Path, data: Dataset) -> Any:
    """It is told where an ARFF file's rows start and which columns are dates, and leaves labels as text."""
    import pandas as pd

    names = [attribute.name for attribute in data.attributes]
    dates = [attribute.name for attribute in data.attributes if attribute.kind == "date"]
    if path.suffix == ".csv":
        return pd.read_csv(path, parse_dates=dates)
    return pd.read_csv(path, parse_dates=dates, names=names, skiprows=len(names) + 4, na_values="?")


def _load(make: Maker, rows: int, suffix: str, bench: Bench) -> None:
    table = make(bench.scaled(rows))
    path = table.file(suffix)
    data = bench.ours(lambda: explorer.load(path))
    numeric = [place for place, attribute in enumerate(table.data.attributes) if attribute.is_numeric]
    is_same = np.array_equal(data.values[numeric], table.data.values[numeric], equal_nan=True)
    bench.agree("numbers written", is_same, True)
    if bench.result.peak_bytes:
        bench.note(f"peak {bench.result.peak_bytes / data.values.nbytes:.1f}× the table")
    if (frame := bench.peer("pandas", lambda: _read_with_pandas(path, table.data))) is not None:
        bench.agree("shape as pandas", data.values.T.shape, frame.shape)
    if theirs := bench.weka("load", path):
        bench.agree("rows", len(data), theirs["rows"])


def _save(suffix: str, bench: Bench) -> None:
    table = tables.numeric(bench.scaled(100_000))
    path = table.file(suffix).with_stem("saved")
    bench.ours(lambda: explorer.save(table.data, path))
    if suffix == ".csv":
        frame = table.data.to_pandas()
        bench.peer("pandas", lambda: frame.to_csv(path, index=False))


for _name, _suffix, _lead in (("ARFF", ".arff", 3), ("CSV", ".csv", 8)):
    for _shape, _make, _rows in (
        ("1M × 20", tables.numeric, 1_000_000),
        ("mostly nominal, 100k", tables.mostly_nominal, 100_000),
        ("20 % missing, 100k", tables.with_missing, 100_000),
        ("200 × 5,000", tables.wide, 200),
        ("IDs and timestamps, 200k", _log, 200_000),
    ):
        case(f"Load {_name}, {_shape}", weka=_lead, fastest=2)(partial(_load, _make, _rows, _suffix))
    case(f"Save {_name}, 100k × 20", milliseconds=1000)(partial(_save, _suffix))
