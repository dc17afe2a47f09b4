"""Backpropagation with momentum, one row at a time, after Rumelhart, Hinton and Williams (1986).

This is the version to read. Training runs `fast_backpropagation.py`, and a test requires the same weights.
"""

from dataclasses import replace

import numpy as np

from explorer.core.arrays import Floats
from explorer.learners.functions.perceptron.network import Examples, Network


def backpropagate(start: Network, examples: Examples, rates: Floats, momentum: float) -> Network:
    """Pass through the rows once for each learning rate."""
    network = replace(start, weights=start.weights.copy())
    layers = network.layers
    changes = [np.zeros_like(layer) for layer in layers]
    for rate in rates:
        for inputs, targets, row_weight in zip(*examples, strict=True):
            *values, outputs = network.activations(inputs)
            # A node's delta says how fast the squared error falls when the node's weighted sum rises.
            deltas = (targets - outputs) * (1 if network.has_linear_output else outputs * (1 - outputs))
            for weights, change, before in reversed(list(zip(layers, changes, values, strict=True))):
                change[:] = rate * row_weight * np.outer(deltas, [1, *before]) + momentum * change
                deltas = (deltas @ weights[:, 1:]) * before * (1 - before)  # those of the layer before
                weights += change
    return network
