"""The unit of work: one repeat of one learner on one data set. Threads and clusters run the same jobs."""

import copy
import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.errors import Cancelled, UserError
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.evaluation.experiment.fold_measures import fold_measures
from explorer.evaluation.testbed import Testbed
from explorer.learners.base import Learner


class Scores(NamedTuple):
    """What is kept of one repeat."""

    measures: Floats
    """Indexed [fold, measure]."""
    test_share: float
    """The share of the rows that a fold tests, on average."""
    test_sets: str
    """A hash of each fold's rows and classes. Scores can be paired only if these are equal."""


class Job(NamedTuple):
    cell: tuple[int, int]
    """The places of the data set and the learner."""
    repeat: int
    """Counted from 0."""
    seed: int
    key: str
    """A hash of everything that decides the scores."""
    testbed: Testbed
    learner: Learner
    progress: Progress


Outcome = Scores | str
"""The scores, or why there are none."""
Receive = Callable[[Job, Outcome], None]


def run_repeat(testbed: Testbed, learner: Learner, seed: int, progress: Progress, share: bool) -> Outcome:
    """If `share`, the folds may run on several threads."""
    testbed = copy.copy(testbed)
    testbed.protocol = testbed.protocol.replace(repeats=1, seed=seed)
    try:
        splits = testbed.splits(learner, progress)
        tasks = zip(splits, progress.split(len(splits)), strict=True)
        outcomes = parallel_map(lambda task: testbed.train_and_test(learner, *task), tasks, share)
        predictions = testbed.pool(splits, outcomes, progress)
        if not len(predictions):
            return "Every test row was seen while the model was drawn, so none can judge it"
        parts = (predictions.part_sizes, predictions.row_ids, predictions.actual)
        return Scores(
            fold_measures(predictions, testbed.interest),
            len(predictions) / len(splits) / len(testbed.rows),
            hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:16],
        )
    except Cancelled:
        raise
    except Exception as error:  # even a fault in a learner must spoil only its own cell
        return failure_text(error)


def failure_text(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this"
    return f"Something went wrong inside Fantail ({type(error).__name__}: {error})"


def run_on_threads(batches: Iterable[Sequence[Job]], receive: Receive) -> None:
    """A batch has the jobs of one data set, so only one data set is in memory at a time."""
    failed: set[tuple[int, int]] = set()

    def run(job: Job) -> None:
        job.progress.check()
        if job.cell not in failed:
            outcome = run_repeat(job.testbed, job.learner, job.seed, job.progress, share=True)
            if isinstance(outcome, str):
                failed.add(job.cell)
            receive(job, outcome)

    for batch in batches:
        parallel_map(run, batch)
        del batch  # before the next data set is read
