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


def _mixed(rows: int) -> Table:
    """An ID and a timestamp for each row, four columns of labels, four of numbers, and a class."""
    base, chance = tables.mostly_nominal(rows).data, np.random.default_rng(0)
    ids = Attribute("id", "string", tuple(f"u{977 * number:08x}" for number in chance.permutation(rows)))
    timestamps = 1000 * (1_600_000_000 + chance.choice(10**8, rows, replace=False))
    schema = Schema.with_last_as_class((ids, Attribute("at", "date"), *base.attributes[-9:]))
    values = np.vstack([np.arange(rows), timestamps, base.values[-9:]])
    return Table(Dataset.build(schema, values, name="mixed"))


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


case("Load CSV, 1M × 20", weka=8)(partial(_load, tables.numeric, 1_000_000, ".csv"))
case("Load ARFF, 1M × 20", weka=3)(partial(_load, tables.numeric, 1_000_000, ".arff"))
case("Load CSV with labels, dates and IDs, 200k", milliseconds=1000)(partial(_load, _mixed, 200_000, ".csv"))


@case("Load .xlsx, 20k × 20", milliseconds=1000)
def _load_workbook(bench: Bench) -> None:
    import pandas as pd

    table = tables.numeric(bench.scaled(20_000))
    path = table.file(".csv").with_suffix(".xlsx")
    if not path.exists():
        table.data.to_pandas().to_excel(path, index=False)
    data = bench.ours(lambda: explorer.load(path))
    bench.agree("numbers written", np.array_equal(data.values[:-1], table.data.values[:-1]), True)
    bench.peer("pandas", lambda: pd.read_excel(path, engine="calamine"))


@case("Save CSV, 100k × 20", milliseconds=1000)
def _save(bench: Bench) -> None:
    table = tables.numeric(bench.scaled(100_000))
    path, frame = table.file(".csv").with_stem("saved"), table.data.to_pandas()
    bench.ours(lambda: explorer.save(table.data, path))
    bench.peer("pandas", lambda: frame.to_csv(path, index=False))


@case("Load JSON Lines, 50k × 20")
def _load_json_lines(bench: Bench) -> None:
    import pandas as pd

    table = tables.numeric(bench.scaled(50_000))
    path = table.file(".csv").with_suffix(".jsonl")
    if not path.exists():
        table.data.to_pandas().to_json(path, orient="records", lines=True)
    data = bench.ours(lambda: explorer.load(path))
    bench.agree("numbers written", np.allclose(data.values[:-1], table.data.values[:-1]), True)
    bench.peer("pandas", lambda: pd.read_json(path, lines=True))


@case("Save .xlsx, 20k × 20")
def _save_workbook(bench: Bench) -> None:
    table = tables.numeric(bench.scaled(20_000))
    path, frame = table.file(".csv").with_name("saved.xlsx"), table.data.to_pandas()
    bench.ours(lambda: explorer.save(table.data, path))
    bench.peer("pandas", lambda: frame.to_excel(path, index=False))
