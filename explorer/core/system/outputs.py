"""Refusing to replace a file with one of another kind, which is nearly always a slip in typing its name."""

import csv
import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from explorer.core.errors import UserError
from explorer.core.system.files import check_writable, is_stream

_SAMPLE_BYTES = 100_000


def check_replaceable(path: Path | str, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Raises UserError if `path` cannot be written, or holds anything but `kind`, such as "a model"."""
    path = Path(path)
    check_writable(path)
    if not path.exists() or is_stream(path) or path.stat().st_size == 0:
        return
    if not is_of_kind(path):
        raise UserError(f"{path} is not {kind}, and would be lost: choose another name, or delete it first")


def check_data_output(path: Path | str) -> None:
    """For a name whose ending is that of a data format. Models, workspaces and workbooks are zip files."""
    if Path(path).suffix.lower() == ".xlsx":
        check_replaceable(path, "a workbook of one sheet", _has_one_sheet)
    else:
        check_replaceable(path, "a data file of this format", lambda file: not zipfile.is_zipfile(file))


def check_table_output(path: Path | str) -> None:
    """For a table that is written as a workbook if its name ends in .xlsx, and otherwise as CSV."""
    (check_data_output if Path(path).suffix.lower() == ".xlsx" else check_csv_output)(path)


def check_csv_output(path: Path | str) -> None:
    """For a table that is written as CSV whatever its name."""
    if Path(path).suffix.lower() == ".csv":
        check_data_output(path)
    else:
        check_replaceable(path, "a CSV file", _starts_like_csv)


def _has_one_sheet(path: Path) -> bool:
    """Only one sheet is written, so any others would go."""
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(name.startswith("xl/worksheets/sheet") for name in archive.namelist()) == 1
    except (OSError, zipfile.BadZipFile):
        return False


def _starts_like_csv(path: Path) -> bool:
    """Whether its first rows are text, and all have the same number of cells, which is at least two."""
    try:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
        widths = [len(row) for row in csv.reader(io.StringIO(sample.decode(errors="replace"), newline=""))]
    except (OSError, csv.Error):
        return False
    if len(sample) == _SAMPLE_BYTES and len(widths) > 1:
        widths.pop()  # the sample ends inside this row
    return b"\0" not in sample and min(widths) == max(widths) > 1
