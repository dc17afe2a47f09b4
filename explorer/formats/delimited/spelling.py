"""A dataset's rows as text, in blocks small enough that none holds up the window."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats
from explorer.core.errors import UserError
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.schema import DAY

DateUnit = Literal["D", "s", "ms"]

DATE_BYTES = len("2024-01-31T10:00:00.000")
_BLOCK_CELLS = 20_000
_FIRST_MOMENT, _LAST_MOMENT = np.array(["0001-01-01", "10000-01-01"], "datetime64[ms]").astype(np.int64)


class Spelling(NamedTuple):
    labels: Mapping[int, Sequence[str]]
    """For each nominal or string attribute, the text of each label."""
    missing: str
    infinity: str
    before_time: str


def date_unit(data: Dataset, attribute: int) -> DateUnit:
    """The coarsest unit that loses nothing."""
    moments = np.rint(data.column(attribute))
    moments = moments[~np.isnan(moments)]
    if ((moments < _FIRST_MOMENT) | (moments >= _LAST_MOMENT)).any():
        raise UserError(f"{data.attributes[attribute].name} holds a date outside the years 1 to 9999")
    return "ms" if (moments % 1000).any() else "s" if (moments % DAY).any() else "D"


class Speller:
    """All columns of one kind are spelled at once, so that a wide table is as quick as a tall one."""

    def __init__(self, data: Dataset, spelling: Spelling) -> None:
        self.data, self.spelling = data, spelling
        kinds = np.array([attribute.kind for attribute in data.attributes])
        self.numeric, self.labelled = np.flatnonzero(kinds == "numeric"), list(spelling.labels)
        self.units = {place: date_unit(data, place) for place in np.flatnonzero(kinds == "date").tolist()}
        self.labels = np.fromiter(
            (text for texts in (*spelling.labels.values(), [""]) for text in texts), object
        )
        self.offsets = np.cumsum([0, *map(len, spelling.labels.values())])[:-1]

    def values(self, rows: slice) -> Floats:
        return self.data.store.dense().take(self.data.rows[rows], axis=1)

    def dates(self, place: int, column: Floats) -> NDArray[np.bytes_]:
        moments = np.rint(np.nan_to_num(column)).astype("datetime64[ms]")
        texts = moments.astype(f"datetime64[{self.units[place]}]").astype(f"S{DATE_BYTES}")
        letters = texts.view(np.uint8)
        letters[letters == ord("T")] = ord(self.spelling.before_time)
        return texts

    def cells(self, rows: slice) -> list[list[str]]:
        values = self.values(rows)
        is_missing = np.isnan(values)
        values[is_missing] = 0
        cells = np.empty(values.shape, object)
        cells[self.numeric] = spelled_numbers(values[self.numeric], self.spelling.infinity)
        cells[self.labelled] = self.labels[self.offsets[:, None] + values[self.labelled].astype(np.intp)]
        for place in self.units:
            cells[place] = self.dates(place, values[place]).astype(str)
        cells[is_missing] = self.spelling.missing
        return cells.T.tolist()


def spelled_rows(data: Dataset, spelling: Spelling) -> Iterator[list[list[str]]]:
    return map(Speller(data, spelling).cells, row_blocks(data, slice(0, len(data))))


def row_blocks(data: Dataset, rows: slice) -> list[slice]:
    parts = blocks(rows.stop - rows.start, max(_BLOCK_CELLS // len(data.attributes), 1))
    return [slice(rows.start + part.start, rows.start + part.stop) for part in parts]


def spelled_numbers(values: Floats, infinity: str) -> NDArray[Any]:
    """With every digit needed to read them back. Replacing in one long text is quicker than in each."""
    text = "".join([f"{value!r} " for value in values.ravel().tolist()])
    if not (np.abs(values) >= 2**53).any():  # so long a whole number would read back as a code
        text = text.replace(".0 ", " ")
    return np.array(text.replace("inf", infinity).split(), object).reshape(values.shape)
