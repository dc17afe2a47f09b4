"""Principal component analysis: the directions in which the rows vary most.

Hotelling (1933), Analysis of a complex of statistical variables into principal components.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer.core.arrays import Floats, read_only
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.system.blas import single_threaded_blas
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.summary import moments
from explorer.filters.base import Chain, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.learned.nominal_to_binary import NominalToBinary
from explorer.filters.learned.replace_missing import ReplaceMissingValues

MAX_COLUMNS = 3000
"""The time to find eigenvectors grows with the cube of this number."""
_VALUES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Components(Stored, tag="Components"):
    """The components of some attributes, the one with the most variance first.

    A *column* is a numeric attribute, or the 0/1 indicator of a label. Constant columns are left out.
    """

    source: Schema
    encoding: Chain
    """Makes the columns from the attributes of `source`, and fills in missing values."""
    means: Floats
    scales: Floats
    """What each column is divided by: its standard deviation, or 1."""
    variances: Floats
    """The variance along each component, which is its eigenvalue."""
    loadings: Floats
    """The weight of each column in each component, indexed [component, column]."""

    @property
    def column_names(self) -> list[str]:
        return [attribute.name for attribute in self.encoding.output(self.source).attributes]

    @property
    def shares(self) -> Floats:
        """Each component's fraction of the total variance."""
        return self.variances / self.variances.sum()

    def count_covering(self, share: float) -> int:
        """The fewest components that together have this fraction of the variance."""
        return min(int(np.searchsorted(self.shares.cumsum(), share - 1e-12)) + 1, len(self.variances))

    def first(self, count: int) -> Components:
        """With the loadings of only so many components. All the variances are kept."""
        return replace(self, loadings=read_only(self.loadings[:count].copy(), np.float64))

    @single_threaded_blas()
    def project(self, data: Dataset, progress: Progress) -> Floats:
        """Where rows with the attributes of `source` lie, indexed [component, position]."""
        encoding, projecting = progress.split(2)
        columns = self.encoding.apply(data.with_schema(self.source), encoding)
        scores = np.empty((len(self.loadings), len(data)))
        for rows, values in _scaled_blocks(columns, self.means, self.scales, projecting):
            scores[:, rows] = self.loadings @ values
        return scores

    def validate(self) -> None:
        width = len(self.column_names)
        for numbers in (self.means, self.scales, self.variances):
            require_shape(numbers, (width,), "the components' columns")
        require(self.loadings.ndim == 2 and self.loadings.shape[1] == width, "a loading has no column")
        require((self.scales > 0).all(), "a column of the components has no scale")


def analysed_attributes(schema: Schema) -> list[int]:
    """The attributes that components are made from: all but the class and free text."""
    return [j for j in schema.predictors if schema.measurable[j]]


@single_threaded_blas()
def find_components(data: Dataset, progress: Progress, standardize: bool = True) -> Components:
    """The components of all the attributes of `data`, so leave out the class with `data.select` first.

    They are the eigenvectors of the correlation matrix or, without `standardize`, of the covariance matrix.
    """
    data = data.with_schema(Schema(data.attributes, None))
    preparing, measuring, summing, solving = progress.split([2, 1, 3, 2])
    encoding, columns = _encoded(data, preparing)
    found = moments(columns, range(len(columns.attributes)), measuring)
    varying = np.flatnonzero((found.maximum > found.minimum) & (found.deviation > 0))
    if not len(varying):
        raise UnsuitableData("Principal components need an attribute that varies, besides the class")
    selection = Rewrite.keeping(columns.schema, varying.tolist())
    means, scales = found.mean[varying], found.deviation[varying] if standardize else np.ones(len(varying))
    matrix = _covariance(selection.apply(columns, Progress()), means, scales, summing)
    numbers = (means, scales, *_eigenvalues_and_vectors(matrix, solving))
    return Components(
        data.schema, Chain((*encoding, selection)), *(read_only(array, np.float64) for array in numbers)
    )


def _encoded(data: Dataset, progress: Progress) -> tuple[list[Transform], Dataset]:
    """The steps that turn the attributes into numbers with none missing, and their result."""
    width = sum(len(a.labels) if len(a.labels) > 2 else 1 for a in data.attributes)
    if not 0 < width <= MAX_COLUMNS:
        raise UnsuitableData(
            f"Principal components need from 1 to {MAX_COLUMNS:,} numeric attributes and labels, besides the "
            f"class, and this data has {width:,}" + (": remove or select attributes first" if width else "")
        )
    links = []
    for step, part in zip((ReplaceMissingValues(), NominalToBinary()), progress.split(2), strict=True):
        fitting, applying = part.split(2)
        links.append(step.fit(data, fitting))
        data = links[-1].apply(data, applying)
    return links, data


def _covariance(columns: Dataset, means: Floats, scales: Floats, progress: Progress) -> Floats:
    products = np.zeros((len(means), len(means)))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, values in _scaled_blocks(columns, means, scales, progress):
            values *= np.sqrt(columns.weights[rows])
            products += values @ values.T
    if not np.isfinite(products).all() or not products.any():
        raise UnsuitableData("Some values are too large or too small for principal components: rescale them")
    return products / (columns.weights.sum() - 1)


def _eigenvalues_and_vectors(matrix: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """The largest eigenvalue comes first, and each line is a vector.

    A vector's sign is arbitrary, and a library's choice depends on rounding. Here the largest entry is made
    positive while the matrix is tridiagonal. Then all machines agree, and mostly with Weka too.
    """
    from scipy.linalg import eigh_tridiagonal, hessenberg

    reduced, rotation = hessenberg(matrix[::-1, ::-1], calc_q=True)  # Weka starts from the last column
    progress.report(0.6)
    values, vectors = eigh_tridiagonal(reduced.diagonal(), reduced.diagonal(-1))
    progress.report(0.8)
    largest = -1 - abs(vectors[::-1]).round(9).argmax(axis=0)  # the last of equals
    vectors *= np.sign(vectors[largest, np.arange(len(values))])
    return np.maximum(values[::-1], 0), (rotation @ vectors).T[::-1, ::-1]


def _scaled_blocks(
    columns: Dataset, means: Floats, scales: Floats, progress: Progress
) -> Iterator[tuple[slice, Floats]]:
    """The centred and scaled values, some rows at a time, so that a sparse table is never dense at once."""
    for rows in blocks(len(columns), max(_VALUES_AT_ONCE // len(means), 1)):
        progress.report(rows.start / len(columns))
        values = columns.take(rows).values
        # An infinite value counts as missing, as it did for the mean.
        yield rows, np.where(np.isinf(values), 0, values - means[:, None]) / scales[:, None]
