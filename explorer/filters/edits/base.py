"""What an edit declares, so that a recipe knows where it may stand."""

from abc import ABC
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from explorer.data.schema import Schema
from explorer.filters.base import Change, Filter


@dataclass(frozen=True)
class Edit(Filter, ABC):
    """A step that does what the user said, whatever the other rows hold."""

    learns = False
    early: ClassVar[Literal["always", "for the class", "never"]] = "for the class"
    """When it must be done before folds are drawn, even if it stands after a learned step."""
    tolerates: ClassVar[frozenset[Change]] = frozenset()
    """What learned steps may have done to its subjects, for it to be done before them."""
    tolerates_in_folds: ClassVar[frozenset[Change]] = frozenset()
    """The same, for it to be done after them in each fold."""

    def subjects(self, schema: Schema) -> list[int]:
        """The attributes that it reads or changes."""
        return []

    def about(self, names: list[str]) -> Self:
        """The same edit, with its subjects given by name, so that it does not depend on their places."""
        fields = self.values()
        if "attribute" in fields:
            return self.replace(attribute=names[0])
        return self.replace(attributes=tuple(names)) if "attributes" in fields else self
