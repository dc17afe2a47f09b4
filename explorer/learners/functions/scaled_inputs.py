"""Rows as numbers of about the same size, for learners that add up or compare all the attributes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.learners.base import Learner
from explorer.learners.boosting.gradient_boosting import GradientBoosting
from explorer.learners.boosting.trees import LEAF

Singles = NDArray[np.float32]

MOST_ATTRIBUTES = 2000
_NUMBER, _IS_MISSING = -1, -2
_MOST_LABELS = 64
_KNOTS = 65
_ROWS_FOR_QUANTILES = 20_000
_SHARES = np.linspace(0, 1, _KNOTS)
_NORMAL_SCORES = np.array([NormalDist().inv_cdf(0.005 + 0.99 * share) for share in _SHARES])
_FURTHEST = 5.0
"""In standard deviations. Values further out are drawn in smoothly."""
_LEAST_FACTOR = 0.1


@dataclass(frozen=True, eq=False)
class ScaledInputs(Stored, tag="ScaledInputs"):
    """An input is a scaled number, or 1 for a label, or 1 for a missing value. A missing number gives 0."""

    attributes: Ints
    labels: Ints
    """Each input's label, or else _NUMBER or _IS_MISSING."""
    knots: Floats
    heights: Floats
    """Both are indexed [input, knot]. A number is scaled by the straight lines through these points."""
    factors: Floats

    def __len__(self) -> int:
        return len(self.attributes)

    @classmethod
    def of(cls, data: Dataset, by_rank: bool, progress: Progress) -> ScaledInputs:
        sample, none = data.take(slice(None, None, len(data) // _ROWS_FOR_QUANTILES + 1)), np.zeros(_KNOTS)
        inputs = []
        for j in data.schema.predictors:
            progress.check()
            values = sample.column(j)
            known = values[np.isfinite(values)]
            if 0 < len(known) < len(values):
                inputs.append((j, _IS_MISSING, none, none))
            if not len(known) or known.min() == known.max():
                continue
            if data.attributes[j].is_numeric:
                inputs.append((j, _NUMBER, *_scaling(known, by_rank)))
            else:
                counts = np.bincount(known.astype(np.intp))
                commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_LABELS)]
                inputs += [(j, label, none, none) for label in commonest.tolist()]
        attributes, labels, knots, heights = zip(*inputs, strict=True) if inputs else ((),) * 4
        across, up = (np.array(each, np.float64).reshape(-1, _KNOTS) for each in (knots, heights))
        return cls(
            np.array(attributes, np.int32), np.array(labels, np.int32), across, up, np.ones(len(inputs))
        )

    def weighted(self, importance: Floats) -> ScaledInputs:
        """With larger inputs for the attributes of greater importance. Their mean square stays as it was."""
        if not (len(self) and importance.any()):
            return self
        factors = np.maximum((importance[self.attributes] / importance.max()) ** (1 / 3), _LEAST_FACTOR)
        return replace(self, factors=factors / np.sqrt(np.mean(factors**2)))

    def matrix(self, data: Dataset, progress: Progress) -> Singles:
        """Indexed [row, input]. With no inputs, it has one column of zeros."""
        found, attribute, values = np.zeros((max(len(self), 1), len(data)), np.float32), -1, np.empty(0)
        for number, (j, label) in enumerate(zip(self.attributes.tolist(), self.labels.tolist(), strict=True)):
            progress.check()
            attribute, values = j, values if j == attribute else data.column(j)
            if label == _NUMBER:  # halved, so that the difference of two huge numbers cannot overflow
                scaled = np.nan_to_num(np.interp(values / 2, self.knots[number] / 2, self.heights[number]))
                scaled = scaled.clip(-_FURTHEST, _FURTHEST)  # between tiny numbers, the slope can be infinite
            else:
                scaled = np.isnan(values) if label == _IS_MISSING else values == label
            found[number] = scaled * self.factors[number]
        return np.ascontiguousarray(found.T)

    def validate_against(self, schema: Schema) -> None:
        count = self.attributes.size
        for array in (self.attributes, self.labels, self.factors):
            require_shape(array, (count,), "the inputs")
        for table in (self.knots, self.heights):
            require_shape(table, (count, _KNOTS), "the scaling of the inputs")
        require(np.isin(self.attributes, schema.predictors).all(), "an input is not a predictor")


def _scaling(values: Floats, by_rank: bool) -> tuple[Floats, Floats]:
    knots, size = np.quantile(values, _SHARES, method="nearest"), np.abs(values).max()
    if by_rank:
        _, tie_of_knot, sizes = np.unique(knots, return_inverse=True, return_counts=True)
        return knots, (np.bincount(tie_of_knot, _NORMAL_SCORES) / sizes)[tie_of_knot]
    scores = (knots / size - (values / size).mean()) / ((values / size).std() or 1.0)
    return knots, scores / np.sqrt(1 + (scores / _FURTHEST) ** 2)


@dataclass(frozen=True)
class ScaledLearner(Learner):
    """A learner that reads ScaledInputs."""

    predicts_numbers = True
    listed = False

    by_rank: bool = parameter(
        False, "scaleByRank", "-ranks", "Scale by rank",
        "Spread each numeric attribute like a normal curve. It helps with skewed ones.",
    )  # fmt: skip
    weighs_attributes: bool = parameter(
        False, "weighAttributes", "-weigh", "Weigh the attributes",
        "Make the attributes larger that a short run of gradient boosting finds useful.",
    )  # fmt: skip

    def training_rows(self, data: Dataset) -> Dataset:
        return GradientBoosting().training_rows(data)

    def refusal(self, data: Dataset) -> str | None:
        if len(data.schema.predictors) > MOST_ATTRIBUTES:
            return f"{self.scheme_name()} takes at most {MOST_ATTRIBUTES:,} attributes: select fewer"
        return super().refusal(data) or GradientBoosting().refusal(data)

    def inputs(self, data: Dataset, progress: Progress) -> ScaledInputs:
        inputs = ScaledInputs.of(data, self.by_rank, progress)
        if len(inputs) * len(data) > 1 << 30:
            raise UnsuitableData(f"{len(data):,} rows of {len(inputs):,} inputs are too many: take a sample")
        if not self.weighs_attributes:
            return inputs
        boosted: Any = GradientBoosting(iterations=30, learning_rate=0.2, attribute_percent=50).learn(
            data, progress
        )
        tests = boosted.trees.nodes[boosted.trees.nodes["column"] != LEAF]
        gains = np.bincount(boosted.binning.attributes[tests["column"]], tests["gain"], len(data.attributes))
        return inputs.weighted(gains.astype(np.float64))


def scaled_targets(data: Dataset) -> tuple[Singles, Floats]:
    """A column of 0 and 1 for each class, or the standardised number; and that number's mean and spread."""
    if data.schema.class_attribute.is_nominal:
        return (data.classes[:, None] == np.arange(data.schema.class_count)).astype(np.float32), np.array(
            [0, 1.0]
        )
    size = np.abs(data.target).max() or 1.0
    mean, spread = np.average(data.target / size, weights=data.weights), (data.target / size).std()
    return ((data.target / size - mean) / (spread or 1.0)).astype(np.float32)[:, None], np.array(
        [mean, spread]
    ) * size


def as_distribution(scores: Floats, schema: Schema, scale: Floats) -> Floats:
    """The number in its own units, or the softmax of the classes' scores."""
    if schema.class_attribute.is_numeric:
        return scale[0] + scale[1] * scores
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
