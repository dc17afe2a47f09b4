"""The steps of `backpropagation.py`, done for a group of `WIDTH` nodes at once by vector instructions.

The weights are indexed [layer, group, input, node in the group], in one flat array. Spare nodes fill a
layer's last group, and their weights stay 0. `values` and `deltas` are indexed [layer, 1 + node], where layer
0 holds the inputs. Place 0 of each layer has the value 1, so that a bias is a weight like any other.
"""

from dataclasses import replace

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import exp
from explorer.core.jit.progress import stopped
from explorer.core.jit.simd import WIDTH, Vector, at, filled, greater, load, running_sums, store, where
from explorer.core.progress import KernelProgress, Progress
from explorer.learners.functions.perceptron.network import Examples, Network

_SATURATED = 45.0
"""Beyond this sum the sigmoid is taken to be 0 or 1."""


class FastBackpropagation:
    def __init__(self, start: Network, examples: Examples, momentum: float) -> None:
        self._start, self._examples, self._momentum = start, examples, momentum
        places, size = [], 0
        for layer in start.layers:
            node, source = np.indices(layer.shape).reshape(2, -1)
            places.append(size + (node // WIDTH * layer.shape[1] + source) * WIDTH + node % WIDTH)
            size += -(-len(layer) // WIDTH) * layer.shape[1] * WIDTH
        self._places = np.concatenate(places)
        self._weights, self._changes = _aligned_zeros(size), _aligned_zeros(size)
        self._weights[self._places] = start.weights

    @property
    def network(self) -> Network:
        """A copy of the network as it is now."""
        return replace(self._start, weights=self._weights[self._places])

    def run_epochs(self, rates: Floats, progress: Progress) -> Floats:
        """Pass through the rows once for each rate. Gives each pass's weighted sum of squared errors."""
        sizes, errors = self._start.sizes, np.zeros(len(rates))
        shape = len(sizes), 1 + sizes.max() + WIDTH
        _run_epochs(
            sizes,
            self._start.has_linear_output,
            self._weights,
            self._changes,
            *self._examples,
            rates,
            self._momentum,
            np.ones(shape),
            np.zeros(shape),
            errors,
            progress.kernel_progress,
        )
        progress.check()
        return errors


def _aligned_zeros(size: int) -> Floats:
    """A vector is read and written faster if its address is a multiple of its size."""
    spare = np.zeros(size + WIDTH)
    return spare[-spare.ctypes.data // spare.itemsize % WIDTH :][:size]


@kernel(allocates=False)
def _run_epochs(
    sizes: Longs,
    has_linear_output: bool,
    weights: Floats,
    changes: Floats,
    inputs: Floats,
    targets: Floats,
    row_weights: Floats,
    rates: Floats,
    momentum: float,
    values: Floats,
    deltas: Floats,
    errors: Floats,
    progress: KernelProgress,
) -> None:
    last = len(sizes) - 1
    for epoch in range(len(rates)):
        for row in range(len(inputs)):
            if stopped(progress):
                return
            for i in range(sizes[0]):
                values[0, 1 + i] = inputs[row, i]
            _forward(sizes, has_linear_output, weights, values)
            for node in range(sizes[last]):
                output = values[last, 1 + node]
                error = targets[row, node] - output
                errors[epoch] += row_weights[row] * error * error
                deltas[last, 1 + node] = error if has_linear_output else error * output * (1 - output)
            _backward(sizes, weights, values, deltas)
            _update(sizes, weights, changes, values, deltas, rates[epoch] * row_weights[row], momentum)


@kernel(python=False, inline=True)
def _sigmoid(sums: Vector) -> Vector:
    return where(sums < -_SATURATED, 0.0, 1 / (1 + exp(greater(0 - sums, -_SATURATED))))


@kernel(python=False, inline=True)
def _forward(sizes: Longs, has_linear_output: bool, weights: Floats, values: Floats) -> None:
    place = 0
    for layer in range(1, len(sizes)):
        is_linear = has_linear_output and layer == len(sizes) - 1
        for first in range(1, 1 + sizes[layer], WIDTH):
            sums = filled(0.0)
            for i in range(1 + sizes[layer - 1]):
                sums += load(weights, place) * values[layer - 1, i]
                place += WIDTH
            store(values[layer], first, sums if is_linear else _sigmoid(sums))


@kernel(python=False, inline=True)
def _backward(sizes: Longs, weights: Floats, values: Floats, deltas: Floats) -> None:
    start = len(weights)
    for layer in range(len(sizes) - 2, 0, -1):
        width, groups = 1 + sizes[layer], (sizes[layer + 1] + WIDTH - 1) // WIDTH
        start -= groups * width * WIDTH
        for i in range(1, width):
            sums = filled(0.0)
            for group in range(groups):
                outgoing = load(weights, start + (group * width + i) * WIDTH)
                sums += outgoing * load(deltas[layer + 1], 1 + group * WIDTH)
            deltas[layer, i] = at(running_sums(sums), WIDTH - 1) * values[layer, i] * (1 - values[layer, i])


@kernel(python=False, inline=True)
def _update(
    sizes: Longs,
    weights: Floats,
    changes: Floats,
    values: Floats,
    deltas: Floats,
    rate: float,
    momentum: float,
) -> None:
    place = 0
    for layer in range(1, len(sizes)):
        for first in range(1, 1 + sizes[layer], WIDTH):
            steps = load(deltas[layer], first) * rate
            for i in range(1 + sizes[layer - 1]):
                change = steps * values[layer - 1, i] + load(changes, place) * momentum
                store(changes, place, change)
                store(weights, place, load(weights, place) + change)
                place += WIDTH
