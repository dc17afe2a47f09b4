"""The state of the Experiment tab: its design, its results so far, and opening a cell in Classify."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.evaluation.comparison import SIGNIFICANCE
from explorer.evaluation.costs import Costs
from explorer.evaluation.experiment.design import DataFile, Design, Method, whole_recipe
from explorer.evaluation.experiment.jobs import Scores
from explorer.evaluation.experiment.journal import Journal, data_hash, private_journal_path
from explorer.evaluation.experiment.results import Results
from explorer.evaluation.experiment.running import empty_results, run_experiment
from explorer.evaluation.scores.ranking import scores_for
from explorer.evaluation.scores.scoring import Scoring
from explorer.workspace.document import OpenData, indexed
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.classify import ClassifyState


class TableSettings(NamedTuple):
    score: str = ""
    base: Method | None = None
    """The first learner is the base unless this one is in the design."""
    significance: float = SIGNIFICANCE


class ExperimentState:
    def __init__(self, workspace: SharedState, classify: ClassifyState) -> None:
        self.design = Observed(Design())
        """Change it by `change`, which keeps the results in step with it."""
        self.results: Observed[Results] = Observed(empty_results((), (), Design().test))
        self.table_settings = Observed(TableSettings())
        self.notice = Observed("")
        """Why the experiment ended early."""
        self.scheduler = ""
        """It is never saved, so that a workspace from someone else cannot send data to their computer."""
        self.show_classify: Callable[[], object] = lambda: None
        self._workspace, self._classify = workspace, classify
        self._known: dict[str, Scores] = {}
        self._ticket = object()

    @property
    def is_running(self) -> bool:
        return self._workspace.jobs.is_busy(self)

    @property
    def base(self) -> int:
        base, methods = self.table_settings.value.base, self.design.value.methods
        return methods.index(base) if base is not None and base in methods else 0

    def change(self, design: Design) -> None:
        """The experiment stops, and the cells that the change does not touch stay."""
        old, cells = self.design.value, {}
        design = Design(tuple(dict.fromkeys(design.data)), tuple(dict.fromkeys(design.methods)), design.test)
        if design == old:
            return
        self.notice.set("Stopped, as the experiment changed. Start resumes it." if self.is_running else "")
        self._workspace.jobs.drop(self)
        self._ticket = object()
        for (row, column), cell in self.results.value.cells.items():
            data, method = old.data[row], old.methods[column]
            if design.test == old.test and data in design.data and method in design.methods:
                cells[design.data.index(data), design.methods.index(method)] = cell
        self.design.set(design)
        self.results.set(
            dataclasses.replace(empty_results(design.data, design.methods, design.test), cells=cells)
        )

    def add(self, *items: DataFile | Method) -> None:
        design = self.design.value
        data = (*design.data, *(item for item in items if isinstance(item, DataFile)))
        methods = (*design.methods, *(item for item in items if isinstance(item, Method)))
        self.change(Design(data, methods, design.test))

    def start(self) -> None:
        """Every file is read again. Only the jobs whose data or settings are new are run."""
        design, scheduler, jobs = self.design.value, self.scheduler.strip(), self._workspace.jobs
        ticket = self._ticket = object()

        def show(results: Results) -> None:
            if ticket is self._ticket:
                # Cells that this attempt has not reached yet stay on show.
                cells = {**self.results.value.cells, **results.cells}
                self.results.set(dataclasses.replace(results, cells=cells))

        def update(results: Results) -> None:
            jobs.deliver(partial(show, results))

        def work(progress: Progress) -> Results:
            journal = Journal(private_journal_path(design), self._known)
            results = run_experiment(
                design.data, design.methods, design.test, journal, progress, scheduler, update
            )
            journal.remove()
            return results

        self.notice.set("")
        jobs.latest(self, "Running the experiment", work, show, self._fail)

    def stop(self) -> None:
        self._workspace.jobs.stop(self)

    def _fail(self, error: BaseException) -> None:
        problem = Problem("Stopped. Start resumes it.") if isinstance(error, Cancelled) else Problem.of(error)
        self.notice.set(problem.message)
        if problem.details:
            self._workspace.problem.set(problem)

    def open_in_classify(self, row: int, column: int) -> None:
        """Open the cell's data and recipe, and run its learner on the same folds."""
        design, workspace, classify = self.design.value, self._workspace, self._classify
        file, method, now = design.data[row], design.methods[column], workspace.document.value
        recipe, score = whole_recipe(file, method), self.table_settings.value.score

        def work(progress: Progress) -> OpenData:
            loading, fitting = progress.split(2)
            reading = file.read(loading)
            # Runs can be compared in Classify only if they share one reading of the file.
            if (
                now
                and now.reading
                and now.path == file.path
                and data_hash(now.source) == data_hash(reading.data)
            ):
                reading = dataclasses.replace(reading, data=now.source)
            data = indexed(recipe.fit(reading.data, fitting).data)
            return OpenData(reading.data, data, recipe, reading, file.path)

        def run() -> None:
            suits = classify.target and score in scores_for(classify.target, has_costs=False)
            workspace.learner.set(method.learner)
            classify.protocol.set(design.test)
            classify.costs.set(Costs())
            classify.scoring.set(Scoring(score if suits else ""))
            if kept := [entry for entry in classify.history.kept if entry.setup == classify.runner.setup]:
                classify.runner.show(kept[-1])
            else:
                classify.runner.start()
            self.show_classify()

        workspace.document.load(f"Reading {file.path.name}", work, then=run)
