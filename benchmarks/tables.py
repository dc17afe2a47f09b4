"""The tables that are timed, in the forms that Fantail and its peers take."""

import functools
import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import explorer
from explorer.core.system.files import resource
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema

_PUBLISHED = Path(__file__).parents[2] / "shared" / "published"


@dataclass(frozen=True)
class Table:
    data: Dataset

    def dataset(self) -> Dataset:
        """The same values with nothing sorted or cached."""
        return Dataset.build(self.data.schema, self.data.values, self.data.weights, name=self.data.name)

    @functools.cached_property
    def x(self) -> NDArray[np.float64]:
        """A row for each row, with nominal values as codes."""
        return np.ascontiguousarray(self.data.values[list(self.data.schema.predictors)].T)

    @functools.cached_property
    def y(self) -> NDArray[np.generic]:
        return self.data.classes if self.data.schema.class_attribute.is_nominal else self.data.target

    def arff(self) -> Path:
        return self.file(".arff")

    def file(self, suffix: str) -> Path:
        from explorer.formats.writing import save

        digest = hashlib.sha256(repr(self.data.schema).encode())
        for array in (self.data.values, self.data.weights):
            digest.update(array.data)
        path = Path(tempfile.gettempdir()) / "fantail-benchmarks" / f"{digest.hexdigest()[:16]}{suffix}"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            save(self.data, path)
        return path


Maker = Callable[[int], Table]
"""Makes a table of so many rows."""


def sample(name: str) -> Table:
    return Table(explorer.load(next(resource("samples").glob(f"{name}.arff*"))))


def published(name: str) -> Table:
    """A public file such as letter. Raises FileNotFoundError, which skips the case, where they are absent."""
    return Table(explorer.load((_PUBLISHED / f"{name}.arff").resolve(strict=True)))


@functools.lru_cache(maxsize=2)
def numeric(rows: int, classes: int = 3, attributes: int = 20, decimals: int = 4) -> Table:
    """The standard table."""
    from sklearn.datasets import make_classification

    x, y = make_classification(
        rows,
        attributes,
        n_informative=10,
        n_redundant=4,
        n_classes=classes,
        n_clusters_per_class=3,
        flip_y=0.03,
        random_state=0,
    )
    columns = [Attribute(f"x{j}") for j in range(attributes)]
    columns.append(Attribute("class", "nominal", tuple(f"c{k}" for k in range(classes))))
    return _table(columns, np.vstack([x.round(decimals).T + 0.0, y]))  # adding 0 turns -0 into 0


def regression(rows: int) -> Table:
    """The standard attributes, with a noisy nonlinear function of them to predict."""
    base = numeric(rows)
    x = base.x.T
    y = x[0] * x[1] + 3 * np.sin(x[2]) + x[3:8].sum(axis=0) + np.random.default_rng(0).normal(size=rows)
    return _table([*base.data.attributes[:-1], Attribute("y")], np.vstack([x, y.round(4)]))


def mostly_nominal(rows: int) -> Table:
    """The standard table with 16 attributes cut into 3 to 8 labels."""
    base = numeric(rows).data
    columns, values = list(base.attributes), base.values.copy()
    for j in range(16):
        count = 3 + j % 6
        values[j] = np.searchsorted(np.quantile(values[j], np.arange(1, count) / count), values[j])
        columns[j] = Attribute(columns[j].name, "nominal", tuple(f"v{v}" for v in range(count)))
    return _table(columns, values)


def only_nominal(rows: int) -> Table:
    data = mostly_nominal(rows).data
    return Table(data.select([j for j, attribute in enumerate(data.attributes) if attribute.is_nominal]))


def with_missing(rows: int) -> Table:
    base = numeric(rows).data
    values = base.values.copy()
    values[:-1][np.random.default_rng(0).random(values[:-1].shape) < 0.2] = np.nan
    return _table(list(base.attributes), values)


def skewed(rows: int) -> Table:
    """The standard table with log-normal attributes, as prices and incomes are."""
    base = numeric(rows).data
    values = base.values.copy()
    values[:-1] = np.exp(values[:-1] / values[:-1].std(axis=1, keepdims=True)).round(4)
    return _table(list(base.attributes), values)


def tied(rows: int) -> Table:
    """The standard table in whole numbers, so that each attribute has few distinct values."""
    return numeric(rows, decimals=0)


def _table(columns: list[Attribute], values: NDArray[np.float64]) -> Table:
    return Table(Dataset.build(Schema.with_last_as_class(tuple(columns)), values, name="generated"))
