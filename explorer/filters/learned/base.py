"""The base class of learned steps that work on each chosen attribute separately, and never on the class."""

from abc import ABC
from dataclasses import dataclass
from typing import ClassVar

from explorer.core.errors import UnsuitableData
from explorer.data.schema import Kind, Schema
from explorer.filters.attribute_ranges import (
    attributes_parameter,
    find_attributes,
    invert_parameter,
    listing,
    scope,
)
from explorer.filters.base import Filter


@dataclass(frozen=True)
class ScopedFilter(Filter, ABC):
    kinds: ClassVar[tuple[Kind, ...]] = ("numeric", "date")
    advice_for_class: ClassVar[str] = ""
    """Added to the error message if the user names the class."""

    attributes: tuple[str, ...] = attributes_parameter(
        "The attributes to work on. If none is named, all those of a suitable type.", "Only these attributes"
    )
    invert: bool = invert_parameter()

    def chosen(self, schema: Schema) -> list[int]:
        named = (
            find_attributes(schema, self.attributes, self.invert) if self.attributes else schema.predictors
        )
        chosen = [j for j in named if j != schema.class_index and schema.attributes[j].kind in self.kinds]
        if named and not chosen and scope(self.attributes):
            names = listing([schema.attributes[j].name for j in named])
            reason = f"works on {' and '.join(self.kinds)} attributes, which leaves out {names}"
            if list(named) == [schema.class_index]:
                reason = f"never changes the class, here {names}{self.advice_for_class}"
            raise UnsuitableData(f"{self.scheme_name()} {reason}")
        return chosen

    def describe(self) -> str:
        return f"{self.title}:{named}" if (named := scope(self.attributes, self.invert)) else self.title
