"""A folder of text files, with one subfolder for each class. Each file is a row."""

import numpy as np

from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.data.schema import Attribute
from explorer.formats import limits
from explorer.formats.inference.adjustments import retype
from explorer.formats.other_sources.location import Location, size_of, text_of, visible
from explorer.formats.receipt import listed
from explorer.formats.table import Cells, Request, Table

_ClassFiles = list[tuple[Location, str]]
"""Each file with its class, which is empty if it is not known."""


def read_text_folder(folder: Location, request: Request) -> Table:
    files, left_out = _class_files(folder, request)
    limits.check_size(sum(size_of(file) for file, _ in files))
    rows = []
    for done, (file, label) in enumerate(files[:200] if request.start_only else files):
        request.progress.report(done / len(files))
        name = f"{label}/{file.name}".lstrip("/")
        try:
            rows.append([name, text_of(file, request).strip(), label])
        except (DataError, OSError):
            left_out.append(name)
    if not rows:
        raise DataError("None of the files in this folder is text")
    if left_out:
        text = f"Left out {counted(len(left_out), 'item')}, being no text file in the folder of a class"
        request.receipt.add(text, example=listed(left_out), warning=True)
    _, texts, labels = zip(*rows, strict=True)
    (texts, text_codes), (labels, class_codes) = _coded(texts), _coded(labels)
    attributes = [Attribute("text", "string", texts), Attribute("class", "nominal", labels)]
    table = Table(attributes, np.array([text_codes, class_codes]), class_name="class")
    if request.like:  # the saved predictions then say which file each one is for
        table.cells = Cells(["file", "text", "class"], lambda: iter([rows]))
    retype(table, request)
    return table


def _class_files(folder: Location, request: Request) -> tuple[_ClassFiles, list[str]]:
    """The files to read, and the names of what is left out. Files to be scored need no class."""
    files: _ClassFiles = []
    loose, nested = [], []
    for entry in visible(folder):
        request.progress.check()
        if not entry.is_dir():
            loose.append(entry)
            continue
        for inner in visible(entry):
            if inner.is_file():
                files.append((inner, entry.name))
            else:
                nested.append(f"{entry.name}/{inner.name}")
    if request.like and not files:
        files, loose = [(file, "") for file in loose if file.is_file()], []
    if len({label for _, label in files}) < (1 if request.like else 2):
        raise DataError(
            "A folder is read as texts, and needs a subfolder of text files for each of two or more classes. "
            "Choose such a folder, or one file"
        )
    return files, [entry.name for entry in loose] + nested


def _coded(texts: tuple[str, ...]) -> tuple[tuple[str, ...], list[float]]:
    """The distinct texts, and the code of each row. An empty text is missing."""
    codes = {text: float(code) for code, text in enumerate(dict.fromkeys(filter(None, texts)))}
    return tuple(codes), [codes.get(text, np.nan) for text in texts]
