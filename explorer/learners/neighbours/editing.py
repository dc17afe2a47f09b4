"""What IBk learns by leave-one-out: the best k, the rows' distance factors, and which rows to keep."""

import dataclasses
import threading
from functools import partial

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.data.folds import Fold
from explorer.learners.neighbours.instances import TrainingInstances
from explorer.learners.neighbours.search.nearest import Nearest
from explorer.learners.neighbours.voting import EQUAL, NO_ROW, Voters, VotingParams, count_voters, vote

_FACTOR_K = 5
"""A row's distance factor comes from the rows that have it among this many nearest."""
_EDITING_K = 3
_SMALLEST_BATCH = 4


def best_k(
    instances: TrainingInstances, params: VotingParams, squared: bool, folds: list[Fold], progress: Progress
) -> tuple[int, Floats]:
    """The best k, and the mean loss for k = 1, 2, … `params.k`. With no `folds`, it is by leave-one-out."""
    everyone, largest_k = Voters(instances, params.class_count), max(1, min(params.k, len(instances) - 1))
    unit = everyone.votes.unit

    def total_losses(voters: Voters, targets: Floats, rows: Ints, nearest: Nearest) -> Floats:
        """One search serves every k."""
        totals = np.empty(largest_k)
        left_out = rows if voters is everyone else np.full(len(rows), NO_ROW, np.int32)
        for k in range(1, largest_k + 1):
            progress.check()
            predictions = vote(voters.votes, params._replace(k=k), nearest, left_out)
            if params.class_count:
                losses = predictions.argmax(axis=1) != targets[rows]
            else:
                differences = np.nan_to_num(predictions[:, 0]) / unit - targets[rows] / unit
                losses = differences**2 if squared else np.abs(differences)
            totals[k - 1] = losses.sum()
        return totals

    def fold_losses(fold: Fold, part: Progress) -> list[Floats]:
        voters, test = (
            Voters(instances.take(fold.training()), params.class_count),
            instances.take(fold.test()),
        )
        k = min(largest_k, len(voters.instances))
        return voters.index(part).search(test.matrix, k, partial(total_losses, voters, test.targets), part)

    if folds:
        totals = [each for found in map(fold_losses, folds, progress.split(len(folds))) for each in found]
    else:
        totals = everyone.leave_one_out(
            largest_k, partial(total_losses, everyone, instances.targets), progress
        )
    errors = np.sum(totals, axis=0) / (sum(len(fold.test()) for fold in folds) or len(instances))
    with np.errstate(over="ignore"):  # an error may be larger than any float
        return 1 + int(errors.argmin()), errors * unit * (unit if squared else 1)


def with_distance_factors(
    instances: TrainingInstances, params: VotingParams, progress: Progress
) -> TrainingInstances:
    """Multiply each row's distances by (times it was a neighbour + 1) / (times it was right + 1).

    Cost and Salzberg (1993), "A weighted nearest neighbor algorithm for learning with symbolic features".
    """
    voters, k = Voters(instances, params.class_count), max(params.k, _FACTOR_K)
    votes, lock = voters.votes, threading.Lock()
    used, right = np.ones((2, len(votes.counts)), np.int64)

    def count_uses(rows: Ints, nearest: Nearest) -> None:
        own = votes.point_of_row[rows]
        counted = np.arange(nearest.points.shape[1]) < count_voters(votes, nearest, k, rows)[0][:, None]
        counted &= (nearest.points != own[:, None]) | (votes.counts[own, None] > 1)
        agreeing = counted & (votes.labels[nearest.points] == votes.labels[own, None])
        with lock:
            np.add.at(used, nearest.points[counted], 1)
            np.add.at(right, nearest.points[agreeing], 1)

    voters.leave_one_out(k, count_uses, progress)
    return dataclasses.replace(instances, distance_factors=(used / right)[votes.point_of_row])


def prototypes(instances: TrainingInstances, params: VotingParams, progress: Progress) -> TrainingInstances:
    """Drop the rows that look like noise, and then all that are not needed to classify the rest."""
    editing, condensing = progress.split(2)
    clean = instances.take(_agree_with_neighbours(instances, params, editing))
    return clean.take(_condensed(clean, params, condensing))


def _agree_with_neighbours(instances: TrainingInstances, params: VotingParams, progress: Progress) -> Bools:
    """Wilson (1972): keep the rows that their three nearest classify correctly. No class is lost."""
    voters, labels = Voters(instances, params.class_count), instances.targets.astype(np.int32)
    agrees = np.empty(len(instances), bool)

    def compare(rows: Ints, nearest: Nearest) -> None:
        shares = vote(voters.votes, params._replace(k=_EDITING_K, weighting=EQUAL), nearest, rows)
        agrees[rows] = shares[np.arange(len(rows)), labels[rows]] == shares.max(axis=1)

    voters.leave_one_out(_EDITING_K, compare, progress)
    return agrees | (np.bincount(labels, agrees) == 0)[labels]


def _condensed(instances: TrainingInstances, params: VotingParams, progress: Progress) -> Bools:
    """Hart (1968): start with one row of each class, and add rows that those kept get wrong, until none do.

    Rows are tried in batches, which grow with the kept rows so that few searches are needed.
    """
    kept, unreported = np.zeros(len(instances), bool), Progress(progress)
    kept[np.unique(instances.targets, return_index=True)[1]] = True
    voters, share_left = Voters(instances.take(kept), params.class_count), 1.0
    while True:
        kept_before, waiting = len(voters.instances), np.flatnonzero(~kept)
        start, size = 0, _SMALLEST_BATCH
        while start < len(waiting):
            batch, start = waiting[start : start + size], start + size
            predicted = voters.predict(instances.matrix[:, batch], params, unreported).argmax(axis=1)
            wrong = batch[predicted != instances.targets[batch]]
            allowed = 1 + len(voters.instances) // 8
            size = 2 * size if len(wrong) < allowed else max(size // 2, _SMALLEST_BATCH)
            if len(wrong):
                kept[wrong[:allowed]] = True  # any others wait for the next pass
                voters = Voters(instances.take(kept), params.class_count)
            progress.report(1 - share_left + share_left / 2 * min(start / len(waiting), 1))
        if len(voters.instances) == kept_before:
            return kept
        share_left /= 2
