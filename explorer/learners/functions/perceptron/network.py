"""Layers of nodes, each joined to every node of the layer before it."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from explorer.core.arrays import Floats, Longs
from explorer.core.random import Generator, next_real
from explorer.core.stored import Stored, require, require_shape

MAX_WEIGHTS = 500_000


def weight_count(sizes: Sequence[int]) -> int:
    return sum((before + 1) * nodes for before, nodes in itertools.pairwise(sizes))


@dataclass(frozen=True, eq=False)
class Network(Stored, tag="Network"):
    sizes: Longs
    """The number of inputs, of nodes in each hidden layer, and of outputs."""
    weights: Floats
    """All of `layers`, one after another."""
    has_linear_output: bool
    """Whether the output node gives its sum as it is. All other nodes give the sigmoid of their sum."""

    @classmethod
    def at_random(cls, sizes: Sequence[int], has_linear_output: bool, random: Generator) -> Network:
        """Weights from -0.05 to 0.05. They are drawn in Weka's order, so that a seed gives its network."""
        network = cls(np.array(sizes, np.int64), np.empty(weight_count(sizes)), has_linear_output)
        *hidden, output = layers = network.layers
        parts = [output[:, 0], *(layer[:, 0] for layer in hidden[:1]), *hidden[1:], layers[0][:, 1:].T]
        for part in [*parts, output[:, 1:].T] if hidden else parts:
            part.flat[:] = [next_real(random) * 0.1 - 0.05 for _ in range(part.size)]
        return network

    @property
    def layers(self) -> list[Floats]:
        """For each layer after the inputs, a row for each node: its bias, then the weights of its inputs."""
        shapes = [(nodes, before + 1) for before, nodes in itertools.pairwise(self.sizes.tolist())]
        parts = np.split(self.weights, np.cumsum([nodes * width for nodes, width in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def activations(self, inputs: Floats) -> list[Floats]:
        """The forward pass: the inputs, then the values of each layer. All are indexed [position, node]."""
        values = [inputs]
        for layer in self.layers:
            sums = values[-1] @ layer[:, 1:].T + layer[:, 0]
            is_output = len(values) == len(self.sizes) - 1
            values.append(sums if is_output and self.has_linear_output else expit(sums))
        return values

    def node_numbers(self) -> list[range]:
        """For each of `layers`. Weka numbers the output nodes first."""
        *hidden, outputs = self.sizes[1:].tolist()
        starts = itertools.accumulate(hidden, initial=outputs)
        return [*itertools.starmap(range, itertools.pairwise(starts)), range(outputs)]

    def validate(self) -> None:
        sizes = self.sizes
        require(sizes.ndim == 1 and len(sizes) > 1, "a network has no layers")
        require(sizes[0] >= 0 and (sizes[1:] > 0).all(), "a layer has no nodes")
        require_shape(self.weights, (weight_count(sizes.tolist()),), "the weights")
        require(np.isfinite(self.weights).all(), "a weight is not a number")


class Examples(NamedTuple):
    inputs: Floats
    """Indexed [position, input]."""
    targets: Floats
    """Indexed [position, output]."""
    weights: Floats

    def mean_of(self, squared_errors: Floats) -> Floats:
        """From a weighted sum over all rows and outputs to the mean."""
        return squared_errors / (self.targets.shape[1] * (self.weights.sum() or 1))

    def error(self, network: Network) -> float:
        """The mean squared error of the outputs."""
        with np.errstate(all="ignore"):
            squares = (network.activations(self.inputs)[-1] - self.targets) ** 2
            return float(self.mean_of(self.weights @ squares.sum(axis=1)))
