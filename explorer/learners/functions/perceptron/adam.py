"""Training a network with two hidden layers on small batches, by Adam (Kingma and Ba, 2015).

All the weights lie in one array, layer after layer. A layer is a matrix [input, unit], then its biases.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress
from explorer.learners.functions.scaled_inputs import Singles
from explorer.learners.trees.structure.nodes import int64

_HALF, _ONE = np.float32(0.5), np.float32(1)
_MOMENTUM, _MEMORY, _TINY = np.float32(0.9), np.float32(0.99), np.float32(1e-8)


@kernel
def layer(weights: Singles, sizes: Longs, number: int) -> tuple[Singles, Singles]:
    """The matrix and the biases of a layer. `sizes` has the numbers of inputs, hidden units and outputs."""
    start = 0
    for earlier in range(number):
        start += (sizes[earlier] + 1) * sizes[earlier + 1]
    end = start + sizes[number] * sizes[number + 1]
    return weights[start:end].reshape(sizes[number], sizes[number + 1]), weights[
        end : end + sizes[number + 1]
    ]


@kernel
def forward(weights: NDArray[Any], sizes: Longs, number: int, inputs: NDArray[Any]) -> tuple[Any, Any]:
    """A layer's outputs for a batch of `inputs`, and their slopes. A hidden unit is a smooth ReLU."""
    matrix, biases = layer(weights, sizes, number)
    outputs = np.dot(inputs, matrix)
    for row in range(len(outputs)):
        own = outputs[row]
        for unit in range(len(own)):
            own[unit] += biases[unit]
    slopes = np.empty_like(outputs)
    flat, flat_slopes = outputs.reshape(-1), slopes.reshape(-1)
    for place in range(len(flat) if number < len(sizes) - 2 else 0):
        x = flat[place]
        inverse = _ONE / np.sqrt(_ONE + x * x)
        gate = _HALF + _HALF * x * inverse
        flat[place], flat_slopes[place] = x * gate, gate + _HALF * x * inverse * inverse * inverse
    return outputs, slopes


@kernel
def _backward(gradient: Singles, sizes: Longs, number: int, inputs: Singles, errors: Singles) -> None:
    """Write a layer's part of the `gradient`, from the `errors` of its units."""
    matrix, biases = layer(gradient, sizes, number)
    np.dot(inputs.T, errors, matrix)
    biases[:] = 0
    for row in range(len(errors)):
        own = errors[row]
        for unit in range(len(own)):
            biases[unit] += own[unit]


@kernel
def train(
    state: Singles,
    sizes: Longs,
    inputs: Singles,
    targets: Singles,
    row_weights: Singles,
    batches: Longs,
    rates: Singles,
    decay: float,
    progress: KernelProgress,
) -> None:
    """Take a step for each of the `batches` of rows, with each of the learning `rates`.

    `state` has three lines: the weights, and the running means of their gradients and squared gradients.
    Several `targets` for a row are classes, with the log loss. One is a number, with the squared error.
    """
    weights, means, squares, gradient = state[0], state[1], state[2], np.empty_like(state[0])
    first, second, last = int64(0), int64(1), int64(2)
    batch = np.empty((batches.shape[1], inputs.shape[1]), np.float32)
    for step in range(len(batches)):
        if stopped(progress):
            return
        for place, row in enumerate(batches[step]):
            for column in range(inputs.shape[1]):
                batch[place, column] = inputs[row, column]
        lower, lower_slopes = forward(weights, sizes, first, batch)
        upper, upper_slopes = forward(weights, sizes, second, lower)
        errors = forward(weights, sizes, last, upper)[0]
        for place, row in enumerate(batches[step]):
            own, total = errors[place], 1.0
            if len(own) > 1:
                highest, total = own.max(), 0.0
                for output in range(len(own)):
                    own[output] = math.exp(max(own[output] - highest, -30))
                    total += own[output]
            for output in range(len(own)):
                own[output] = (own[output] / total - targets[row, output]) * row_weights[row] / len(batch)
        _backward(gradient, sizes, last, upper, errors)
        errors = np.dot(errors, layer(weights, sizes, last)[0].T) * upper_slopes
        _backward(gradient, sizes, second, lower, errors)
        errors = np.dot(errors, layer(weights, sizes, second)[0].T) * lower_slopes
        _backward(gradient, sizes, first, batch, errors)
        rate, kept = rates[step], np.float32(1 - rates[step] * decay)
        for index in range(len(weights)):
            # Adding a tiny amount keeps these sums above the numbers that processors handle slowly.
            own_gradient = gradient[index] + _TINY * _TINY
            means[index] = _MOMENTUM * means[index] + (_ONE - _MOMENTUM) * own_gradient
            squares[index] = _MEMORY * squares[index] + (_ONE - _MEMORY) * own_gradient * own_gradient
            weights[index] = kept * weights[index] - rate * means[index] / (np.sqrt(squares[index]) + _TINY)
