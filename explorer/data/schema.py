"""What the columns of a dataset mean."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.core.arrays import Bools, Ints, read_only
from explorer.core.errors import DataError
from explorer.core.lazy import lazy
from explorer.core.stored import Stored, require
from explorer.core.text.number_format import plain

Kind = Literal["numeric", "nominal", "string", "date"]
DAY = 86_400_000
"""In the unit of dates, the millisecond."""


def loose(text: str) -> str:
    """The form in which names and labels are matched when they differ in letter case or spacing."""
    return " ".join(text.split()).casefold()


def time_text(milliseconds: float) -> str:
    """Such as 14:29:00, 37:30:00 or -00:01:23.450."""
    seconds, rest = divmod(abs(round(milliseconds)), 1000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{rest:03}"
    return "-" * (round(milliseconds) < 0) + text.removesuffix(".000")


@dataclass(frozen=True)
class Attribute(Stored, tag="Attribute"):
    """A column. Nominal and string values are positions in `labels`; dates are milliseconds since 1970."""

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str = ""
    """The Java pattern in which the dates were written, if known. One such as HH:mm makes them times."""
    weight: float = 1.0
    """From an ARFF file. NaiveBayes raises the attribute's likelihood to this power."""

    @property
    def is_nominal(self) -> bool:
        return self.kind == "nominal"

    @property
    def is_numeric(self) -> bool:
        """Whether learners treat it as a number, as they do dates."""
        return self.kind in ("numeric", "date")

    @property
    def is_time(self) -> bool:
        """Whether it holds times of day or durations. As in Weka, they are dates from the start of 1970."""
        return self.kind == "date" and ":" in self.date_format and not self.date_format.strip("HhKkmsSa:. ")

    def text(self, value: float) -> str:
        """A value as users read it; `?` if missing."""
        if math.isnan(value):
            return "?"
        if not self.is_numeric:
            return self.labels[int(value)]
        if self.kind == "date" and abs(value) < 2**62:
            if self.is_time:
                return time_text(value).removesuffix(":00" if self.date_format == "HH:mm" else "")
            moment = str(np.datetime64(round(value), "ms"))
            return moment.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
        return plain(value)

    def validate(self) -> None:
        require(not (self.is_numeric and self.labels), f"the numeric attribute {self.name} has labels")
        require(0 <= self.weight < math.inf, f"the attribute {self.name} has the weight {self.weight}")


@dataclass(frozen=True)
class Schema(Stored, tag="Schema"):
    attributes: tuple[Attribute, ...]
    class_index: int | None

    @classmethod
    def with_last_as_class(cls, attributes: tuple[Attribute, ...]) -> Schema:
        return cls(attributes, len(attributes) - 1 if attributes else None)

    @lazy
    def chosen_class(self) -> int:
        """`class_index`, for code that cannot do without a class."""
        if self.class_index is None:
            raise DataError("No class is chosen: choose the attribute to predict")
        return self.class_index

    @lazy
    def class_attribute(self) -> Attribute:
        return self.attributes[self.chosen_class]

    @lazy
    def class_count(self) -> int:
        """The number of declared classes; 1 for a numeric class, so that predictions always have a column."""
        return 1 if self.class_attribute.is_numeric else len(self.class_attribute.labels)

    @lazy
    def predictors(self) -> tuple[int, ...]:
        """The attributes that learners may use: all but the class and the strings."""
        return tuple(
            index
            for index, attribute in enumerate(self.attributes)
            if index != self.class_index and attribute.kind != "string"
        )

    @lazy
    def predictors_by_kind(self) -> tuple[Ints, Ints]:
        """The nominal predictors, and the numeric ones."""
        predictors = np.array(self.predictors, np.int32)
        nominal = np.array([self.attributes[j].kind == "nominal" for j in self.predictors], bool)
        return read_only(predictors[nominal], np.int32), read_only(predictors[~nominal], np.int32)

    @lazy
    def label_counts(self) -> Ints:
        """For each attribute; 0 for a numeric one."""
        return read_only([len(attribute.labels) for attribute in self.attributes], np.int32)

    @lazy
    def measurable(self) -> Bools:
        """For each attribute, whether its values have distances: not if it is text, or has no labels."""
        return read_only(
            [a.is_numeric or (a.is_nominal and bool(a.labels)) for a in self.attributes], np.bool_
        )

    @lazy
    def without_class(self) -> Schema:
        return Schema(self.attributes, None)

    @lazy
    def label_starts(self) -> Ints:
        """In one list of the nominal predictors' labels, with `missing` after each one's: where each starts.

        The list's end comes last.
        """
        return read_only(
            np.cumsum([0, *(self.label_counts[self.predictors_by_kind[0]] + 1).tolist()]), np.int32
        )

    def find(self, name: str) -> int | None:
        """The attribute of exactly this name or, failing that, the only one that matches loosely."""
        if name in self._exact_names:
            return self._exact_names[name]
        return self._loose_names.get(loose(name))

    def index(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            names = ", ".join(attribute.name for attribute in self.attributes[:12])
            more = ", …" if len(self.attributes) > 12 else ""
            raise DataError(f"There is no attribute named {name!r}. The data has {names}{more}")
        return found

    def may_hold_classes(self, index: int) -> bool:
        """Whether it is numeric only by the reader's guess, so that as a class it may be nominal."""
        return False

    def with_class(self, which: int | str | None) -> Schema:
        index = self.index(which) if isinstance(which, str) else which
        return dataclasses.replace(self, class_index=None if index is None else self._positions[index])

    def validate(self) -> None:
        require(self.class_index in (None, *self._positions), "the class is not among the attributes")

    @property
    def _positions(self) -> range:
        return range(len(self.attributes))

    @lazy
    def _exact_names(self) -> dict[str, int]:
        return {attribute.name: index for index, attribute in enumerate(self.attributes)}

    @lazy
    def _loose_names(self) -> dict[str, int | None]:
        return unambiguous([loose(attribute.name) for attribute in self.attributes])


def unambiguous(keys: list[str]) -> dict[str, int | None]:
    """Each key's position, or None for a key that stands twice."""
    positions: dict[str, int | None] = {}
    for position, key in enumerate(keys):
        positions[key] = None if key in positions else position
    return positions
