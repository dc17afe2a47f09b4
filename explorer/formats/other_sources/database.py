"""A table, a view or a query of a SQLite database. It is opened read-only, and a query can only read."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from explorer.core.errors import DataError
from explorer.formats import limits
from explorer.formats.other_sources.location import Location
from explorer.formats.other_sources.mixed_frames import read_columns
from explorer.formats.other_sources.table_choice import choose_table
from explorer.formats.table import Request, Table

SQLITE_MAGIC = b"SQLite format 3\0"

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_BLOCK_CELLS = 50_000
_STEPS_PER_CHECK = 100_000


def read_database(file: Location, request: Request) -> Table:
    if not isinstance(file, Path):
        raise DataError("A database cannot be read inside a zip archive: unpack it")
    request.receipt.guesses["query"] = ""
    try:
        with closing(_connected(file, request)) as connection:
            query = request.receipt.options.query.strip() or _query_of_table(connection, request)
            names, columns = _fetched(connection.execute(query), request)
    except sqlite3.Error as error:
        request.progress.check()  # stopping shows as an error too
        if "authoriz" in str(error):
            raise DataError("A query may only read the database: begin it with SELECT") from None
        subject = "The query" if request.receipt.options.query else "The database"
        raise DataError(f"{subject} cannot be read: {str(error).rstrip('.')}") from None
    for name, column in zip(names, columns, strict=True):
        if bytes in set(map(type, column)):
            column[:] = [None if isinstance(value, bytes) else value for value in column]
            request.receipt.add("binary values, such as pictures, read as missing", column=name, warning=True)
    return read_columns(names, columns, request)


def _connected(file: Path, request: Request) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)
    connection.text_factory = lambda text: text.decode(errors="replace")
    connection.execute("PRAGMA trusted_schema = OFF")  # so the file's views can call only harmless functions
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.MAX_ROW_BYTES)
    # Even on a read-only file, ATTACH and VACUUM INTO could write other files.
    connection.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
    )
    connection.set_progress_handler(lambda: request.progress.cancelled, _STEPS_PER_CHECK)
    return connection


def _query_of_table(connection: sqlite3.Connection, request: Request) -> str:
    # Only a table that is stored has a root page. Counting the rows of a view could take long.
    is_stored = dict(
        connection.execute(
            "SELECT name, rootpage > 0 FROM sqlite_master "
            "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        )
    )
    if not is_stored:
        raise DataError("The database has no table")

    def row_count(name: str) -> int:
        return (
            connection.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0]
            if is_stored[name]
            else 0
        )

    return f"SELECT * FROM {_quoted(choose_table(list(is_stored), row_count, request.receipt))}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _fetched(cursor: sqlite3.Cursor, request: Request) -> tuple[list[str], list[list[Any]]]:
    """The names of the query's columns, and their values."""
    if cursor.description is None:
        raise DataError("The query gives no columns: begin it with SELECT")
    names = [description[0] for description in cursor.description]
    columns: list[list[Any]] = [[] for _ in names]
    while rows := cursor.fetchmany(max(_BLOCK_CELLS // len(names), 200)):
        request.progress.check()
        for column, values in zip(columns, zip(*rows, strict=True), strict=True):
            column += values
        limits.check_shape(len(columns[0]), len(names), limits.MAX_SHEET_CELLS)
        if request.start_only:
            break
    return names, columns
