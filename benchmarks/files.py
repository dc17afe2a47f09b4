"""Reading and writing files."""

from functools import partial

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.tables import Maker


def _load(make: Maker, rows: int, suffix: str, bench: Bench) -> None:
    table = make(bench.scaled(rows))
    path = table.file(suffix)
    data = bench.ours(lambda: explorer.load(path))
    numeric = [place for place, attribute in enumerate(table.data.attributes) if attribute.is_numeric]
    is_same = np.array_equal(data.values[numeric], table.data.values[numeric], equal_nan=True)
    bench.agree("numbers written", is_same, True)
    if bench.result.peak_bytes:
        bench.note(f"peak {bench.result.peak_bytes / data.values.nbytes:.1f}× the table")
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
    ):
        case(f"Load {_name}, {_shape}", weka=_lead)(partial(_load, _make, _rows, _suffix))
    case(f"Save {_name}, 100k × 20", milliseconds=1000)(partial(_save, _suffix))
