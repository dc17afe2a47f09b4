"""The pandas call through which dense rows of any format are read, a block at a time."""

import csv
import io
import threading
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

_WIDE = 400
"""From so many columns on, pandas spends longer on setting each one up than on a block's values."""


class Dialect(NamedTuple):
    separator: str = ","
    quote: str = '"'
    escape: str = ""

    def csv_options(self) -> dict[str, Any]:
        """As both pandas and the csv module name them."""
        return {
            "delimiter": self.separator,
            "quotechar": self.quote or None,
            "quoting": csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            "escapechar": self.escape or None,
            "skipinitialspace": True,
        }

    def split(self, text: bytes) -> Iterator[list[str]]:
        """The rows as they are written, for where speed does not matter."""
        return csv.reader(io.StringIO(text.decode()), **self.csv_options())


class Plan(NamedTuple):
    """Which columns to read as numbers, and which as text. A column that is neither is skipped."""

    dialect: Dialect
    numbers: Bools
    texts: Bools
    missing: Collection[str]
    """What is missing among numbers. Text is left as it is."""
    decimal: str = "."


class Parsed(NamedTuple):
    values: Floats
    """Indexed [column, row]. Text is a position in `texts`."""
    texts: list[str]
    failed: Bools
    """The columns that were to be numbers, but hold something else."""


class Vocabulary:
    """The texts of all of a file's blocks, which several threads add to."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._adding = threading.Lock()

    def positions(self, texts: list[str]) -> Floats:
        with self._adding:
            self._texts += texts
            return np.arange(len(self._texts) - len(texts), len(self._texts), dtype=np.float64)

    def column(self, positions: Floats) -> tuple[list[str], Ints]:
        """The column's distinct texts in the order in which they first occur, and each row's place there."""
        import pandas as pd

        codes, found = pd.factorize(positions.astype(np.int64))
        distinct: dict[str, int] = {}
        places = (distinct.setdefault(self._texts[position], len(distinct)) for position in found)
        row_places = np.fromiter(places, np.int32, len(found))[codes]
        return list(distinct), row_places


def parse_block(block: bytes, plan: Plan) -> Parsed:
    """Short rows end in empty values. Raises ValueError if a row is too long or a quote is left open."""
    width = len(plan.numbers)
    if width >= _WIDE and (stacked := _parse_stacked(block, plan)):
        return stacked
    wanted = np.flatnonzero(plan.numbers | plan.texts).tolist()
    frame = _read_csv(
        # A first row of full width, or pandas would take the width from a short or long one.
        plan.dialect.separator.encode() * (width - 1) + b"\n" + block,
        plan,
        names=range(width),
        usecols=wanted if len(wanted) < width else None,
        dtype=dict.fromkeys(np.flatnonzero(plan.texts).tolist(), object),
        na_values=dict.fromkeys(np.flatnonzero(plan.numbers).tolist(), ("", *plan.missing)),
    )
    parsed = Parsed(np.empty((width, len(frame) - 1)), [], np.zeros(width, bool))
    for place, (_, column) in zip(wanted, frame.items(), strict=True):
        if plan.texts[place]:
            parsed.values[place] = _coded(column, parsed.texts)[1:]
        elif column.dtype.kind in "if":
            parsed.values[place] = column.to_numpy()[1:]
        else:
            parsed.values[place], parsed.failed[place] = np.nan, True
    return parsed


def _parse_stacked(block: bytes, plan: Plan) -> Parsed | None:
    """All the numbers as one long column, and all the texts as another. None if that cannot be done."""
    width, dialect = len(plan.numbers), plan.dialect
    letters = np.frombuffer(block, np.uint8)
    is_break = letters == ord("\n")
    ends = np.flatnonzero(is_break | (letters == ord(dialect.separator)))
    rows = int(np.count_nonzero(is_break))
    if len(ends) != rows * width or not is_break[ends[width - 1 :: width]].all():
        return None
    if dialect.quote and dialect.quote.encode() in block:
        quotes = np.flatnonzero(letters == ord(dialect.quote))
        if (np.searchsorted(quotes, ends) % 2).any():
            return None
    lines = letters.copy()
    lines[ends] = ord("\n")
    lengths = np.diff(ends, prepend=-1)
    parsed = Parsed(np.empty((width, rows)), [], np.zeros(width, bool))

    def stack(chosen: Bools, **options: Any) -> "pd.Series[Any]":
        stream = lines[np.repeat(np.tile(chosen, rows), lengths)].tobytes()
        return _read_csv(b"\n" + stream, plan, names=[0], **options)[0].iloc[1:]

    numbers = stack(plan.numbers, na_values=["", *plan.missing])
    if numbers.dtype.kind not in "if":
        return None
    parsed.values[plan.numbers] = numbers.to_numpy().reshape(rows, -1).T
    parsed.values[plan.texts] = _coded(stack(plan.texts, dtype=object), parsed.texts).reshape(rows, -1).T
    return parsed


def _read_csv(text: bytes, plan: Plan, **options: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(
        io.BytesIO(text),
        header=None,
        keep_default_na=False,
        skip_blank_lines=False,
        low_memory=False,
        decimal=plan.decimal,
        **plan.dialect.csv_options(),
        **options,
    )


def _coded(column: "pd.Series[Any]", texts: list[str]) -> Floats:
    """Adds the column's texts to `texts`, and gives each row's position there."""
    import pandas as pd

    # Quicker than reading the column as categories, which sorts them.
    codes, distinct = pd.factorize(column.to_numpy())
    positions = codes.astype(np.float64) + len(texts)
    texts += distinct.tolist()
    return positions
