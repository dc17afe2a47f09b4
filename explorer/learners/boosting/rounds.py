"""Choosing the number of rounds from the training rows alone.

Several boosters run side by side, each with other rows held out. They stop when the held-out loss no longer
falls, and their average is the model. So nothing is fitted twice, and averaging smooths away some noise.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.fold_keys import FoldKeys
from explorer.data.folds import cross_validation_folds
from explorer.learners.boosting.booster import Booster

FEWEST_ROWS = 10
"""Fewer rows cannot show when to stop."""
_FOLDS = 10
_PERIODS = 6
_ROUNDS_AT_ONCE = 20
_TREES_AT_ONCE = 2000
_NEGLIGIBLE = 1e-3
"""As a share of the least loss."""
_EXTRA_ROUNDS = 0.2


class Division(NamedTuple):
    """The rows of one booster."""

    training: Bools
    held_out: Bools
    is_kept: bool = True
    """Whether its trees go into the model."""


def all_rows(data: Dataset) -> Division:
    return Division(np.ones(len(data), bool), np.zeros(len(data), bool))


def divisions(data: Dataset, count: int, seed: int, progress: Progress) -> list[Division]:
    """For `count` boosters. They keep groups together, and never learn from the future of held-out rows."""
    if data.fold_keys is None and np.bincount(data.row_ids).max() > 1:
        # In a sample drawn with replacement, a row must not be tested by its own copy.
        data = data.with_fold_keys(FoldKeys.of_groups(data.row_ids, data.row_ids.astype(np.float64)))
    in_time = data.fold_keys is not None and data.fold_keys.kind == "time"
    folds = cross_validation_folds(
        data, min(_PERIODS if in_time else max(count, _FOLDS), len(data)), seed, progress
    )
    found = []
    for fold in folds[-1:] if folds[0].is_forward else folds[:count]:
        training, held_out = np.zeros((2, len(data)), bool)
        training[fold.training()], held_out[fold.test()] = True, True
        found.append(Division(training, held_out, not fold.is_forward))
    # The latest rows matter most for the future, so a booster that lacks them only tells when to stop.
    return [*found, all_rows(data)] if folds[0].is_forward else found


def run_boosters(boosters: Sequence[Booster], rates: Floats, stops_early: bool, progress: Progress) -> int:
    """Add rounds with these learning `rates` to all the boosters, and return the number to keep."""
    done, step = 0, min(_ROUNDS_AT_ONCE, max(_TREES_AT_ONCE // boosters[0].outputs, 1))
    while done < len(rates):
        some = rates[done : done + step]
        parallel_map(lambda booster: booster.add_rounds(some, Progress(progress)), boosters)  # noqa: B023
        done += len(some)
        progress.report(done / len(rates))
        if stops_early:
            best = best_round(np.sum([booster.losses[:, 1] for booster in boosters], axis=0))
            chosen = round(best * (1 + _EXTRA_ROUNDS))
            if done >= chosen + best // 10 + _ROUNDS_AT_ONCE or done == len(rates):
                return min(chosen, done)
    return done


def best_round(held_out_losses: Floats) -> int:
    """The first round, counting from 1, after which the loss falls by no more than a negligible amount."""
    enough = held_out_losses.min() * (1 + _NEGLIGIBLE) + held_out_losses[0] * _NEGLIGIBLE**2 * 10
    return int(np.argmax(held_out_losses <= enough)) + 1
