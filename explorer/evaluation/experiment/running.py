"""Running an experiment. The window, the command and the library all come here."""

import dataclasses
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import explorer
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.experiment.design import (
    DataFile,
    Method,
    RepeatedTest,
    check_design,
    distinct_names,
    whole_recipe,
)
from explorer.evaluation.experiment.jobs import Job, Outcome, failure_text, run_on_threads
from explorer.evaluation.experiment.journal import Journal, data_hash, text_hash
from explorer.evaluation.experiment.results import Cell, Results
from explorer.evaluation.protocols import CrossValidation, RepeatedSplit
from explorer.evaluation.testbed import Testbed
from explorer.filters.recipe import Recipe
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS

_SECONDS_BETWEEN_UPDATES = 0.25


def experiment(
    data: Sequence[Dataset | Path | str],
    learners: Sequence[Learner | str | tuple[Recipe, Learner]],
    repeats: int = 10,
    folds: int = 10,
    *,
    split: float | None = None,
    scheduler: str | None = None,
    journal: Path | str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Test every learner on every data set, by repeated cross-validation.

    With `split`, each repeat trains on that percentage of the rows instead. `scheduler` is the address of a
    Dask cluster. Scores are added to the file `journal` as they come, and those already there are used again.
    """
    if isinstance(data, str) or isinstance(learners, str):
        raise TypeError("data and learners must be lists")
    return run_experiment(
        [each if isinstance(each, Dataset) else DataFile.at(each) for each in data],
        [_method(each) for each in learners],
        CrossValidation(folds, repeats) if split is None else RepeatedSplit(split, repeats),
        Journal(None if journal is None else Path(journal)),
        progress or Progress(),
        scheduler,
    )


def _method(given: Learner | str | tuple[Recipe, Learner]) -> Method:
    if isinstance(given, str):
        return Method.parse(given)
    steps, learner = given if isinstance(given, tuple) else (Recipe(), given)
    LEARNERS.member(learner)
    return Method(learner, steps)


def run_experiment(
    data: Sequence[DataFile | Dataset],
    methods: Sequence[Method],
    test: RepeatedTest,
    journal: Journal,
    progress: Progress,
    scheduler: str | None = None,
    update: Callable[[Results], None] = lambda results: None,
) -> Results:
    """`update` is given the results so far a few times a second, on any thread, and again after a stop."""
    check_design(data, methods, test)
    state = _Experiment(data, methods, test, journal, update)
    try:
        if scheduler:
            from explorer.evaluation.experiment.cluster import run_on_cluster

            run_on_cluster(scheduler, state.batches(progress), state.receive, progress)
        else:
            run_on_threads(state.batches(progress), state.receive)
    finally:
        update(state.results())
    progress.report(1)
    return state.results()


def empty_results(
    data: Sequence[DataFile | Dataset], methods: Sequence[Method], test: RepeatedTest
) -> Results:
    data_names = distinct_names([each.name or "data" for each in data])
    return Results(data_names, distinct_names([each.name for each in methods]), test)


class _Experiment:
    """Makes the jobs that are still to be done, and gathers their scores."""

    def __init__(
        self,
        data: Sequence[DataFile | Dataset],
        methods: Sequence[Method],
        test: RepeatedTest,
        journal: Journal,
        update: Callable[[Results], None],
    ) -> None:
        self._data, self._methods, self._test = data, methods, test
        self._journal, self._update = journal, update
        self._empty = empty_results(data, methods, test)
        self._cells: dict[tuple[int, int], Cell] = {}
        self._first_failed: dict[tuple[int, int], int] = {}
        """For each failed cell, the repeat whose message it has. The earliest wins, whichever ends first."""
        self._notes: list[str] = []
        self._resumed, self._next_update = 0, 0.0
        self._lock = threading.RLock()

    def results(self) -> Results:
        with self._lock:
            return dataclasses.replace(
                self._empty, cells=dict(self._cells), resumed=self._resumed, notes=tuple(self._notes)
            )

    def batches(self, progress: Progress) -> Iterator[list[Job]]:
        """The jobs of each data set. A file is read only when its turn comes."""
        for row, part in enumerate(progress.split(len(self._data))):
            progress.check()
            yield self._jobs_of(row, part)

    def receive(self, job: Job, outcome: Outcome) -> None:
        job.progress.split(0)  # forgets the progress of its folds, which would add up to much memory
        with self._lock:
            cell = self._cells[job.cell]
            if isinstance(outcome, str):
                if job.repeat < self._first_failed.get(job.cell, self._test.repeats):
                    self._first_failed[job.cell], self._cells[job.cell] = job.repeat, Cell(error=outcome)
            elif not cell.error:
                self._journal.add(job.key, outcome)
                self._cells[job.cell] = Cell({**cell.repeats, job.repeat: outcome}, cell.is_numeric)
            has_ended = len(self._cells[job.cell].repeats) in (0, self._test.repeats)
            if has_ended or time.monotonic() >= self._next_update:
                self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
                self._update(self.results())
        job.progress.report(1)

    def _jobs_of(self, row: int, progress: Progress) -> list[Job]:
        source, jobs = self._data[row], []
        reading, *columns = progress.split([1, *[self._test.repeats] * len(self._methods)])
        try:
            data = self._read(row, reading)
        except (UserError, MemoryError) as error:
            self._cells |= {(row, column): Cell(error=failure_text(error)) for column in range(len(columns))}
            progress.report(1)
            return []
        reading.report(1)
        content, testbeds = data_hash(data), dict[Recipe, Testbed]()
        for column, (method, part) in enumerate(zip(self._methods, columns, strict=True)):
            recipe = whole_recipe(source, method)
            try:
                if recipe not in testbeds:
                    testbeds[recipe] = Testbed(data, self._test, recipe, progress=Progress(progress))
            except (UserError, MemoryError) as error:
                self._cells[row, column] = Cell(error=failure_text(error))
                part.report(1)
            else:
                jobs += self._jobs_of_cell((row, column), content, testbeds[recipe], method.learner, part)
        return jobs

    def _read(self, row: int, progress: Progress) -> Dataset:
        if isinstance(source := self._data[row], Dataset):
            return source
        reading = source.read(progress)
        self._notes += [f"{self._empty.data_names[row]}: {note}" for note in reading.receipt]
        return reading.data

    def _jobs_of_cell(
        self, place: tuple[int, int], content: str, testbed: Testbed, learner: Learner, progress: Progress
    ) -> list[Job]:
        # A `repr` has every option, so a changed default gives another key too.
        settings = text_hash(
            explorer.__version__, testbed.recipe, learner, self._test.replace(repeats=1, seed=1)
        )
        jobs, known = [], {}
        for repeat, part in enumerate(progress.split(self._test.repeats)):
            seed = self._test.seed + repeat
            key = text_hash(content, settings, seed)
            if scores := self._journal.find(key):
                known[repeat] = scores
                part.report(1)
            else:
                jobs.append(Job(place, repeat, seed, key, testbed, learner, part))
        self._cells[place] = Cell(known, testbed.target.is_numeric)
        self._resumed += len(known)
        return jobs
