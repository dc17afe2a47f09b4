"""Reading any data file. The format is found from the content, not from the name."""

import io
import itertools
import lzma
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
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
from explorer.formats.other_sources.archives import chosen_member, plain_archive
from explorer.formats.other_sources.c45 import data_beside, names_beside, read_c45
from explorer.formats.other_sources.database import SQLITE_MAGIC, read_database
from explorer.formats.other_sources.json_records import read_json, starts_like_json
from explorer.formats.other_sources.libsvm import read_libsvm, starts_like_libsvm
from explorer.formats.other_sources.location import Location, opened
from explorer.formats.other_sources.statistics_packages import find_package, read_package
from explorer.formats.other_sources.text_folder import read_text_folder
from explorer.formats.receipt import Note, Receipt
from explorer.formats.table import Cells, Request, Table
from explorer.formats.workbooks.sheets import WORKBOOK_MAGICS, ZIP_MAGIC, read_workbook

PASTED = "pasted"

_DEFAULTS = ImportOptions()
_START_BYTES = 256
_OTHER_FORMATS = {
    b"%PDF-": "a PDF document",
    b"<?xml": "XML",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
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
    """The value that was used for each option that applies to this kind of file.

    If the file holds several tables, "tables" has their names.
    """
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
    stream = io.BytesIO(text.encode(errors="replace"))
    return _reading(_read_as_text(stream, None, request, encoding="utf-8"), request, PASTED)


def _read_file(path: Path, request: Request) -> Reading:
    try:
        file = path.expanduser()
        name = file.resolve().name if file.is_dir() else _without_gz(file).stem
        return _reading(_read_location(file, request), request, name)
    except DataError as error:
        error.path = path
        raise
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise DataError(f"The file cannot be read: {cause}", path=path) from None
    except MemoryError:
        raise DataError("There is not enough memory for this file. Open a part of it", path=path) from None


def _read_location(file: Location, request: Request) -> Table:
    """Read a file or a folder, which may lie in a zip archive."""
    if file.is_dir():
        return read_text_folder(file, request)
    if file.suffix == ".names":
        file = data_beside(file)
    with opened(file, request.progress) as stream:
        start = stream.read(_START_BYTES)
        stream.seek(0)
        if start.startswith(PARQUET_MAGIC):
            return read_parquet(stream, request)
        if start.startswith(SQLITE_MAGIC):
            return read_database(file, request)
        if package := find_package(start):
            return read_package(stream, package, file, request)
        if start.startswith(ZIP_MAGIC) and (archive := plain_archive(stream, file)):
            return _read_location(chosen_member(archive, request.receipt), request)
        if start.startswith(WORKBOOK_MAGICS):
            return read_workbook(stream, request)
        return _read_as_text(stream, file, request)


def _read_as_text(stream: BinaryIO, file: Location | None, request: Request, encoding: str = "") -> Table:
    """Read JSON, ARFF, libsvm, C4.5 or delimited text. Pasted text has no `file`."""
    fetching, parsing = request.progress.split([1, 6])
    request = Request(request.receipt, parsing, request.like, request.start_only)
    # A user who gives a separator wants the text read as a plain table.
    may_be_other = not request.receipt.options.given("separator")
    chunks = read_chunks(stream, fetching, request.start_only)
    if may_be_other and chunks and starts_like_json(chunks[0]):  # it cannot be read in part
        return read_json(b"".join(read_chunks(stream, fetching) if request.start_only else chunks), request)
    blocks = text_blocks(chunks, request.receipt, fetching, encoding, request.start_only)
    first = next(blocks, b"")
    if not first:
        raise DataError("There is no table to read: it is empty")
    if (file and _without_gz(file).suffix.lower() == ".arff") or starts_like_arff(first):
        table = read_arff(itertools.chain([first], blocks), request)
        retype(table, request)
        return table
    if may_be_other and starts_like_libsvm(first):
        return read_libsvm([first, *blocks], request)
    if may_be_other and file and (names := names_beside(file)):
        return read_c45(b"".join([first, *blocks]).decode(), names, request)
    for start, format_name in _OTHER_FORMATS.items():
        if first[:100].lstrip().lower().startswith(start.lower()):
            raise DataError(f"This is {format_name}, not a table. Export its data as CSV or as a workbook")
    return read_delimited([first, *blocks], request)


def _without_gz(file: Location) -> PurePath:
    return PurePath(file.stem if file.suffix.lower() == ".gz" else file.name)


def _reading(table: Table, request: Request, name: str) -> Reading:
    data = build_dataset(table, request, name)
    request.progress.report(1)
    receipt = request.receipt
    return Reading(data, receipt.notes(), receipt.options, table.cells)
