"""Training a network epoch by epoch: when to stop, and what to remember of the way."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.learners.functions.perceptron.fast_backpropagation import FastBackpropagation
from explorer.learners.functions.perceptron.network import Examples, Network

_MAX_SNAPSHOTS = 60
_MAX_SNAPSHOT_WEIGHTS = 1_000_000
"""A large network gets fewer snapshots, so that together they hold about this many weights."""
_WORK_PER_CALL = 50_000_000
"""Progress is reported after about this many weight updates."""


@dataclass(frozen=True, eq=False)
class History(Stored, tag="PerceptronHistory"):
    errors: Floats
    """For each epoch, the mean squared error of the outputs, each row being measured as it was met."""
    validation_errors: Floats
    """The same for the validation rows, after each epoch. Empty if there were none."""
    epochs: Longs
    """The epochs after which a snapshot was taken. Epoch 0 is the random start."""
    snapshots: Floats
    """Indexed [snapshot, weight]."""
    chosen: int
    """The snapshot that is the trained network."""

    def validate(self) -> None:
        require(self.errors.ndim == self.epochs.ndim == 1, "the history of training is not a list")
        require(self.validation_errors.shape in ((0,), self.errors.shape), "validation errors are missing")
        require_within(self.epochs, 0, len(self.errors) + 1, "the epochs of the snapshots")
        require(0 <= self.chosen < len(self.epochs), "the chosen snapshot does not exist")
        require(self.snapshots.ndim == 2 and np.isfinite(self.snapshots).all(), "a snapshot is not numbers")
        require_shape(self.snapshots[:, :0], (len(self.epochs), 0), "the snapshots")


class EarlyStopping:
    """Keeps the weights of least validation error, and counts the epochs in a row that brought no fall."""

    def __init__(self, examples: Examples, patience: int) -> None:
        self._examples, self._patience, self._rises = examples, patience, 0
        self._least_error = math.inf
        self.errors: list[float] = []
        self.best: dict[int, Floats] = {}
        """The best epoch with its weights, once there is one."""

    def should_stop(self, network: Network) -> bool:
        """Call this after each epoch."""
        error = self._examples.error(network)
        self._rises = self._rises + 1 if self.errors and error >= self.errors[-1] else 0
        self.errors.append(error)
        if error < self._least_error:
            self._least_error, self.best = error, {len(self.errors): network.weights}
        return self._rises > self._patience


def train(
    start: Network,
    examples: Examples,
    rates: Floats,
    momentum: float,
    stopping: EarlyStopping | None,
    progress: Progress,
) -> History | None:
    """An epoch for each learning rate. Gives None if the weights grow without limit."""
    trainer, size = FastBackpropagation(start, examples, momentum), len(start.weights)
    snapshots, errors, epoch = {0: start.weights}, np.empty(len(rates)), 0
    due = _snapshot_epochs(len(rates), size)
    epochs_per_call = 1 if stopping else max(1, _WORK_PER_CALL // (size * len(examples.inputs)))
    while due:
        end = min(epoch + epochs_per_call, due[0])
        errors[epoch:end] = trainer.run_epochs(rates[epoch:end], progress)
        epoch, network = end, trainer.network
        progress.report(epoch / len(rates))
        if not (math.isfinite(errors[epoch - 1]) and np.isfinite(network.weights).all()):
            return None
        if stopping and stopping.should_stop(network):
            due = [epoch]
        if epoch == due[0]:
            snapshots[due.pop(0)] = network.weights
    best = stopping.best if stopping else {}
    snapshots |= best
    epochs = sorted(snapshots)
    return History(
        examples.mean_of(errors[:epoch]),
        np.array(stopping.errors if stopping else [], np.float64),
        np.array(epochs, np.int64),
        np.array([snapshots[each] for each in epochs]),
        epochs.index(next(iter(best), epoch)),
    )


def _snapshot_epochs(epochs: int, weights: int) -> list[int]:
    """They are closest together at the start, where the network changes fastest. The last is `epochs`."""
    count = min(max(_MAX_SNAPSHOT_WEIGHTS // weights, 2), _MAX_SNAPSHOTS, epochs)
    return [step + round((epochs - count) * (step / count) ** 4) for step in range(1, count + 1)]
