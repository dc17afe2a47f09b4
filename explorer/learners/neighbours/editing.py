"""What IBk can learn from its own rows: the best k, which rows to trust, and which few to keep."""

import dataclasses
import threading

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.learners.neighbours.search.nearest import Nearest
from explorer.learners.neighbours.voting import EQUAL, Memory, Rules, Voters, reaches, vote

_JUDGES = 5
"""A row is judged by the rows that have it among this many nearest."""
_EDITORS = 3
_SMALLEST_BATCH = 4


def best_k(memory: Memory, rules: Rules, squared: bool, progress: Progress) -> tuple[int, Floats]:
    """The best k, and the mean leave-one-out loss for k = 1, 2, … `rules.k`, from one search."""
    indexing, searching = progress.split([1, 19])
    voters, most = Voters(memory, rules.class_count, indexing), max(1, min(rules.k, len(memory) - 1))
    unit = voters.ballots.unit

    def total_losses(rows: Ints, nearest: Nearest) -> Floats:
        totals = np.empty(most)
        for k in range(1, most + 1):
            searching.check()
            predictions = vote(voters.ballots, rules._replace(k=k), nearest, rows)
            if rules.class_count:
                losses = predictions.argmax(axis=1) != memory.targets[rows]
            else:
                losses = np.abs(np.nan_to_num(predictions[:, 0]) / unit - memory.targets[rows] / unit) ** (
                    1 + squared
                )
            totals[k - 1] = losses.sum()
        return totals

    errors = np.sum(voters.leave_one_out(most, total_losses, searching), axis=0) / len(memory)
    with np.errstate(over="ignore"):  # an error may be larger than any float
        return 1 + int(errors.argmin()), errors * unit * (unit if squared else 1)


def weighed_by_record(memory: Memory, rules: Rules, progress: Progress) -> Memory:
    """Stretch each row's distances by (times it was a neighbour + 1) / (times it was right + 1).

    Cost and Salzberg (1993), "A weighted nearest neighbor algorithm for learning with symbolic features".
    """
    indexing, searching = progress.split([1, 19])
    voters, judges = Voters(memory, rules.class_count, indexing), max(rules.k, _JUDGES)
    ballots, adding = voters.ballots, threading.Lock()
    used, right = np.ones((2, len(ballots.counts)), np.int64)

    def record(rows: Ints, nearest: Nearest) -> None:
        own = ballots.point_of_row[rows]
        counted = np.arange(nearest.points.shape[1]) < reaches(ballots, nearest, judges, rows)[0][:, None]
        counted &= (nearest.points != own[:, None]) | (ballots.counts[own, None] > 1)
        agreeing = counted & (ballots.labels[nearest.points] == ballots.labels[own, None])
        with adding:
            np.add.at(used, nearest.points[counted], 1)
            np.add.at(right, nearest.points[agreeing], 1)

    voters.leave_one_out(judges, record, searching)
    return dataclasses.replace(memory, stretches=(used / right)[ballots.point_of_row])


def prototypes(memory: Memory, rules: Rules, progress: Progress) -> Memory:
    """Drop the rows that look like noise, and then all that are not needed to classify the rest."""
    editing, condensing = progress.split(2)
    clean = memory.take(_agree_with_neighbours(memory, rules, editing))
    return clean.take(_condensed(clean, rules, condensing))


def _agree_with_neighbours(memory: Memory, rules: Rules, progress: Progress) -> Bools:
    """Wilson (1972): the rows whose three nearest give their class the most votes. No class is lost."""
    indexing, searching = progress.split([1, 19])
    voters, labels = Voters(memory, rules.class_count, indexing), memory.targets.astype(np.int32)
    agrees = np.empty(len(memory), bool)

    def judge(rows: Ints, nearest: Nearest) -> None:
        votes = vote(voters.ballots, rules._replace(k=_EDITORS, weighting=EQUAL), nearest, rows)
        agrees[rows] = votes[np.arange(len(rows)), labels[rows]] == votes.max(axis=1)

    voters.leave_one_out(_EDITORS, judge, searching)
    return agrees | (np.bincount(labels, agrees) == 0)[labels]


def _condensed(memory: Memory, rules: Rules, progress: Progress) -> Bools:
    """Hart (1968): from one row of each class, add those that the kept rows get wrong, until none is.

    Rows are tried in batches, which grow with the kept rows so that few searches are needed.
    """
    kept, quiet = np.zeros(len(memory), bool), Progress(progress)
    kept[np.unique(memory.targets, return_index=True)[1]] = True
    voters, share_left = Voters(memory.take(kept), rules.class_count, quiet), 1.0
    while True:
        kept_before, waiting = len(voters.memory), np.flatnonzero(~kept)
        start, size = 0, _SMALLEST_BATCH
        while start < len(waiting):
            batch, start = waiting[start : start + size], start + size
            predicted = voters.predict(memory.values[:, batch], rules, quiet).argmax(axis=1)
            wrong = batch[predicted != memory.targets[batch]]
            allowed = 1 + len(voters.memory) // 8
            size = 2 * size if len(wrong) < allowed else max(size // 2, _SMALLEST_BATCH)
            if len(wrong):
                kept[wrong[:allowed]] = True  # any others wait for the next pass
                voters = Voters(memory.take(kept), rules.class_count, quiet)
            progress.report(1 - share_left + share_left / 2 * min(start / len(waiting), 1))
        if len(voters.memory) == kept_before:
            return kept
        share_left /= 2
