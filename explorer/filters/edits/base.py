"""The base class of edits. What an edit declares here decides where it may stand in a recipe."""

from abc import ABC
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from explorer.data.schema import Schema
from explorer.filters.base import Change, Filter


@dataclass(frozen=True)
class Edit(Filter, ABC):
    """A step that learns nothing from the rows."""

    learns = False
    early: ClassVar[Literal["always", "for the class", "never"]] = "for the class"
    """When it must be done before the folds are drawn, even if it comes after a learned step."""
    tolerates: ClassVar[frozenset[Change]] = frozenset()
    """The changes by earlier steps to its attributes that still allow it to be done before those steps."""
    tolerates_in_folds: ClassVar[frozenset[Change]] = frozenset()
    """The changes that still allow it to be done after those steps, in each fold."""

    def affected_attributes(self, schema: Schema) -> list[int]:
        """The attributes that it reads or changes."""
        return []

    def by_name(self, names: list[str]) -> Self:
        """The same edit with its attributes given by name, so that it does not depend on their places."""
        fields = self.values()
        if "attribute" in fields:
            return self.replace(attribute=names[0])
        return self.replace(attributes=tuple(names)) if "attributes" in fields else self
