"""JSON and JSON Lines. Each record is a row, and a field inside another is named `outer.inner`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.formats import limits
from explorer.formats.other_sources.mixed_frames import read_columns
from explorer.formats.other_sources.table_choice import choose_table
from explorer.formats.table import Request, Table

Record = dict[str, Any]

_START = re.compile(rb'\s*(\{\s*"|\[\s*\{|\[\s*\n)')
_NOT_SPACE = re.compile(r"\S")
_RECORDS_PER_CHECK = 1000


def starts_like_json(start: bytes) -> bool:
    return bool(_START.match(start[:1000].decode(json.detect_encoding(start), "replace").encode()))


def read_json(content: bytes, request: Request) -> Table:
    parsing, flattening = request.progress.split([1, 2])
    encoding = request.receipt.options.encoding or json.detect_encoding(content)
    try:
        documents = list(_documents(content.decode(encoding), parsing))
        columns = _columns(documents, request, flattening)
    except json.JSONDecodeError as error:
        cause = (
            f"This JSON is damaged or cut short: {error.msg.removesuffix(' at')} at letter {error.colno:,}"
        )
        raise DataError(cause, line=error.lineno) from None
    except UnicodeError:
        request.receipt.guesses["encoding"] = ""
        raise DataError(f"This JSON is not {encoding} text. Choose its encoding (--encoding)") from None
    except RecursionError:
        raise DataError("This JSON is nested too deeply to be a table") from None
    cells = [[_cell(value) for value in column] for column in columns.values()]
    return read_columns([_cell(name) for name in columns], cells, request)


def _documents(text: str, progress: Progress) -> Iterator[Any]:
    """JSON has one document, and JSON Lines has one on each line."""

    def checked(record: Record) -> Record:  # this also lets the window's thread run
        progress.check()
        return record

    def whole_number(digits: str) -> int | str:
        return int(digits) if len(digits) < 19 else digits  # a longer one is an ID

    decoder, position = json.JSONDecoder(object_hook=checked, parse_int=whole_number), 0
    while found := _NOT_SPACE.search(text, position):
        document, position = decoder.raw_decode(text, found.start())
        yield document


def _columns(documents: list[Any], request: Request, progress: Progress) -> dict[str, list[Any]]:
    if len(documents) > 1:
        records = documents
    elif not isinstance(records := documents[0], list):
        if columns := _listed_columns(records):
            return columns
        records = _inner_records(records, request)
    if not _are_records(records):
        raise DataError('This JSON holds no table: it needs a list of records, such as [{"size": 3}, …]')
    return _record_columns(records, progress)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value) and any(value)


def _listed_columns(document: Record) -> dict[str, list[Any]]:
    """The columns, if the document maps names to their values, as R and pandas write. Otherwise empty."""
    values = list(document.values())
    if len(values) < 2 or any(map(_are_records, values)):
        return {}
    if all(isinstance(value, dict) and all(map(str.isdecimal, value)) for value in values):
        rows = list(dict.fromkeys(row for value in values for row in value))
        limits.check_shape(len(rows), len(values))
        return {name: [column.get(row) for row in rows] for name, column in document.items()}
    are_columns = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    return document if are_columns and not {"columns", "data"}.issubset(document) else {}


def _inner_records(document: Record, request: Request) -> list[Record]:
    """A list of records inside the document, as web services give it. Or else it is one record itself."""
    fields = dict(_fields(document))
    if "header.attributes" in fields:
        raise DataError("This is Weka's own kind of JSON. Save the data from Weka as ARFF")
    if lists := {name: value for name, value in fields.items() if _are_records(value)}:
        return lists[choose_table(list(lists), lambda name: len(lists[name]), request.receipt)]
    return [] if any(isinstance(value, list | dict) for value in document.values()) else [document]


def _fields(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _record_columns(records: list[Record], progress: Progress) -> dict[str, list[Any]]:
    """A column for each field that any record has."""
    columns: dict[str, list[Any]] = {}
    for row, record in enumerate(records):
        if row % _RECORDS_PER_CHECK == 0:
            progress.report(row / len(records))
        for name, value in _fields(record):
            if name not in columns:
                limits.check_shape(len(records), len(columns) + 1)
                columns[name] = [None] * len(records)
            columns[name][row] = value
    # Where an inner record is null, its fields are missing. It needs no column of its own.
    outer = {name.rpartition(".")[0] for name in columns if "." in name}
    return {n: c for n, c in columns.items() if n not in outer or any(value is not None for value in c)}


def _cell(value: Any) -> Any:
    """A list becomes one text, with commas between its items, which Apriori takes for a basket."""
    if value is None or type(value) in (int, float):
        return value
    if not isinstance(value, str):
        items = value if isinstance(value, list) else [value]
        value = ", ".join(i if isinstance(i, str) else json.dumps(i, ensure_ascii=False) for i in items)
    # JSON can spell half of an emoji, which no file or label can hold.
    return value if value.isascii() else value.encode(errors="replace").decode()
