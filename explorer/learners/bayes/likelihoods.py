"""What NaiveBayes knows of each attribute, and Bayes' rule, which turns that into class probabilities."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns as in_pieces
from explorer.data.schema import Schema
from explorer.learners.bayes.densities import Curves
from explorer.learners.bayes.masses import LEAST_FACTOR, add_log_masses

_TINY = 1e-75
_MANY_ROWS = 30_000


@dataclass(frozen=True, eq=False)
class Evidence(Stored, tag="Evidence"):
    schema: Schema
    head_start: float
    """What every count starts at: 1 (Laplace's correction), or 0."""
    class_weights: Floats
    label_counts: Floats
    """Of the nominal predictors, as a Tally gives them."""
    curves: Curves | None
    """Of the numeric predictors, if there are any."""

    @property
    def kinds(self) -> tuple[Ints, Ints]:
        """The nominal predictors, and the numeric ones."""
        return self.schema.predictors_by_kind

    @property
    def _starts(self) -> Ints:
        return self.schema.label_starts

    @property
    def class_counts(self) -> Floats:
        return self.class_weights + self.head_start

    @property
    def prior(self) -> Floats:
        counts = self.class_counts
        return counts / counts.sum()

    def place(self, attribute: int) -> int:
        """Where a predictor stands among those of its kind."""
        nominal, numeric = self.kinds
        return int(
            (nominal if self.schema.attributes[attribute].is_nominal else numeric).searchsorted(attribute)
        )

    def counts(self, attribute: int) -> Floats:
        """Of a nominal attribute, indexed [label, class], with the head start."""
        place = self.place(attribute)
        return self.label_counts[self._starts[place] : self._starts[place + 1] - 1] + self.head_start

    def likelihoods(self, attribute: int) -> Floats:
        """The chance of each [label, class] of a nominal attribute, to the power of its weight."""
        place = self.place(attribute)
        return self._likelihoods[self._starts[place] : self._starts[place + 1] - 1]

    @lazy
    def _likelihoods(self) -> Floats:
        chances = _likelihoods(self.label_counts + self.head_start, self._starts)
        powers = self._attribute_weights[self.kinds[0]]
        if (powers == 1).all():
            return chances
        # As in Weka, a great weight must not round a chance down to 0.
        return np.maximum(
            chances ** powers.repeat(np.diff(self._starts))[:, None], LEAST_FACTOR * (chances > 0)
        )

    @lazy
    def _attribute_weights(self) -> Floats:
        return read_only([attribute.weight for attribute in self.schema.attributes], np.float64)

    def posterior(self, data: Dataset, progress: Progress) -> Floats:
        if data.is_whole or len(data) < _MANY_ROWS:
            return self._posterior(data.store.dense(), data.rows, progress)
        order = data.rows.argsort()  # so that columns too long for the caches are read front to back
        result = np.empty((len(data), len(self.class_weights)))
        result[order] = self._posterior(data.store.dense(), read_only(data.rows[order], np.int32), progress)
        return result

    def _posterior(self, values: Floats, all_rows: Ints, progress: Progress) -> Floats:
        nominal, numeric = self.kinds
        result, prior, likelihoods = (
            np.empty((len(all_rows), len(self.class_weights))),
            self.prior,
            self._likelihoods,
        )

        def weigh(block: slice) -> None:
            rows, products = all_rows[block], result[block]
            _multiply_labels(prior, likelihoods, self._starts, values, nominal, rows, products)
            if self.curves:
                scores, powers = np.zeros((len(prior), len(rows))), self._attribute_weights
                add_log_masses(
                    self.curves.shapes, 0, values, numeric, powers, rows, scores, progress.kernel_progress
                )
                _multiply_masses(scores, products)
            _normalise(products)

        in_pieces(weigh, len(all_rows), len(prior) * max(len(nominal), 16), progress)
        return result

    def validate(self) -> None:
        require(self.schema.class_index is not None, "NaiveBayes has no class")
        classes, numeric = len(self.schema.class_attribute.labels), self.kinds[1]
        require_shape(self.class_weights, (classes,), "the class weights")
        require_shape(self.label_counts, (self._starts[-1], classes), "the label counts")
        found = self.curves.total.shape if self.curves else (0, classes)
        require(found == (len(numeric), classes), "the curves are of other attributes")


@kernel
def _likelihoods(counts: Floats, starts: Ints) -> Floats:
    """A missing value gets 1, which leaves it out. A class with no counts finds all labels alike."""
    chances = np.ones(counts.shape)
    for place in range(len(starts) - 1):
        labels = range(starts[place], starts[place + 1] - 1)
        for column in range(counts.shape[1]):
            total = 0.0
            for label in labels:
                total += counts[label, column]
            for label in labels:
                chances[label, column] = counts[label, column] / total if total > 0 else 1 / len(labels)
    return chances


@kernel
def _multiply_labels(
    prior: Floats,
    chances: Floats,
    starts: Ints,
    values: Floats,
    attributes: Ints,
    rows: Ints,
    products: Floats,
) -> None:
    """In attribute order, so that classes tie exactly where they tie in Weka."""
    for position in range(len(rows)):
        for column, chance in enumerate(prior):
            products[position, column] = chance
    for place, attribute in enumerate(attributes):
        codes, first, missing = values[attribute], starts[place], starts[place + 1] - 1
        for position, row in enumerate(rows):
            label, largest = missing if math.isnan(codes[row]) else first + int(codes[row]), 0.0
            for column in range(len(prior)):
                products[position, column] *= chances[label, column]
                largest = max(largest, products[position, column])
            if largest < _TINY:
                for column in range(len(prior)):
                    products[position, column] *= 1 / _TINY


@kernel
def _multiply_masses(scores: Floats, products: Floats) -> None:
    """By the exponentials of `scores[class, row]`, and by whatever makes each row's largest 1."""
    highest = np.full(len(products), -1e300)
    for column in range(len(scores)):
        for row in range(len(products)):
            scores[column, row] += np.log(products[row, column])
            highest[row] = max(highest[row], scores[column, row])
    for column in range(len(scores)):
        for row in range(len(products)):
            products[row, column] = math.exp(scores[column, row] - highest[row])


@kernel
def _normalise(products: Floats) -> None:
    """A row whose every class is ruled out stays 0: unclassified."""
    for row in range(len(products)):
        total = 0.0
        for column in range(products.shape[1]):
            total += products[row, column]
        for column in range(products.shape[1] if total > 0 else 0):
            products[row, column] /= total
