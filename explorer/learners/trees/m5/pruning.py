"""M5's pruning: a node becomes a leaf if its own equation is expected to do as well as its subtree."""

import math

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.jit.records import Records, record_type
from explorer.core.progress import KernelProgress
from explorer.learners.trees.m5.regression import fit_equation

_PENALTY = 2.0
"""The paper has 1, and Weka 2."""
_FACTOR_FOR_FEW_ROWS = 10.0
_NEGLIGIBLE = 1e-5
"""An equation whose error is less than this fraction of the class's deviation needs no subtree."""

FIT = record_type(
    [
        ("rows", "<i8"),
        ("error", "<f8"),  # the root mean squared error of the node's own equation, on its training rows
        ("parameters", "<i8"),  # the terms of that equation
        ("subtree_error", "<f8"),  # the same two for its subtree, once that is pruned; 0 if it has none
        ("subtree_parameters", "<i8"),  # each test counts as one
        ("is_leaf", "<i8"),
    ]
)
"""How well a node's equation and its subtree fit."""


@kernel(allocates=False)
def error_factor(rows: int, parameters: int) -> float:
    """The error on new rows is expected to be so many times the error on the training rows."""
    if rows <= parameters:
        return _FACTOR_FOR_FEW_ROWS
    return (rows + _PENALTY * parameters) / (rows - parameters)


@kernel
def fit_and_prune(
    nodes: Records,
    spans: Ints,
    order: Ints,
    tested: Ints,
    x: Floats,
    y: Floats,
    weights: Floats,
    prunes: bool,
    equations: Floats,
    kernel_progress: KernelProgress,
) -> Records:
    """Fill each node's row of `equations`, from the leaves up, and return a FIT for each node.

    An equation may use the inputs that are tested at its node or below. `tested` has each node's row of `x`,
    or -1 for none. A node's training rows are `order[start:end]`, with these two from `spans`.
    """
    fits, allowed = np.zeros(len(nodes), FIT), np.zeros((len(nodes), len(x)), np.bool_)
    negligible = _NEGLIGIBLE * math.sqrt(nodes[0].error / nodes[0].weight)
    for number in range(len(nodes) - 1, -1, -1):
        if stopped(kernel_progress):
            break
        node, fit, rows = nodes[number], fits[number], order[spans[number, 0] : spans[number, 1]]
        fit.rows, fit.parameters, fit.is_leaf = len(rows), 1, True
        squares, equations[number, -1] = node.error, node.prediction
        subtree_squares = 0.0
        for child in range(node.first_child, node.first_child + node.branch_count):
            below = fits[child]
            subtree_squares += (
                nodes[child].weight * (below.error if below.is_leaf else below.subtree_error) ** 2
            )
            fit.subtree_parameters += below.parameters if below.is_leaf else below.subtree_parameters
            for index in range(len(x)):
                allowed[number, index] |= allowed[child, index]
        if tested[number] >= 0:
            allowed[number, tested[number]] = True
            squares = fit_equation(x, y, weights, rows, allowed[number], equations[number], kernel_progress)
            for index in range(len(x)):
                fit.parameters += equations[number, index] != 0
        fit.error, fit.subtree_error = (
            math.sqrt(squares / node.weight),
            math.sqrt(subtree_squares / node.weight),
        )
        if node.branch_count:
            fit.subtree_parameters += 1
            expected = fit.error * error_factor(fit.rows, fit.parameters)
            of_subtree = fit.subtree_error * error_factor(fit.rows, fit.subtree_parameters)
            fit.is_leaf = prunes and (expected <= of_subtree or expected < negligible)
    return fits
