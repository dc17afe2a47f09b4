"""C4.5's pair of files: NAME.names declares the attributes, and NAME.data or NAME.test has the rows."""

import dataclasses
import re
from typing import Any, NamedTuple

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.formats import limits
from explorer.formats.fixable import FixableError
from explorer.formats.inference.cells import BLANKS
from explorer.formats.options import ImportOptions
from explorer.formats.other_sources.location import Location, first_beside, text_of
from explorer.formats.other_sources.mixed_frames import read_mixed_frame
from explorer.formats.receipt import Fix, Receipt, cited, listed
from explorer.formats.table import Request, Table

_COMMENT = re.compile(r"(?<!\\)\|.*")
_END_OF_ENTRY = re.compile(r"(?<!\\)\.(?=\s|$)|\n(?=[^\n:,]*(?<!\\):)")
"""A full stop. Many files leave it out before the next attribute."""
_COLON = re.compile(r"(?<!\\):")
_COMMA = re.compile(r"(?<!\\),")
_ESCAPED = re.compile(r"\\(.)")
_UNLISTED = re.compile(r"continuous|ignore|label|date|time|timestamp|discrete\s+\d+")
"""What may stand in place of a list of labels."""
_IGNORED = ("ignore", "label")
"""Such columns become strings, which learners ignore."""
_WITHOUT_NAMES = Fix("Read without the names", "separator", ",")
_LINES_PER_CHECK = 10_000


class Declaration(NamedTuple):
    name: str
    keyword: str
    """Such as "continuous"; empty if there are labels."""
    labels: tuple[str, ...] = ()


class Names(NamedTuple):
    """What a names file declares."""

    file_name: str
    columns: list[Declaration]
    class_name: str


def data_beside(names_file: Location) -> Location:
    """The file of rows that belongs to a names file."""
    if found := first_beside(names_file, f"{names_file.stem}.data"):
        return found
    raise DataError(f"This only describes data, and there is no {names_file.stem}.data beside it")


def names_beside(file: Location) -> Names | None:
    """None if there is no names file, or if it is a description in plain words, as many are."""
    found = file.suffix in (".data", ".test") and first_beside(file, f"{file.stem}.names")
    if not found:
        return None
    try:
        text = text_of(found, Request(Receipt(ImportOptions()), Progress()))
    except DataError:
        return None
    entries = [entry for entry in _END_OF_ENTRY.split(_COMMENT.sub("", text)) if entry.strip()]
    columns = [column for entry in entries[1:] if (column := _declaration(entry))]
    if not columns or len(columns) < len(entries) - 1 or _COLON.search(entries[0]):
        return None
    classes = _values(entries[0])
    if len(classes) == 1 and classes[0] in (column.name for column in columns):  # as in C5.0
        return Names(found.name, columns, classes[0])
    target = Declaration("class", *(("continuous",) if classes == ("continuous",) else ("", classes)))
    return Names(found.name, [*columns, target], "")


def _declaration(entry: str) -> Declaration | None:
    name, *rest = _COLON.split(entry)
    if len(rest) != 1:
        return None
    name, values = ", ".join(_values(name)), _values(rest[0].replace("[ordered]", ""))
    if len(values) == 1 and _UNLISTED.fullmatch(values[0]):
        return Declaration(name, values[0])
    return Declaration(name, "", values)


def _values(text: str) -> tuple[str, ...]:
    """Split at commas. A backslash protects the letter after it, and a run of spaces counts as one."""
    cells = _COMMA.split(" ".join(text.split()))
    return tuple((_ESCAPED.sub(r"\1", cell) if "\\" in cell else cell).strip() for cell in cells)


def read_c45(text: str, names: Names, request: Request) -> Table:
    import pandas as pd

    rows = _rows(text, names, request)
    frame = pd.DataFrame(rows, columns=range(len(names.columns)), dtype="str")
    for place, column in enumerate(names.columns):
        request.progress.check()
        if column.labels:
            frame[place] = _labelled(frame[place], column, names, request.receipt)
        elif column.keyword.startswith(("discrete", *_IGNORED)):
            frame[place] = frame[place].mask(frame[place].isin(BLANKS)).astype("category")
    frame = frame.set_axis([column.name for column in names.columns], axis=1)
    table = read_mixed_frame(frame, request)
    ignored = {column.name for column in names.columns if column.keyword in _IGNORED}
    ignored.difference_update(request.receipt.options.column_choices())
    for place, attribute in enumerate(table.attributes):
        if attribute.name in ignored and attribute.is_nominal:
            table.attributes[place] = dataclasses.replace(attribute, kind="string")
    table.class_name = names.class_name or table.attributes[-1].name
    request.receipt.add(f"The names and labels are those of {names.file_name}", _WITHOUT_NAMES)
    return table


def _rows(text: str, names: Names, request: Request) -> list[tuple[str, ...]]:
    lines, rows = text.split("\n"), []
    limits.check_shape(len(lines), len(names.columns), limits.MAX_SHEET_CELLS)
    for number, line in enumerate(lines, 1):
        if number % _LINES_PER_CHECK == 0:
            request.progress.report(number / len(lines))
        if not (line := _COMMENT.sub("", line).strip().removesuffix(".")):
            continue
        rows.append(_values(line))
        if len(rows[-1]) != len(names.columns):
            raise FixableError(
                f"This row has {counted(len(rows[-1]), 'value')}, but {names.file_name} declares "
                f"{len(names.columns)} with the class. Mend it, or do without the names (--separator comma)",
                _WITHOUT_NAMES,
                line=number,
            )
    return rows


def _labelled(texts: Any, column: Declaration, names: Names, receipt: Receipt) -> Any:
    """Categories in the declared order, followed by any that are not declared."""
    import pandas as pd

    labels = [label for label in dict.fromkeys([*column.labels, *texts.unique()]) if label not in BLANKS]
    declared = set(column.labels)
    if undeclared := [cited(label) for label in labels if label not in declared]:
        text = f"has labels that {names.file_name} does not declare"
        receipt.add(text, column=column.name, example=listed(undeclared), warning=True)
    return pd.Categorical(texts.mask(texts.isin(BLANKS)), labels)
