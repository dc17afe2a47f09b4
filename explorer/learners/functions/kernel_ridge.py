"""Kernel ridge regression: a weighted sum of a row's similarities to some of the training rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require_shape
from explorer.core.system.blas import single_threaded_blas
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size
from explorer.learners.functions.scaled_inputs import (
    ScaledInputs,
    ScaledLearner,
    as_distribution,
    scaled_targets,
)

_BLOCK_ROWS = 1024
_SHARPNESS = 5.0
"""A class's score aims at 0 or 1. Times this, it is taken as the logarithm of a probability."""


@dataclass(frozen=True)
class KernelRidge(ScaledLearner):
    """Saunders, Gammerman and Vovk (1998). With few centres, Williams and Seeger (2001)."""

    title = "Kernel ridge"
    summary = "Fits a smooth surface through the rows by least squares, as a sum of bumps around them."

    gamma: float = parameter(
        1.0, "gamma", "-G", "Narrowness of a bump",
        "With 1, the similarity of two rows at the usual distance is about a third.",
        low=0, high=1e6, exclusive=True, slider=(0.03, 30), logarithmic=True, main=True,
    )  # fmt: skip
    ridge: float = parameter(
        0.1, "ridge", "-R", "Ridge", "The larger it is, the smoother the surface.",
        low=1e-6, high=1e9, slider=(0.001, 10), logarithmic=True, main=True,
    )  # fmt: skip
    laplace: bool = parameter(
        False,
        "laplace",
        "-laplace",
        "Pointed bumps",
        "Similarity falls with the distance, not with its square.",
    )
    centres: int = parameter(
        1200, "numCentres", "-centres", "Centres", "The most training rows that get a bump.",
        low=1, high=5000, slider=(10, 3000), logarithmic=True,
    )  # fmt: skip

    @single_threaded_blas()
    def learn(self, data: Dataset, progress: Progress) -> Model:
        from scipy.linalg import cho_factor, cho_solve

        preparing, summing = progress.split([1, 5])
        inputs, (targets, scale) = self.inputs(data, preparing), scaled_targets(data)
        rows, weights = inputs.matrix(data, preparing).astype(np.float64), data.weights / data.weights.mean()
        centres = rows[np.sort(np.random.default_rng(0).permutation(len(rows))[: self.centres])]
        width = 2 * rows.var(axis=0).sum() or 1.0  # the mean squared distance between two rows
        mean, kernel = (
            np.average(targets.astype(np.float64), axis=0, weights=weights),
            (self.gamma, float(width), self.laplace),
        )
        left, right = _similarities(centres, centres, *kernel), targets - mean
        if len(centres) == len(rows):
            left[np.diag_indices_from(left)] += self.ridge / np.maximum(weights, 1e-100)
        else:
            left, right = self.ridge * left, np.zeros((len(centres), len(mean)))
            for block in blocks(len(rows), _BLOCK_ROWS):
                summing.report(block.start / len(rows))
                roots = np.sqrt(weights[block, None])
                part = _similarities(rows[block], centres, *kernel) * roots
                left, right = left + part.T @ part, right + part.T @ ((targets[block] - mean) * roots)
            left[np.diag_indices_from(left)] *= 1 + 1e-10  # equal centres would make it singular
        coefficients = np.ascontiguousarray(cho_solve(cho_factor(left, check_finite=False), right))
        return KernelRidgeModel(data.schema, inputs, centres, coefficients, mean, scale, *kernel)


def _similarities(rows: Floats, centres: Floats, gamma: float, width: float, laplace: bool) -> Floats:
    squares = rows @ (-2 * centres.T)
    squares += (rows**2).sum(axis=1)[:, None]
    squares += (centres**2).sum(axis=1)
    distances = np.maximum(squares, 0, out=squares)
    distances /= width
    if laplace:
        np.sqrt(distances, out=distances)
    distances *= -gamma
    return np.exp(distances, out=distances)


@dataclass(frozen=True, eq=False)
class KernelRidgeModel(Model, tag="KernelRidgeModel"):
    inputs: ScaledInputs
    centres: Floats
    """Indexed [centre, input]."""
    coefficients: Floats
    """Indexed [centre, class]."""
    intercepts: Floats
    scale: Floats
    gamma: float
    width: float
    laplace: bool

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        scores, kernel = (
            np.empty((len(data), self.schema.class_count)),
            (self.gamma, self.width, self.laplace),
        )
        rows = self.inputs.matrix(data, progress)
        with single_threaded_blas():
            for block in blocks(len(data), _BLOCK_ROWS):
                progress.report(block.start / len(data))
                similarities = _similarities(rows[block].astype(np.float64), self.centres, *kernel)
                scores[block] = self.intercepts + similarities @ self.coefficients
        sharpness = _SHARPNESS if self.schema.class_attribute.is_nominal else 1
        return as_distribution(sharpness * scores, self.schema, self.scale)

    @property
    def used_attributes(self) -> set[int]:
        return set(self.inputs.attributes.tolist())

    @property
    def size(self) -> Size:
        return Size(len(self.centres), "centre")

    def __str__(self) -> str:
        kernel = "Laplace" if self.laplace else "Gaussian"
        return (
            f"Kernel ridge, with a {kernel} kernel on {counted(len(self.inputs), 'input')} and {self.size}\n"
        )

    def validate(self) -> None:
        super().validate()
        self.inputs.validate_against(self.schema)
        count, classes = self.coefficients.size // self.schema.class_count, self.schema.class_count
        require_shape(self.centres, (count, max(len(self.inputs), 1)), "the centres")
        require_shape(self.coefficients, (count, classes), "the coefficients")
        require_shape(self.intercepts, (classes,), "the intercepts")
        require_shape(self.scale, (2,), "the scale of the class")
