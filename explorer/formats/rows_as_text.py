"""A dataset's rows as text, for ARFF and CSV, in blocks small enough that none holds up the window."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats
from explorer.core.errors import UserError
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.parsing.numerals import MAX_EXACT_INTEGER
from explorer.data.schema import DAY, time_text

DateUnit = Literal["D", "s", "ms"]

_BLOCK_CELLS = 20_000
_MIN_TIMESTAMP, _MAX_TIMESTAMP = np.array(["0001-01-01", "10000-01-01"], "datetime64[ms]").astype(np.int64)


class Spelling(NamedTuple):
    """How a format writes the values that are not numbers."""

    labels: Mapping[int, Sequence[str]]
    """For each nominal or string attribute, the text of each label."""
    missing: str
    before_time: str
    """What stands between a date and its time of day."""
    has_durations: bool = True
    """Whether a time may be negative, or a day or more. If not, such a column is written as dates."""


def date_unit(data: Dataset, attribute: int) -> DateUnit:
    """The coarsest unit that loses nothing: days, seconds or milliseconds."""
    timestamps = np.rint(data.column(attribute))
    timestamps = timestamps[~np.isnan(timestamps)]
    if ((timestamps < _MIN_TIMESTAMP) | (timestamps >= _MAX_TIMESTAMP)).any():
        raise UserError(f"{data.attributes[attribute].name} holds a date outside the years 1 to 9999")
    return "ms" if (timestamps % 1000).any() else "s" if (timestamps % DAY).any() else "D"


def is_time_of_day(data: Dataset, attribute: int) -> bool:
    if not data.attributes[attribute].is_time:
        return False
    times = np.rint(data.column(attribute))
    return not ((times < 0) | (times >= DAY)).any()


def text_rows(data: Dataset, spelling: Spelling) -> Iterator[list[list[str]]]:
    """Blocks of rows. All columns of one kind are done at once, so a wide table is as quick as a tall one."""
    kinds = np.array([attribute.kind for attribute in data.attributes])
    numeric, labelled = np.flatnonzero(kinds == "numeric"), list(spelling.labels)
    date_units = {place: date_unit(data, place) for place in np.flatnonzero(kinds == "date").tolist()}
    times = [
        p
        for p in date_units
        if (data.attributes[p].is_time if spelling.has_durations else is_time_of_day(data, p))
    ]
    all_labels = np.fromiter((text for texts in (*spelling.labels.values(), [""]) for text in texts), object)
    first_labels = np.cumsum([0, *map(len, spelling.labels.values())])[:-1]
    for rows in blocks(len(data), max(_BLOCK_CELLS // len(data.attributes), 1)):
        values = data.store.dense().take(data.rows[rows], axis=1)
        is_missing = np.isnan(values)
        values[is_missing] = 0
        cells = np.empty(values.shape, object)
        cells[numeric] = _number_texts(values[numeric])
        cells[labelled] = all_labels[first_labels[:, None] + values[labelled].astype(np.intp)]
        for place, unit in date_units.items():
            texts = np.datetime_as_string(np.rint(values[place]).astype("datetime64[ms]"), unit)
            cells[place] = np.strings.replace(texts, "T", spelling.before_time)
        for place in times:
            cells[place] = [time_text(value) for value in values[place].tolist()]
            if date_units[place] == "ms":
                cells[place] = [text if "." in text else text + ".000" for text in cells[place]]
        cells[is_missing] = spelling.missing
        yield cells.T.tolist()


def _number_texts(values: Floats) -> NDArray[Any]:
    """The shortest texts that read back exactly. `to_csv` in pandas gives the same digits, but is slower."""
    text = (repr(values.ravel().tolist())[1:-1] + ",").replace(".0,", ",").replace("inf", "Infinity")
    texts = np.array(text.replace(",", " ").split(), object).reshape(values.shape)
    # So long a whole number keeps its .0, or it would read back as an ID.
    is_long = np.isfinite(values) & (np.abs(values) >= MAX_EXACT_INTEGER)
    texts[is_long] = list(map(repr, values[is_long].tolist()))
    return texts
