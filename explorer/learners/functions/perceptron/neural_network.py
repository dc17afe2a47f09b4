"""A neural network trained as is usual today. `learner.py` has the textbook's, which is also Weka's."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.core.system.blas import single_threaded_blas
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size
from explorer.learners.functions.perceptron.adam import forward, layer, train
from explorer.learners.functions.scaled_inputs import (
    ScaledInputs,
    ScaledLearner,
    as_distribution,
    scaled_targets,
)

_STEPS_AT_ONCE = 500
_BLOCK_ROWS = 4096
_RISING_SHARE = 0.1


@dataclass(frozen=True)
class NeuralNetwork(ScaledLearner):
    """Two hidden layers, Adam with weight decay, and a learning rate that rises and then falls to 0."""

    title = "Neural network, trained by Adam"
    summary = "A network of two hidden layers that learns from small batches of rows."

    units: int = parameter(
        64, "hiddenUnits", "-H", "Units per layer", "In each of the two hidden layers.",
        low=1, high=1024, slider=(4, 256), logarithmic=True, main=True,
    )  # fmt: skip
    steps: int = parameter(
        1000, "numSteps", "-steps", "Steps", "Each step learns from one batch. Too many overfit.",
        low=1, high=10**7, slider=(30, 30_000), logarithmic=True, main=True,
    )  # fmt: skip
    rate: float = parameter(
        0.01, "learningRate", "-L", "Highest learning rate", "About how far one step moves a weight.",
        low=0, high=1, exclusive=True, slider=(0.001, 0.1), logarithmic=True,
    )  # fmt: skip
    decay: float = parameter(
        0.1, "weightDecay", "-decay", "Weight decay", "Each step shrinks the weights by this times the rate.",
        low=0, high=1, slider=(0, 1),
    )  # fmt: skip
    batch: int = parameter(
        64, "batchRows", "-batch", "Rows per batch", "How many rows each step learns from.",
        low=1, high=4096, slider=(8, 512), logarithmic=True,
    )  # fmt: skip
    seed: int = seed_parameter()

    @single_threaded_blas()
    def learn(self, data: Dataset, progress: Progress) -> Model:
        preparing, training = progress.split([1, 9])
        inputs, (targets, scale) = self.inputs(data, preparing), scaled_targets(data)
        rows, random = inputs.matrix(data, preparing), np.random.default_rng(self.seed % 2**32)
        sizes = np.array([rows.shape[1], self.units, self.units, targets.shape[1]], np.int64)
        state = np.zeros((3, _weight_count(sizes)), np.float32)
        for number in range(2):  # the last layer starts at 0, and so predicts the same for every row
            matrix = layer(state[0], sizes, number)[0]
            matrix[:] = random.normal(0, len(matrix) ** -0.5, matrix.shape)
        done = (np.arange(self.steps) + 0.5) / self.steps
        rates = self.rate * np.minimum(done / _RISING_SHARE, (1 - done) / (1 - _RISING_SHARE))
        given = state, sizes, rows, targets, (data.weights / data.weights.mean()).astype(np.float32)
        for some in blocks(self.steps, max(_STEPS_AT_ONCE, len(rows) // self.batch)):
            count = (some.stop - some.start) * self.batch
            epochs = [random.permutation(len(rows)) for _ in range(math.ceil(count / len(rows)))]
            batches = np.concatenate(epochs)[:count].reshape(-1, self.batch)
            train(*given, batches, rates[some].astype(np.float32), self.decay, training.kernel_progress)
            training.report(some.stop / self.steps)
        return NeuralNetworkModel(data.schema, inputs, sizes, state[0].astype(np.float64), scale)


def _weight_count(sizes: Longs) -> int:
    return sum((before + 1) * after for before, after in itertools.pairwise(sizes.tolist()))


@dataclass(frozen=True, eq=False)
class NeuralNetworkModel(Model, tag="NeuralNetworkModel"):
    inputs: ScaledInputs
    sizes: Longs
    weights: Floats
    scale: Floats

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        rows, weights = self.inputs.matrix(data, progress), self.weights.copy()
        scores = np.empty((len(data), self.schema.class_count))
        with single_threaded_blas():
            for block in blocks(len(data), _BLOCK_ROWS):
                progress.report(block.start / len(data))
                values = rows[block].astype(np.float64)  # so that rounding does not depend on the other rows
                for number in range(3):
                    values = forward(weights, self.sizes.copy(), number, values)[0]
                scores[block] = values
        return as_distribution(scores, self.schema, self.scale)

    @property
    def used_attributes(self) -> set[int]:
        return set(self.inputs.attributes.tolist())

    @property
    def size(self) -> Size:
        return Size(len(self.weights), "weight")

    def __str__(self) -> str:
        layers = f"two hidden layers of {counted(int(self.sizes[1]), 'unit')}"
        return f"Neural network, with {counted(len(self.inputs), 'input')}, {layers} and {self.size}\n"

    def validate(self) -> None:
        super().validate()
        self.inputs.validate_against(self.schema)
        require_shape(self.sizes, (4,), "the sizes of the layers")
        ends = max(len(self.inputs), 1), self.schema.class_count
        require(
            self.sizes.min() > 0 and (self.sizes[0], self.sizes[3]) == ends, "the layers do not fit the data"
        )
        require_shape(self.weights, (_weight_count(self.sizes),), "the weights")
        require_shape(self.scale, (2,), "the scale of the class")
