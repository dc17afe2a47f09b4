"""Finding the table, or the folder of texts, in a zip archive. Nothing is unpacked to disk."""

import re
import zipfile
from pathlib import PurePosixPath
from typing import BinaryIO

from explorer.core.errors import DataError
from explorer.formats.other_sources.location import Location, is_hidden
from explorer.formats.other_sources.table_choice import choose_table
from explorer.formats.receipt import Receipt

_TABLE_ENDINGS = (
    *(".arff", ".csv", ".tsv", ".tab", ".data", ".test", ".dat", ".gz", ".parquet", ".libsvm", ".svm"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".sqlite", ".sqlite3", ".db"),
    *(".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
)
"""A name that ends otherwise, as in .txt, is taken for a table only if there is none of these."""

_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml", "xl/workbook.xml", "xl/workbook.bin"}
_DESCRIPTION = re.compile(
    r"(?i)read_?me.*|licen[cs]e.*|index|.*\.(names|md|pdf|html?|docx?|png|jpe?g|sas7bcat)"
)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_MIN_TEXTS = 4


def plain_archive(stream: BinaryIO, file: Location) -> zipfile.ZipFile | None:
    """None if it is a workbook, which is a zip archive too."""
    if not zipfile.is_zipfile(stream) and file.suffix.lower() != ".zip":
        return None  # probably a damaged workbook
    try:
        archive = zipfile.ZipFile(stream)
    except (NotImplementedError, UnicodeError) as error:
        raise DataError(f"This zip archive cannot be read ({error}): unpack it") from None
    if not _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
        return None
    if isinstance(file, zipfile.Path):
        raise DataError("This zip archive holds another one: unpack it")
    return archive


def chosen_member(archive: zipfile.ZipFile, receipt: Receipt) -> zipfile.Path:
    """The file or the folder to read."""
    if "fantail.json" in archive.namelist():
        raise DataError("This is a saved model or workspace, not a table")
    if any(member.flag_bits & 1 or member.compress_type not in _METHODS for member in archive.infolist()):
        raise DataError("This zip archive has a password, or is packed in an unusual way: unpack it")
    paths = {m.filename: PurePosixPath(m.filename) for m in archive.infolist() if not m.is_dir()}
    names = [
        name
        for name, path in paths.items()
        if not (any(map(is_hidden, path.parts)) or _DESCRIPTION.fullmatch(path.name))
    ]
    tables = [name for name in names if name.lower().endswith(_TABLE_ENDINGS)]
    if not names:
        raise DataError("This zip archive holds no table")
    folders = {paths[name].parent for name in names}
    roots = {folder.parent for folder in folders}
    if not (tables or receipt.options.table) and len(names) >= _MIN_TEXTS and len(folders) > len(roots) == 1:
        return zipfile.Path(archive).joinpath(*roots.pop().parts)
    offered = names if receipt.options.table not in ("", *tables) else tables or names
    return zipfile.Path(archive, choose_table(offered, lambda name: archive.getinfo(name).file_size, receipt))
