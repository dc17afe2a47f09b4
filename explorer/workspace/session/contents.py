"""What a workspace file holds: a small outline, and the large parts to which it refers by number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import Configurable
from explorer.core.stored import Stored, require, require_within
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.sparse import SparseMatrix, require_labels, sparse_columns
from explorer.evaluation.experiment.design import Design
from explorer.filters.recipe import Recipe
from explorer.formats.options import ImportOptions

Kind = TypeVar("Kind")


@dataclass(frozen=True, eq=False)
class SavedData(Stored, tag="SavedData"):
    """Data as it was read, so each row's id is its position."""

    schema: Schema
    values: Floats | SparseMatrix
    weights: Floats
    name: str

    @classmethod
    def of(cls, data: Dataset) -> Self:
        everything = range(len(data.attributes))
        values = SparseMatrix.of(sparse_columns(data, everything)) if data.store.is_sparse else data.values
        return cls(data.schema, values, data.weights, data.name)

    def dataset(self) -> Dataset:
        values = self.values.matrix if isinstance(self.values, SparseMatrix) else self.values
        return Dataset.build(self.schema, values, self.weights, name=self.name)

    def validate(self) -> None:
        require(self.schema.attributes and self.weights.ndim == 1, "the data is not a table")
        shape = len(self.schema.attributes), len(self.weights)
        require(self.values.shape == shape, "the data does not fit its attributes and weights")
        require_within(self.weights, 0, np.inf, "the weights")
        for line, attribute in enumerate(self.schema.attributes):
            if not attribute.is_numeric:
                require_labels(self.values, line, attribute, attribute.name)


@dataclass(frozen=True)
class SavedSource(Stored, tag="SavedSource"):
    data: int
    path: str | None
    import_options: ImportOptions | None


@dataclass(frozen=True)
class SavedDocument(Stored, tag="SavedDocument"):
    source: SavedSource
    pasted_text: str | None
    recipe: Recipe
    earlier: tuple[Recipe, ...]
    later: tuple[Recipe, ...]


@dataclass(frozen=True)
class SavedSetup(Stored, tag="SavedSetup"):
    source: SavedSource
    recipe: Recipe
    settings: tuple[Configurable, ...]
    """The scheme, and then the conditions."""
    file_stamps: tuple[tuple[int, int] | None, ...]


@dataclass(frozen=True)
class SavedEntry(Stored, tag="SavedEntry"):
    number: int
    seconds: float | None
    setup: SavedSetup | None
    result: int
    test_data: int | None

    def validate(self) -> None:
        require(
            self.number > 0 and 0 <= (self.seconds or 0) < np.inf, "a run has an impossible number or time"
        )


@dataclass(frozen=True)
class SavedTab(Stored, tag="SavedTab"):
    title: str
    settings: tuple[Configurable, ...]
    views: tuple[str, ...]
    is_live: bool
    entries: tuple[SavedEntry, ...]
    shown: int | None
    """The number of the entry that is shown."""

    def validate(self) -> None:
        require(0 < len(set(self.views)) == len(self.views) <= 2, "a tab has neither one view nor two")


@dataclass(frozen=True)
class Outline(Stored, tag="Outline"):
    document: SavedDocument
    tabs: tuple[SavedTab, ...]
    front_tab: str
    experiment: Design = Design()


@dataclass(frozen=True, eq=False)
class WorkspaceFile(Stored, tag="WorkspaceFile"):
    outline: Outline
    parts: tuple[Stored, ...]


def get_part(parts: Sequence[object], number: int, kind: type[Kind]) -> Kind:
    require(0 <= number < len(parts), "a part is missing")
    return expect(parts[number], kind)


def expect(value: object, kind: type[Kind]) -> Kind:
    require(isinstance(value, kind), f"there is a {type(value).__name__} where a {kind.__name__} should be")
    return value  # type: ignore[return-value]
