"""The largest data that Fantail reads. Anything larger is refused before the memory is taken."""

from explorer.core.errors import DataError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 250_000_000
MAX_STORED_VALUES = 100_000_000
"""In a sparse table, the values that are not 0. It may have any number of cells."""
MAX_BYTES = 5 * 10**9
"""Of text, after any compression is undone."""
MAX_ROW_BYTES = 32 * 10**6
MAX_SHEET_CELLS = 50_000_000
"""Lower, because a sheet is unpacked whole, at several times the size of the table."""


def check_shape(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > max_cells:
        raise DataError(
            f"The table is too large: {rows:,} rows × {columns:,} columns, where the limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {max_cells:,} values. Open a part of it"
        )


def check_sparse_shape(rows: int, columns: int, stored_values: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or stored_values > MAX_STORED_VALUES:
        raise DataError(
            f"The table is too large: {rows:,} rows × {columns:,} columns with {stored_values:,} values, "
            f"where the limits for a sparse table are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
            f"{MAX_STORED_VALUES:,} values. Open a part of it"
        )


def check_row(length: int, line: int) -> None:
    """`length` is in bytes."""
    if length > MAX_ROW_BYTES:
        raise DataError(f"The line is over {MAX_ROW_BYTES:,} bytes long, which is the limit", line=line)


def check_size(size: float) -> None:
    """`size` is in bytes."""
    if size > MAX_BYTES:
        raise DataError(
            f"The file is too large: it holds about {size / 1e9:,.1f} GB, and the limit is "
            f"{MAX_BYTES / 1e9:.0f} GB. Open a part of it"
        )
