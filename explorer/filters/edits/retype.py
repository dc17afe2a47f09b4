"""Changing the type of attributes."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Choice, When, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import counted
from explorer.data.conform import as_labels, conform, recode
from explorer.data.dataset import Dataset
from explorer.data.parsing.dates import parse_dates
from explorer.data.parsing.numerals import parse_numbers
from explorer.data.schema import Attribute, Kind, Schema
from explorer.filters.attribute_ranges import attributes_parameter, find_attributes, invert_parameter, scope
from explorer.filters.base import ColumnTransform, Transform
from explorer.filters.edits.base import Edit

_KINDS: tuple[Kind, ...] = ("nominal", "numeric", "date", "string")


@dataclass(frozen=True)
class Retype(Edit):
    title = "Change the type"
    summary = "Reads attributes as labels, numbers, dates or free text."
    changes = ("relabelled",)
    tolerates_in_folds = frozenset({"filled", "split", "relabelled", "made"})

    attributes: tuple[str, ...] = attributes_parameter("The attributes to change.")
    invert: bool = invert_parameter()
    kind: Kind = parameter(
        "nominal",
        "type",
        "-T",
        "New type",
        "A date becomes a number as milliseconds since 1970. Learners leave strings out.",
        choices=tuple(Choice(kind, kind.capitalize(), kind) for kind in _KINDS),
        main=True,
    )
    order: str = parameter(
        "",
        "dateOrder",
        "-order",
        "Dates start with",
        "How to read a date such as 03/04/2024.",
        choices=(
            Choice("", "Whichever fits", "auto"),
            Choice("day", "The day", "day"),
            Choice("month", "The month", "month"),
        ),
        applies=When(lambda values: values.kind == "date", "Only for dates"),
        main=True,
    )
    lenient: bool = parameter(
        False,
        "unreadableAsMissing",
        "-M",
        "Make the rest missing",
        "Values that are not a number or date become missing. Otherwise they are an error.",
        applies=When(lambda values: values.kind in ("numeric", "date"), "Only for numbers and dates"),
        main=True,
    )

    def affected_attributes(self, schema: Schema) -> list[int]:
        named = find_attributes(schema, self.attributes, self.invert)
        return [j for j in named if schema.attributes[j].kind != self.kind]

    def by_name(self, names: list[str]) -> "Retype":
        return self.replace(attributes=tuple(names), invert=False)

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        if not self.attributes:
            raise UnsuitableData("Retype: name the attributes to change (-R)")
        attributes, styles = list(data.attributes), [""] * len(data.attributes)
        for j in self.affected_attributes(data.schema):
            progress.check()
            retyped, styles[j] = self._retyped(data.attributes[j], data.column(j))
            attributes[j] = dataclasses.replace(retyped, weight=data.attributes[j].weight)
        schema = Schema(tuple(attributes), data.schema.class_index)
        return Retyping(data.schema, schema, read_only(np.arange(len(attributes)), np.int32), tuple(styles))

    def describe(self) -> str:
        return f"Make{scope(self.attributes, self.invert) or ' every attribute'} {self.kind}"

    def _retyped(self, old: Attribute, column: Floats) -> tuple[Attribute, str]:
        """The new attribute, and its style: the decimal mark, or the order of day and month."""
        if old.kind == "date" and self.kind == "numeric":
            return Attribute(old.name), ""
        labels = _labels_in_use(old, column)
        if self.kind in ("nominal", "string"):
            return Attribute(old.name, self.kind, labels if self.kind == "nominal" else ()), ""
        if self.kind == "numeric":
            numbers = parse_numbers(labels)
            self._check_read(old, labels, numbers.values, "number")
            return Attribute(old.name), numbers.decimal
        dates = parse_dates(labels, self.order)
        self._check_read(old, labels, dates.values, "date")
        if dates.ambiguous and not self.order:
            raise UnsuitableData(
                f"The dates of {old.name} could start with the day or the month: say which (-order)"
            )
        return Attribute(old.name, "date", (), dates.pattern), dates.order

    def _check_read(self, old: Attribute, labels: tuple[str, ...], values: Floats, noun: str) -> None:
        unread = np.flatnonzero(np.isnan(values))
        if len(unread) == len(labels) > 0:
            raise UnsuitableData(f"No value of {old.name} is a {noun}: it holds {labels[0]!r}, for one")
        if len(unread) and not self.lenient:
            raise UnsuitableData(
                f"{old.name} has {counted(len(unread), 'value')} that cannot be read as a {noun}, such as "
                f"{labels[unread[0]]!r}: correct them, or make them missing (-M)"
            )


def _labels_in_use(attribute: Attribute, column: Floats) -> tuple[str, ...]:
    labels, codes = as_labels(column, attribute)
    return tuple([labels[code] for code in np.unique(codes[~np.isnan(codes)]).astype(np.intp).tolist()])


@dataclass(frozen=True, eq=False)
class Retyping(ColumnTransform, tag="Retyping"):
    """Converts the text of each value, not its code, so new data may hold values that were never seen."""

    origins: Ints
    """Always 0, 1, 2, …, because no attribute moves."""
    styles: tuple[str, ...]
    """For each attribute, its decimal mark or its order of day and month, if it needs one."""

    @property
    def sources(self) -> Sequence[tuple[int, ...]]:
        return [(j,) for j in range(len(self.origins))]

    @property
    def changed(self) -> Bools:
        pairs = zip(self.source.attributes, self.schema.attributes, strict=True)
        return np.array([old.kind != new.kind for old, new in pairs])

    def needs_codes(self, outputs: Iterable[int]) -> set[int]:
        return set(outputs) - set(np.flatnonzero(self.changed).tolist())

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        attributes, columns = list(data.attributes), {}
        for j in np.flatnonzero(self.changed).tolist():
            progress.check()
            attributes[j], columns[j] = self._converted(data, j)
        return data.with_columns(Schema(tuple(attributes), self.schema.class_index), columns)

    def _converted(self, data: Dataset, index: int) -> tuple[Attribute, Floats]:
        old, new, column = data.attributes[index], self.schema.attributes[index], data.column(index)
        if not new.is_numeric:
            conformed = conform(data.select([index]), Schema((new,), None), needed=[0]).data
            return conformed.attributes[0], conformed.column(0)
        if old.kind in ("date", new.kind):
            return new, column
        labels, codes = as_labels(column, old)
        parse = parse_numbers if new.kind == "numeric" else parse_dates
        return new, recode(codes, parse(labels, self.styles[index]).values)

    def validate(self) -> None:
        super().validate()
        old, new = self.source.attributes, self.schema.attributes
        is_complete = len(old) == len(new) == len(self.styles) and self.origins.shape == (len(old),)
        require(is_complete, "a change of type has the wrong number of attributes")
        require(
            all(a == b or (a.kind != b.kind and a.name == b.name) for a, b in zip(old, new, strict=True)),
            "a change of type alters labels",
        )
        require(set(self.styles) <= {"", ".", ",", "day", "month"}, "a change of type has an unknown style")
