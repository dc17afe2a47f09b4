"""A dataset's rows as text, in blocks small enough that none holds up the window."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats
from explorer.core.errors import UserError
from explorer.core.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.schema import DAY

DateUnit = Literal["D", "s", "ms"]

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


def spelled_rows(data: Dataset, spelling: Spelling) -> Iterator[list[list[str]]]:
    """All columns of one kind are spelled at once, so that a wide table is as quick as a tall one."""
    kinds = np.array([attribute.kind for attribute in data.attributes])
    numeric, labelled = np.flatnonzero(kinds == "numeric"), list(spelling.labels)
    units = {place: date_unit(data, place) for place in np.flatnonzero(kinds == "date").tolist()}
    labels = np.array([text for texts in spelling.labels.values() for text in texts] + [""], object)
    offsets = np.cumsum([0, *map(len, spelling.labels.values())])[:-1, None]
    for rows in blocks(len(data), max(_BLOCK_CELLS // len(kinds), 1)):
        values = data.store.values[:, data.rows[rows]]
        is_missing = np.isnan(values)
        values[is_missing] = 0
        cells = np.empty(values.shape, object)
        cells[numeric] = spelled_numbers(values[numeric], spelling.infinity)
        cells[labelled] = labels[offsets + values[labelled].astype(np.intp)]
        for place, unit in units.items():
            texts = np.datetime_as_string(np.rint(values[place]).astype("datetime64[ms]"), unit)
            cells[place] = np.strings.replace(texts, "T", spelling.before_time)
        cells[is_missing] = spelling.missing
        yield cells.T.tolist()


def spelled_numbers(values: Floats, infinity: str) -> NDArray[Any]:
    """With every digit needed to read them back. Replacing in one long text is quicker than in each."""
    text = "".join([f"{value!r} " for value in values.ravel().tolist()])
    if not (np.abs(values) >= 2**53).any():  # so long a whole number would read back as a code
        text = text.replace(".0 ", " ")
    return np.array(text.replace("inf", infinity).split(), object).reshape(values.shape)
