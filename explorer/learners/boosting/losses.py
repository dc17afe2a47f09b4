"""The losses, and their first and second derivatives by a row's scores: its gradients and hessians.

A model has one *output*, or score, for a number or for two classes, and otherwise one for each class.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.jit.fast_math import exp, log
from explorer.core.jit.intrinsics import select

Singles = NDArray[np.float32]

_LOWEST_EXPONENT = -40.0
_BLOCK_ROWS = 512


class Targets(NamedTuple):
    """What one model is fitted to."""

    is_numeric: bool
    values: Singles
    """Each row's standardised number, or the place of its class among those that occur."""
    training: Singles
    """Each row's weight if the model learns from it, and otherwise 0."""
    held_out: Singles
    """Each row's weight if it tests the model, and otherwise 0."""


def probabilities(scores: Floats) -> Floats:
    """The softmax of scores indexed [row, output]. A single output is the log odds of the second class."""
    if scores.shape[1] == 1:
        second = 1 / (1 + np.exp(-np.clip(scores[:, 0], -700, 700)))
        return np.column_stack([1 - second, second])
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def starting_scores(class_weights: Floats) -> Floats:
    """The scores whose probabilities are the shares of the classes."""
    logarithms = np.log(class_weights) - np.log(class_weights.sum())
    return logarithms[1:] - logarithms[0] if len(logarithms) == 2 else logarithms


@kernel(python=False, inline=True)
def _exp_of_negative(x: float) -> float:
    return exp(select(x > _LOWEST_EXPONENT, x, _LOWEST_EXPONENT))


@kernel
def predict_rows(targets: Targets, scores: Floats, predictions: Singles) -> tuple[float, float]:
    """Turn `scores` into `predictions`, both indexed [output, row].

    Returns the weighted sums of the loss over the training rows and over the held-out rows.
    """
    training = held_out = 0.0
    losses, greatest, totals = np.empty(_BLOCK_ROWS), np.empty(_BLOCK_ROWS), np.empty(_BLOCK_ROWS)
    for start in range(0, len(targets.values), _BLOCK_ROWS):
        end = start + _BLOCK_ROWS
        values = targets.values[start:end]
        if targets.is_numeric:
            _squared_error(values, scores[0][start:end], predictions[0][start:end], losses)
        elif len(scores) == 1:
            _logistic_loss(values, scores[0][start:end], predictions[0][start:end], losses)
        else:
            _softmax_loss(values, scores, predictions, start, losses, greatest, totals)
        training += _weighted_sum(targets.training[start:end], losses)
        held_out += _weighted_sum(targets.held_out[start:end], losses)
    return training, held_out


@kernel(python=False, reassociate=True)
def _weighted_sum(weights: Singles, losses: Floats) -> float:
    total = 0.0
    for row in range(len(weights)):
        total += weights[row] * losses[row]
    return total


@kernel(python=False)
def _squared_error(values: Singles, scores: Floats, predictions: Singles, losses: Floats) -> None:
    for row in range(len(values)):
        predictions[row] = scores[row]
        losses[row] = (scores[row] - values[row]) ** 2


@kernel(python=False)
def _logistic_loss(values: Singles, scores: Floats, predictions: Singles, losses: Floats) -> None:
    """The prediction is the probability of the second class. The loss is −ln of that of the row's class."""
    for row in range(len(values)):
        score = scores[row]
        odds = _exp_of_negative(-abs(score))  # of the less likely class, so that it cannot overflow
        predictions[row] = select(score > 0, 1.0, odds) / (1 + odds)
        losses[row] = log(1 + odds) + select(score > 0, score, 0.0) - values[row] * score


@kernel(python=False)
def _softmax_loss(
    values: Singles,
    scores: Floats,
    predictions: Singles,
    start: int,
    losses: Floats,
    greatest: Floats,
    totals: Floats,
) -> None:
    """For the rows from `start` whose classes are `values`. `greatest` and `totals` are buffers."""
    count = len(values)
    for row in range(count):
        greatest[row], totals[row], losses[row] = -np.inf, 0.0, -scores[int(values[row]), start + row]
    for output in range(len(scores)):
        own = scores[output][start:]
        for row in range(count):
            greatest[row] = select(own[row] > greatest[row], own[row], greatest[row])
    for output in range(len(scores)):
        own, powers = scores[output][start:], predictions[output][start:]
        for row in range(count):
            power = _exp_of_negative(own[row] - greatest[row])
            powers[row] = power
            totals[row] += power
    for row in range(count):
        losses[row] += log(totals[row]) + greatest[row]
        totals[row] = 1 / totals[row]
    for output in range(len(scores)):
        powers = predictions[output][start:]
        for row in range(count):
            powers[row] *= totals[row]


@kernel(python=False, inline=True)
def derivatives(is_numeric: bool, value: float, label: float, prediction: float) -> tuple[float, float]:
    """The gradient and hessian of a row with this `value`, for the output that predicts the class `label`."""
    one, zero = np.float32(1), np.float32(0)
    truth = select(is_numeric, value, select(value == label, one, zero))
    return prediction - truth, select(is_numeric, one, prediction * (one - prediction))
