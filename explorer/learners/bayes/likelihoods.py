"""Bayes' rule with independent attributes: P(class | row) ∝ P(class) × ∏ P(value | class)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.sparse import Sparse, each_entry, from_entries, is_read_sparsely, sparse_columns
from explorer.learners.bayes.densities import MIN_LIKELIHOOD, Densities

_RESCALE_BELOW = 1e-75
_VALUES_PER_BLOCK = 1 << 18


@dataclass(frozen=True, eq=False)
class Likelihoods(Stored, tag="Evidence"):
    """What NaiveBayes learns: the prior P(class), and the likelihood P(value | class) of every value."""

    stored_names: ClassVar = {"laplace": "head_start", "densities": "curves"}

    schema: Schema
    laplace: float
    """What every count starts at: 1 (Laplace's correction), or 0."""
    class_weights: Floats
    label_counts: Floats
    """For the nominal predictors, as `class_counts.label_counts` gives them."""
    densities: Densities | None
    """For the numeric predictors, if there are any."""

    def posterior(self, data: Dataset, progress: Progress) -> Floats:
        """P(class | row), indexed [row, class]. A row for which every class is ruled out gets zeros."""
        nominal, numeric = self.schema.predictors_by_kind
        of_nominal, of_numeric = progress.split([len(nominal), 5 * len(numeric)])
        products = np.tile(self.prior, (len(data), 1))
        if is_read_sparsely(data, len(nominal)):
            with np.errstate(divide="ignore"):
                logs = np.log(products) + self._sparse_label_logs(sparse_columns(data, nominal))
            if self.densities:
                self._add_density_logs(self.densities, data, logs, of_numeric)
            products = _with_largest_one(logs)
        else:
            for block, values in _read_blocks(data, nominal, of_nominal):
                _multiply(products, self._label_likelihoods, self.schema.label_starts[block.start :], values)
            if self.densities:  # they can be tiny, so we add their logarithms
                with np.errstate(divide="ignore"):
                    logs = np.log(products)
                self._add_density_logs(self.densities, data, logs, of_numeric)
                products = _with_largest_one(logs)
        totals = products.cumsum(axis=1)[:, -1:]  # adds the classes in order, as Weka does
        return products / np.where(totals > 0, totals, 1)

    def _add_density_logs(
        self, densities: Densities, data: Dataset, logs: Floats, progress: Progress
    ) -> None:
        numeric = self.schema.predictors_by_kind[1]
        if is_read_sparsely(data, len(numeric)):
            densities.add_sparse_logs(sparse_columns(data, numeric), self._powers[numeric], logs, progress)
            return
        for block, values in _read_blocks(data, numeric, progress):
            densities.add_logs(block, values, self._powers[numeric[block]], logs, progress)

    def _sparse_label_logs(self, columns: Sparse) -> Floats:
        """Σ log P(label | class), indexed [row, class]: that of the first labels, with corrections."""
        starts, likelihoods = self.schema.label_starts, self._label_likelihoods
        first, sizes = starts[:-1], np.diff(starts)
        labels = each_entry(columns, first) + np.fmin(columns.data, each_entry(columns, sizes - 1))
        has_label = from_entries(
            columns.indices, labels, np.ones(len(labels)), (columns.shape[1], starts[-1])
        )

        def sums(terms: Floats) -> Floats:
            return terms[first].sum(axis=0) + has_label @ (terms - terms[first].repeat(sizes, axis=0))

        # The logarithm of 0 cannot be taken out of a sum again, so such factors are counted apart.
        is_zero = likelihoods == 0
        return np.where(sums(is_zero.astype(np.float64)) > 0, -np.inf, sums(np.log(likelihoods + is_zero)))

    @property
    def class_counts(self) -> Floats:
        return self.class_weights + self.laplace

    @property
    def prior(self) -> Floats:
        return self.class_counts / self.class_counts.sum()

    @lazy
    def _label_likelihoods(self) -> Floats:
        """P(label | class), raised to the attribute's weight. It is laid out like `label_counts`."""
        starts = self.schema.label_starts
        sizes, missing = np.diff(starts), starts[1:] - 1
        counts = self.label_counts + self.laplace
        counts[missing] = 0
        totals = np.add.reduceat(counts, starts[:-1]).repeat(sizes, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):  # with no counts, all labels are equally likely
            likelihoods = np.where(totals > 0, counts / totals, 1 / (sizes - 1).repeat(sizes)[:, None])
        likelihoods[missing] = 1  # which leaves a missing value out of the product
        powers = self._powers[self.schema.predictors_by_kind[0]].repeat(sizes)[:, None]
        if (powers == 1).all():
            return likelihoods
        # As in Weka, a large weight must not round a likelihood down to 0.
        return np.maximum(likelihoods**powers, MIN_LIKELIHOOD * (likelihoods > 0))

    @lazy
    def _powers(self) -> Floats:
        """Each attribute's likelihood is raised to the power of its weight."""
        return np.array([attribute.weight for attribute in self.schema.attributes], np.float64)

    def index_in_kind(self, attribute: int) -> int:
        """A predictor's index among the nominal predictors, or among the numeric ones."""
        nominal, numeric = self.schema.predictors_by_kind
        same_kind = nominal if self.schema.attributes[attribute].is_nominal else numeric
        return int(same_kind.searchsorted(attribute))

    def counts(self, attribute: int) -> Floats:
        """The counts of a nominal attribute, with Laplace's correction. Indexed [label, class]."""
        return self.label_counts[self._labels(attribute)] + self.laplace

    def of_labels(self, attribute: int) -> Floats:
        """The likelihoods of a nominal attribute, raised to its weight. Indexed [label, class]."""
        return self._label_likelihoods[self._labels(attribute)]

    def _labels(self, attribute: int) -> slice:
        j, starts = self.index_in_kind(attribute), self.schema.label_starts
        return slice(starts[j], starts[j + 1] - 1)

    def validate(self) -> None:
        require(self.schema.class_index is not None, "NaiveBayes has no class")
        classes, numeric = len(self.schema.class_attribute.labels), self.schema.predictors_by_kind[1]
        require_shape(self.class_weights, (classes,), "the class weights")
        require_shape(self.label_counts, (self.schema.label_starts[-1], classes), "the label counts")
        found = self.densities.total.shape if self.densities else (0, classes)
        require(found == (len(numeric), classes), "the curves are of other attributes")


def _with_largest_one(logs: Floats) -> Floats:
    """The products, scaled so that each row's largest is 1."""
    return np.exp(logs - logs.max(axis=1, keepdims=True, initial=-1e300))


def _read_blocks(data: Dataset, attributes: Ints, progress: Progress) -> Iterator[tuple[slice, Floats]]:
    """A few of the attributes at a time, and their values[attribute, row]."""
    rows = len(data) if data.store.is_sparse else max(len(data.store.row_ids), len(data))
    for block in blocks(len(attributes), max(_VALUES_PER_BLOCK // max(rows, 1), 1)):
        yield block, data.block(attributes[block])
        progress.report(block.stop / len(attributes))


@kernel
def _multiply(products: Floats, likelihoods: Floats, starts: Ints, values: Floats) -> None:
    """Multiply `products[row, class]` by the likelihood of each label in `values[attribute, row]`.

    Logarithms would round differently, and classes would no longer tie exactly where they tie in Weka.
    """
    for j, column in enumerate(values):
        first, missing = starts[j], starts[j + 1] - 1
        for row, value in enumerate(column):
            label, largest = missing if math.isnan(value) else first + int(value), 0.0
            for c in range(products.shape[1]):
                products[row, c] *= likelihoods[label, c]
                largest = max(largest, products[row, c])
            if largest < _RESCALE_BELOW:  # or thousands of factors would underflow to 0
                for c in range(products.shape[1]):
                    products[row, c] *= 1 / _RESCALE_BELOW
