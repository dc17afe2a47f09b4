"""Writing one sheet as an .xlsx workbook. Text stays text, whatever a spreadsheet would make of it."""

import datetime
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from explorer.core.arrays import Floats
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.formats.inference.cells import WEIGHT_COLUMN
from explorer.formats.receipt import cited

Cell = str | float | datetime.datetime | None
"""None is an empty cell."""

MAX_ROWS = 1_048_575
"""A sheet has one more, for the headings."""
MAX_COLUMNS = 16_384
MAX_LETTERS = 32_767
_BLOCK_CELLS = 50_000
_EPOCH = datetime.datetime(1970, 1, 1)
_MILLISECOND = datetime.timedelta(milliseconds=1)
_FIRST_DATE = (datetime.datetime(1900, 3, 1) - _EPOCH) / _MILLISECOND
"""Spreadsheets disagree about earlier days, so those are written as text."""
_LAST_DATE = (datetime.datetime.max - _EPOCH) // _MILLISECOND
_DATE_WIDTH = 19
"""In letters. A date that is wider than its column shows as ####."""


class _ExactNumber(float):
    """XlsxWriter prints 16 digits, but some floats need 17 to read back the same."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_xlsx(stream: BinaryIO, data: Dataset, progress: Progress | None = None) -> None:
    has_weights = bool((data.weights != 1).any())
    names = [WEIGHT_COLUMN] * has_weights + [attribute.name for attribute in data.attributes]

    def rows() -> Iterator[Sequence[Cell]]:
        for block in blocks(len(data), max(_BLOCK_CELLS // len(names), 100)):
            part = data.take(block)
            columns = [cells_of(attribute, part.column(j)) for j, attribute in enumerate(part.attributes)]
            yield from zip(*[part.weights.tolist()] * has_weights, *columns, strict=True)

    write_sheet(stream, names, rows(), len(data), progress or Progress())


def cells_of(attribute: Attribute, values: Floats) -> list[Cell]:
    """The cells for some values of one attribute."""
    return [_cell(attribute, value) for value in values.tolist()]


def _cell(attribute: Attribute, value: float) -> Cell:
    if math.isnan(value):
        return None
    if attribute.kind == "numeric" and math.isfinite(value):
        return value
    if attribute.kind == "date" and not attribute.is_time and _FIRST_DATE <= value <= _LAST_DATE:
        return _EPOCH + round(value) * _MILLISECOND
    return attribute.text(value)


def write_sheet(
    stream: BinaryIO, names: Sequence[str], rows: Iterable[Sequence[Cell]], count: int, progress: Progress
) -> None:
    """`count` is the number of rows."""
    import xlsxwriter

    if count > MAX_ROWS or len(names) > MAX_COLUMNS:
        raise UserError(
            f"A sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns, but there are "
            f"{count:,} and {len(names):,}: save them as CSV"
        )
    # The rows wait in a temporary file, which must go even if the work is stopped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workbook = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = _Sheet(workbook)
        try:
            sheet.write_row(0, names)
            for number, row in enumerate(rows, 1):
                progress.report(0.9 * number / count)
                sheet.write_row(number, row)
        except BaseException:
            sheet.discard()
            raise
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


class _Sheet:
    """Writes each cell by its type. XlsxWriter's own `write` would make formulas and links of some texts."""

    def __init__(self, workbook: Any) -> None:
        self._sheet = workbook.add_worksheet("Data")
        self._sheet.freeze_panes(1, 0)
        # Text in this format stays text even after the cell is edited.
        self._text = workbook.add_format({"num_format": "@"})
        self._day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._timestamp = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._date_columns: set[int] = set()

    def write_row(self, row: int, cells: Sequence[Cell]) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                self._write_text(row, column, cell)
            elif isinstance(cell, datetime.datetime):
                self._write_date(row, column, cell)
            elif cell is not None:
                self._sheet.write_number(row, column, _ExactNumber(cell))

    def discard(self) -> None:
        """Close the temporary file of rows, since Windows cannot delete an open file."""
        self._sheet.row_data_fh.close()

    def _write_text(self, row: int, column: int, text: str) -> None:
        if len(text) > MAX_LETTERS:
            raise UserError(
                f"A cell holds at most {MAX_LETTERS:,} letters, but {cited(text)} has {len(text):,}: "
                "save the data as CSV or ARFF"
            )
        self._sheet.write_string(row, column, text.encode(errors="replace").decode(), self._text)

    def _write_date(self, row: int, column: int, date: datetime.datetime) -> None:
        if column not in self._date_columns:
            self._date_columns.add(column)
            self._sheet.set_column(column, column, _DATE_WIDTH)
        is_whole_day = date.time() == datetime.time()
        self._sheet.write_datetime(row, column, date, self._day if is_whole_day else self._timestamp)
