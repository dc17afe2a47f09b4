"""A learner's score against the amount of training data."""

import math
import statistics
from typing import NamedTuple

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.core.system.threads import parallel_map
from explorer.evaluation.protocols import TrainTestSplit
from explorer.evaluation.testbed import SplitResult, Testbed
from explorer.evaluation.tuning.sweep import Point, measure_suitable
from explorer.learners.base import Learner, Size

SHARES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)

# Every fold is scored on its training rows too, which for IBk would be many times the work of the test.
_MOST_TRAINING_ROWS_SCORED = 2000


class _Trial(NamedTuple):
    outcome: SplitResult
    rows: int
    training_score: float
    size: Size | None


def learning_curve(learner: Learner, testbed: Testbed, progress: Progress | None = None) -> tuple[Point, ...]:
    """Score models trained on a growing share of each training set. A point's `x` is the number of rows."""
    testbed, progress = testbed.held_out(), progress or Progress()
    splits = testbed.splits(learner, progress)

    def point(share: float, part: Progress) -> Point:
        tasks = zip(splits, part.split(len(splits)), strict=True)
        trials = parallel_map(
            lambda task: _try_share(learner, testbed, share, *task),
            tasks,
        )
        predictions = testbed.pool(splits, [trial.outcome for trial in trials], part)
        tested = testbed.measures(predictions)
        sizes = [trial.size for trial in trials if trial.size]
        size = Size(round(statistics.mean(s.number for s in sizes)), sizes[0].unit) if sizes else None
        rows = round(statistics.mean(trial.rows for trial in trials))
        training_score = statistics.mean(trial.training_score for trial in trials)
        return Point(rows, learner, tested.score, tested.spread, training_score, size)

    points = measure_suitable(point, SHARES, progress)
    return tuple({point.x: point for point in points}.values())  # with few rows, shares coincide


def _try_share(
    learner: Learner, testbed: Testbed, share: float, split: TrainTestSplit, progress: Progress
) -> _Trial:
    training, testing, scoring = progress.split([6, 2, 1])
    part = split if share == 1 else TrainTestSplit(split.test, lambda: _first_share(testbed, split, share))
    rows = learner.rows_to_learn_from(testbed.training_rows(part))
    trained = testbed.train(learner, rows, training)
    scored = rows.take(slice(None, None, math.ceil(len(rows) / _MOST_TRAINING_ROWS_SCORED)))
    return _Trial(
        testbed.train_and_test(learner, part, testing, trained),
        len(rows),
        testbed.on_training_data(learner, trained, scored, scoring).score,
        trained.model.size,
    )


def _first_share(testbed: Testbed, split: TrainTestSplit, share: float) -> Ints:
    """Each share holds the smaller ones, so the curve shows what more data adds."""
    positions = split.training() if split.training else permutation(generator(1), len(testbed.rows))
    return positions[: math.ceil(share * len(positions))]
