"""The largest data that Fantail reads. Anything larger is refused before the memory is taken."""

from explorer.core.errors import DataError

MOST_ROWS = 50_000_000
MOST_COLUMNS = 200_000
MOST_CELLS = 250_000_000
MOST_BYTES = 5 * 10**9
"""Of text, after any compression is undone."""
LONGEST_ROW = 32 * 10**6
"""In bytes."""
MOST_SHEET_CELLS = 50_000_000
"""Lower, because a sheet is unpacked whole, at several times the size of the table."""


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > most_cells:
        raise DataError(
            f"The table is too large: {rows:,} rows × {columns:,} columns, where the limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {most_cells:,} values. Open a part of it"
        )


def check_row(length: int, line: int) -> None:
    if length > LONGEST_ROW:
        raise DataError(f"The line is over {LONGEST_ROW:,} bytes long, which is the limit", line=line)


def check_size(size: float) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"The file is too large: it holds about {size / 1e9:,.1f} GB, and the limit is "
            f"{MOST_BYTES / 1e9:.0f} GB. Open a part of it"
        )
