"""Writing ARFF, CSV and workbooks."""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.system.files import replacing
from explorer.core.system.outputs import check_data_output
from explorer.core.text.number_format import plain
from explorer.data.dataset import Dataset
from explorer.formats.arff.header import DEFAULT_DATE_FORMAT
from explorer.formats.arff.sparse_writer import sparse_text_rows
from explorer.formats.arff.tokens import quote
from explorer.formats.csv_injection import inert
from explorer.formats.delimited.writer import prepare_csv, quoted
from explorer.formats.rows_as_text import Spelling, date_unit, is_time_of_day, text_rows
from explorer.formats.table import Cells
from explorer.formats.workbooks.writer import write_xlsx

_DATE_FORMATS = {"D": "yyyy-MM-dd", "s": DEFAULT_DATE_FORMAT, "ms": DEFAULT_DATE_FORMAT + ".SSS"}
_NEEDS_QUOTES_OR_MARK = re.compile(r"""["\n\r=＝＋－＠@;\t]|(?:^|,)\s*[-+](?!\d+(?:\.\d+)?(?:,|$))""")


def save(data: Dataset, path: Path | str, progress: Progress | None = None) -> None:
    """Write .xlsx, or else .arff, .csv or .tsv, each perhaps with .gz. The file appears once it is whole."""
    name = Path(path).name.lower()
    writers: dict[str, Callable[..., None]] = {
        ".arff": write_arff,
        ".csv": write_csv,
        ".tsv": partial(write_csv, separator="\t"),
    }
    write = write_xlsx if name.endswith(".xlsx") else writers.get(Path(name.removesuffix(".gz")).suffix)
    if write is None:
        raise UserError(f"Cannot write {Path(path).name}: end its name with .arff, .csv, .tsv or .xlsx")
    check_data_output(path)
    with replacing(path) as file:
        compression: Any = (
            gzip.GzipFile("", "wb", 6, file, mtime=0) if name.endswith(".gz") else nullcontext(file)
        )
        with compression as stream:
            write(stream, data, progress)


def write_arff(stream: BinaryIO, data: Dataset, progress: Progress | None = None) -> None:
    labels = {
        j: [quote(label) for label in a.labels] for j, a in enumerate(data.attributes) if not a.is_numeric
    }
    lines = [f"@relation {quote(data.name or 'data')}", ""]
    for place, attribute in enumerate(data.attributes):
        kind: str = attribute.kind
        if attribute.is_nominal:
            kind = "{" + ",".join(labels[place]) + "}"
        elif is_time_of_day(data, place):
            kind = 'date "HH:mm:ss.SSS"' if date_unit(data, place) == "ms" else 'date "HH:mm:ss"'
        elif attribute.kind == "date":
            kind = f'date "{_DATE_FORMATS[date_unit(data, place)]}"'
        weight = "" if attribute.weight == 1 else f" {{{plain(attribute.weight)}}}"
        lines.append(f"@attribute {quote(attribute.name)} {kind}{weight}")
    _write_lines(stream, [*lines, "", "@data"])
    weights = iter(data.weights) if (data.weights != 1).any() else None
    as_text = sparse_text_rows if data.store.is_sparse else text_rows
    spelling = Spelling(labels, "?", "T", has_durations=False)
    for rows in with_progress(as_text(data, spelling), len(data), progress):
        if weights is not None:
            rows = [[*row, f"{{{plain(next(weights))}}}"] for row in rows]
        _write_lines(stream, list(map(",".join, rows)))


def write_csv(
    stream: BinaryIO, data: Dataset, progress: Progress | None = None, separator: str = ","
) -> None:
    names, data, spelling = prepare_csv(data)
    _write_lines(stream, [separator.join(names)])
    # A row of nothing but separators would be taken for a gap in the table, so it starts with a ?.
    blank = separator * (len(names) - 1)
    for rows in with_progress(text_rows(data, spelling), len(data), progress):
        _write_lines(stream, ["?" + line if line == blank else line for line in map(separator.join, rows)])


def write_rows(stream: BinaryIO, rows: Iterable[Sequence[str]]) -> None:
    """Write any table of text as CSV that a spreadsheet will not run."""
    _write_lines(stream, [_csv_line(row) for row in rows])


def _csv_line(row: Sequence[str]) -> str:
    line = ",".join(row)
    if line.count(",") < len(row) and not _NEEDS_QUOTES_OR_MARK.search(line):  # most rows, and far quicker
        return line
    return ",".join([quoted(inert(cell)) for cell in row])


def as_cells(data: Dataset) -> Cells:
    """The values as plain text, with nothing for a missing one."""
    labels = {place: a.labels for place, a in enumerate(data.attributes) if not a.is_numeric}
    names = [attribute.name for attribute in data.attributes]
    return Cells(names, partial(text_rows, data, Spelling(labels, "", " ")))


def with_progress(
    blocks: Iterable[list[list[str]]], rows: int, progress: Progress | None
) -> Iterator[list[list[str]]]:
    progress, done = progress or Progress(), 0
    for block in blocks:
        progress.report(done / max(rows, 1))
        yield block
        done += len(block)


def _write_lines(stream: BinaryIO, lines: list[str]) -> None:
    stream.write("\n".join([*lines, ""]).encode(errors="replace"))
