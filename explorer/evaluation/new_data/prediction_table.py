"""The table that is saved after scoring: a choice of the file's own columns and the predicted ones."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading
from explorer.formats.receipt import Receipt, cited, listed
from explorer.formats.table import distinct_names
from explorer.formats.workbooks.writer import Cell, cells_of, write_sheet
from explorer.formats.writing import as_cells, with_progress, write_rows

ColumnChoice = Sequence[str | tuple[str, str]]
"""The columns to save, in order. Each is a name, `NAME -> HEADING`, or a pair of those two."""

_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}")


class PredictionTable:
    """A file's own cells as they were written, then the columns that are `added` to its rows."""

    def __init__(self, reading: Reading, added: Dataset) -> None:
        self._data, self._added = reading.data, added
        self._own, self._extra = reading.cells or as_cells(reading.data), as_cells(added)
        self.names = distinct_names([*self._own.names, *self._extra.names], Receipt(ImportOptions()))
        """A different name for each column, by which it can be chosen."""
        self.predicted = self.names[len(self._own.names)]
        """The name of the column of predictions."""

    def chosen(self, columns: ColumnChoice | None) -> tuple[list[int], list[str]]:
        """The places of the chosen columns, and their headings. None chooses them all."""
        if columns is None:
            return list(range(len(self.names))), self._own.names + self.names[len(self._own.names) :]
        places = {name: place for place, name in enumerate(self.names)}
        pairs = [_pair(column, places) for column in ([columns] if isinstance(columns, str) else columns)]
        if not pairs:
            raise UserError("Choose at least one column to save")
        headings: set[str] = set()
        for name, heading in pairs:
            if name not in places:
                names = f"{listed(self.names[: len(self._own.names)], 12)}, then {listed(self._extra.names)}"
                raise UserError(f"There is no column {cited(name)} to save. The columns are {names}")
            if heading in headings:
                raise UserError(f"Two columns would be saved as {cited(heading)}: rename one")
            headings.add(heading)
        return [places[name] for name, _ in pairs], [heading for _, heading in pairs]

    def text_blocks(self) -> Iterator[list[list[str]]]:
        """All the columns as text, some rows at a time."""
        endings = itertools.chain.from_iterable(self._extra.blocks())
        for rows in self._own.blocks():
            yield [row + ending for row, ending in zip(rows, endings, strict=False)]

    def write_csv(self, stream: BinaryIO, columns: ColumnChoice | None, progress: Progress) -> None:
        places, headings = self.chosen(columns)
        write_rows(stream, [headings])
        for rows in with_progress(self.text_blocks(), len(self._added), progress):
            write_rows(stream, rows if columns is None else ([row[p] for p in places] for row in rows))

    def write_xlsx(self, stream: BinaryIO, columns: ColumnChoice | None, progress: Progress) -> None:
        places, headings = self.chosen(columns)
        sources = [self._source(place) for place in places]

        def rows() -> Iterator[Sequence[Cell]]:
            start = 0
            for texts in self.text_blocks():
                block = slice(start, start + len(texts))
                start = block.stop
                cells = [
                    _sheet_cells([row[place] for row in texts], source, block)
                    for place, source in zip(places, sources, strict=True)
                ]
                yield from zip(*cells, strict=True)

        write_sheet(stream, headings, rows(), len(self._added), progress)

    def _source(self, place: int) -> tuple[Dataset, int] | None:
        """The data and the attribute that hold a column's values. None if the column is text."""
        own = self._own.names
        if place >= len(own):
            data, index = self._added, place - len(own)
        elif own.index(own[place]) == place and (found := self._data.schema.find(own[place])) is not None:
            data, index = self._data, found
        else:
            return None
        attribute = data.attributes[index]
        return (data, index) if attribute.is_numeric or _has_whole_labels(attribute) else None


def _pair(column: str | tuple[str, str], places: dict[str, int]) -> tuple[str, str]:
    if not isinstance(column, str):
        return column
    if column in places or "->" not in column:
        return column, column
    name, _, heading = column.rpartition("->")
    return name.strip(), heading.strip()


def _has_whole_labels(attribute: Attribute) -> bool:
    """Classes such as 0 and 1 were numbers in the user's file, and go back as numbers."""
    return attribute.is_nominal and all(map(_WHOLE_NUMBER.fullmatch, attribute.labels))


def _sheet_cells(texts: list[str], source: tuple[Dataset, int] | None, block: slice) -> list[Cell]:
    """Numbers and dates as they were read, and everything else as it was written."""
    if source is None:
        return [text or None for text in texts]
    data, index = source
    attribute = data.attributes[index]
    if attribute.is_nominal:
        return [float(text) if _WHOLE_NUMBER.fullmatch(text) else text or None for text in texts]
    values = cells_of(attribute, data.take(block).column(index))
    return [(text or None) if value is None else value for text, value in zip(texts, values, strict=True)]
