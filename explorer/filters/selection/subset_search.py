"""What the searches through subsets of attributes share. They know nothing of the data but a merit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.core.parameters import Configurable, parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.core.text.number_format import aligned
from explorer.data.schema import Schema
from explorer.filters.attribute_ranges import find_attributes

Subset = frozenset[int]
Merit = Callable[[Subset], float]
"""How good a subset of attributes is. Higher is better."""


class Merits(ABC):
    """A merit that is quicker when it judges all the neighbours of a subset at once."""

    @abstractmethod
    def __call__(self, subset: Subset) -> float: ...

    @abstractmethod
    def of_neighbours(self, subset: Subset, attributes: list[int]) -> Sequence[float]:
        """For each attribute, the merit of `subset ^ {attribute}`: with it added, or removed."""


def neighbour_merits(merit: Merit, subset: Subset, attributes: list[int]) -> Sequence[float]:
    if isinstance(merit, Merits):
        return merit.of_neighbours(subset, attributes) if attributes else []
    return [merit(subset ^ {j}) for j in attributes]


@dataclass(frozen=True)
class Step(Stored, tag="SearchStep"):
    """A subset that a search took as its best so far."""

    attributes: tuple[int, ...]
    merit: float

    @classmethod
    def of(cls, subset: Subset, merit: float) -> "Step":
        return cls(tuple(sorted(subset)), float(merit))


@dataclass(frozen=True)
class SearchPath(Stored):
    steps: tuple[Step, ...]
    """The start, then each subset that took the place of the one before."""
    evaluated: int
    """How many subsets were judged. An empty start is not counted."""

    @property
    def attributes(self) -> tuple[int, ...]:
        """The subset that was found, in the data's order."""
        return self.steps[-1].attributes

    @property
    def merit(self) -> float:
        return self.steps[-1].merit

    def validate(self) -> None:
        require(self.steps, "a search has no start")


def start_parameter() -> Any:
    help = "The attributes that the search starts with. If none are named, a backward search starts with all."
    return parameter((), "startSet", "-P", "Start with", help, role="attribute")


def predictors_named(schema: Schema, words: Sequence[str]) -> Subset:
    return frozenset(find_attributes(schema, filter(None, words))) & frozenset(schema.predictors)


@dataclass(frozen=True)
class Search(Configurable):
    """A way to choose attributes, given what an evaluator says of them."""


@dataclass(frozen=True)
class SubsetSearch(Search, ABC):
    @abstractmethod
    def find(self, merit: Merit, schema: Schema, progress: Progress) -> SearchPath:
        """Search the subsets of `schema.predictors`."""

    @abstractmethod
    def text(self, path: SearchPath) -> str:
        """Weka's lines on the search. Each starts with a tab and ends with a line break."""


def merit_line(path: SearchPath) -> str:
    """Weka drops the sign, so that an error reads as an error."""
    return f"\tMerit of best subset found: {aligned(abs(path.merit), 8, 3)}\n"
