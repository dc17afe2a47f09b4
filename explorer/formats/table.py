"""What a reader is given (a Request), and what it returns (a Table)."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.data.conform import numbered_name
from explorer.data.schema import Attribute, Kind, Schema
from explorer.formats.options import KINDS
from explorer.formats.receipt import Receipt, cited


class Cells(NamedTuple):
    """A file's own columns as they are written, with one row for each row of its data."""

    names: list[str]
    blocks: Callable[[], Iterator[list[list[str]]]]
    """Gives the rows, some at a time."""


@dataclass
class Table:
    """Columns that have been read, and can still be changed before they become a Dataset."""

    attributes: list[Attribute]
    values: Floats
    """Indexed [attribute, row], and still writable."""
    weights: Floats | None = None
    cells: Cells | None = None
    """Kept only for delimited text that is read for a model."""
    skipped: tuple[int, ...] = ()
    """The places in the file of the columns that were not read."""
    class_name: str = ""
    """The attribute that the file itself declares to be the class, if any."""
    class_is_open: bool = False
    """Whether any column may be the class. In ARFF, by custom, it is the last."""
    guessed_numbers: frozenset[str] = frozenset()
    """The columns that are numeric only by a guess. As the class, one may become nominal."""


@dataclass(frozen=True)
class Request:
    """How a file is to be read, and where its reader reports."""

    receipt: Receipt
    progress: Progress
    like: Schema | None = None
    """The training data's schema, if the file is read for a model."""
    start_only: bool = False
    """Whether the first rows will do, as for a preview."""

    def choices(self, names: Sequence[str]) -> dict[int, str]:
        """The kind, or "leave_out", that the user chose for each of these columns."""
        options = self.receipt.options
        choices = options.column_choices()
        return dict(zip(self.positions(names, list(choices)), choices.values(), strict=True))

    def positions(self, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
        """The index of each `wanted` column among the `names`."""
        schema = Schema(tuple(Attribute(name) for name in names) if wanted else (), None)
        return [schema.index(name) for name in wanted]

    def trained(self, name: str) -> Attribute | None:
        """The attribute that this column was in the training data."""
        found = self.like.find(name) if self.like else None
        return None if self.like is None or found is None else self.like.attributes[found]


def chosen_kind(choice: str | None) -> Kind | None:
    """The choice if it is a type, and None if it is "leave_out" or absent."""
    return next((kind for kind in KINDS if kind == choice), None)


def is_numbered(schema: Schema) -> bool:
    """Whether it comes from a file without names, whose columns are column1, column2 and so on."""
    return all(re.fullmatch(r"column[1-9]\d{0,5}", attribute.name) for attribute in schema.attributes)


def distinct_names(headings: Sequence[str], receipt: Receipt) -> list[str]:
    """A name for each column: a number for one without, and a suffix for one that repeats another."""
    taken, names, suffixes = set(headings), [], dict[str, int]()
    for place, heading in enumerate(headings):
        name = stem = heading or numbered_name(place)
        is_taken = stem in suffixes or (not heading and stem in taken)
        suffixes.setdefault(stem, 1)
        while is_taken and name in taken:
            suffixes[stem] += 1
            name = f"{stem}_{suffixes[stem]}"
        if heading and name != heading:
            receipt.add(
                "renamed, because an earlier column has the name", column=name, example=cited(heading)
            )
        taken.add(name)
        names.append(name)
    return names


def keep_columns(table: Table, places: Sequence[int]) -> None:
    """Move these columns to the front and drop the rest, which needs no second table."""
    if not places:
        raise DataError("There is no column left to read")
    table.skipped = tuple(sorted(set(range(len(table.attributes))).difference(places)))
    for new, old in enumerate(places):
        if new != old:
            table.values[new] = table.values[old]
    table.attributes, table.values = [table.attributes[old] for old in places], table.values[: len(places)]
