"""Reading any data file. The format is found from the content, not from the name."""

import io
import itertools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.formats.arff.reader import read_arff, starts_like_arff
from explorer.formats.delimited.reader import read_delimited
from explorer.formats.encoding import read_chunks, text_blocks
from explorer.formats.frames import PARQUET_MAGIC, read_parquet
from explorer.formats.inference.adjustments import build_dataset, retype
from explorer.formats.inference.training_format import with_training_missing
from explorer.formats.options import ImportOptions
from explorer.formats.receipt import Note, Receipt
from explorer.formats.table import Cells, Request, Table
from explorer.formats.workbooks.sheets import WORKBOOK_MAGICS, read_workbook

PASTED = "pasted"

_DEFAULTS = ImportOptions()
_OTHER_FORMATS = {
    b"%PDF-": "a PDF document",
    b"<?xml": "XML",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
    b'{"': "JSON",
    b"[{": "JSON",
    b"{\n": "JSON",
    b"[\n": "JSON",
}


@dataclass(frozen=True)
class Reading:
    """The data of a file, and the notes on how it was read."""

    data: Dataset
    receipt: tuple[Note, ...]
    options: ImportOptions
    """As they were given: reading the file again with them gives the same data."""
    cells: Cells | None = None
    """The file's own text, kept only when it is read `like` some training data, to be scored."""


@dataclass(frozen=True)
class Preview:
    """The start of a file, or why it cannot be read, and in either case what was found out about it."""

    outcome: Reading | DataError
    guesses: Mapping[str, Any]
    """The value that was used for each option that applies to this kind of file."""
    sheets: tuple[str, ...]


def load(path: Path | str, **options: Any) -> Dataset:
    """A file's data, with its last attribute as the class. `options` are those of ImportOptions."""
    return read(path, ImportOptions(**options)).data


def read(
    path: Path | str,
    options: ImportOptions = _DEFAULTS,
    progress: Progress | None = None,
    like: Schema | None = None,
) -> Reading:
    """Read a file. For a model, pass its schema as `like`: columns are then read as they were in training."""
    receipt = Receipt(with_training_missing(options, like), like)
    return _read_file(Path(path), Request(receipt, progress or Progress(), like))


def read_text(text: str, options: ImportOptions = _DEFAULTS, progress: Progress | None = None) -> Reading:
    """Cells pasted from a spreadsheet, or the text of any file."""
    return _read_pasted(text, Request(Receipt(options), progress or Progress()))


def preview(source: Path | str, options: ImportOptions, progress: Progress | None = None) -> Preview:
    """The first rows of a file, given its Path, or of pasted text."""
    receipt = Receipt(options)
    request = Request(receipt, progress or Progress(), start_only=True)
    outcome: Reading | DataError
    try:
        outcome = _read_file(source, request) if isinstance(source, Path) else _read_pasted(source, request)
    except DataError as error:
        outcome = error
    return Preview(outcome, receipt.guesses, receipt.sheets)


def _read_pasted(text: str, request: Request) -> Reading:
    file = io.BytesIO(text.encode(errors="replace"))
    return _reading(_read_as_text(file, request, encoding="utf-8"), request, PASTED)


def _read_file(path: Path, request: Request) -> Reading:
    inner = Path(path.stem) if path.suffix.lower() == ".gz" else path
    try:
        with path.expanduser().open("rb") as opened:
            file: BinaryIO = opened if opened.seekable() else io.BytesIO(opened.read())
            magic = file.read(len(PARQUET_MAGIC))
            if magic == PARQUET_MAGIC:
                table = read_parquet(file, request)
            elif magic in WORKBOOK_MAGICS:
                table = read_workbook(file, request)
            else:
                table = _read_as_text(file, request, is_named_arff=inner.suffix.lower() == ".arff")
        return _reading(table, request, inner.stem)
    except DataError as error:
        error.path = path
        raise
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise DataError(f"The file cannot be read: {cause}", path=path) from None
    except MemoryError:
        raise DataError("There is not enough memory for this file. Open a part of it", path=path) from None


def _read_as_text(file: BinaryIO, request: Request, is_named_arff: bool = False, encoding: str = "") -> Table:
    """Read ARFF or delimited text."""
    fetching, parsing = request.progress.split([1, 6])
    chunks = read_chunks(file, fetching, request.start_only)
    blocks = text_blocks(chunks, request.receipt, fetching, encoding, request.start_only)
    first = next(blocks, b"")
    if not first:
        raise DataError("There is no table to read: it is empty")
    request = Request(request.receipt, parsing, request.like, request.start_only)
    if is_named_arff or starts_like_arff(first):
        table = read_arff(itertools.chain([first], blocks), request)
        retype(table, request)
        return table
    for start, format_name in _OTHER_FORMATS.items():
        if first[:100].lstrip().lower().startswith(start.lower()):
            raise DataError(f"This is {format_name}, not a table. Export its data as CSV or as a workbook")
    return read_delimited([first, *blocks], request)


def _reading(table: Table, request: Request, name: str) -> Reading:
    data = build_dataset(table, request, name)
    request.progress.report(1)
    receipt = request.receipt
    return Reading(data, receipt.notes(), receipt.options, table.cells)
