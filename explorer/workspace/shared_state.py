"""The values that the tabs share. Tabs watch these values and never call each other."""

from pathlib import Path
from typing import NamedTuple

from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.evaluation.run import Run
from explorer.evaluation.stability import is_one_tree
from explorer.learners.base import Learner, Model
from explorer.learners.registry import LEARNERS
from explorer.learners.trees.user_tree import UserTree
from explorer.workspace.document import Document
from explorer.workspace.jobs import Deliver, Jobs
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem


class OpenedModel(NamedTuple):
    """A model from a file. Like a Run it has a `model`, a `core_model` and a `title`, but it has no data."""

    model: Model
    title: str
    path: Path
    score: str = ""
    test: str = ""
    """What it scored when it was saved, and in which test."""

    @property
    def core_model(self) -> Model:
        return self.model.split_recipe()[1]


class NamedRow(NamedTuple):
    row: Dataset
    """One row, as it was read or typed."""
    name: str


class SharedState:
    def __init__(self, deliver: Deliver) -> None:
        self.problem: Observed[Problem | None] = Observed(None)
        """Shown across the top of the window, for errors that have no better place."""
        self.jobs = Jobs(deliver, self.report)
        self.document = Document(self.jobs, self.problem)
        self.selection = Observed(Selection())
        """Rows of the open data. A run on other data must neither show it nor set it: see `is_open`."""
        self.learner: Observed[Learner] = Observed(LEARNERS.parse("J48"))
        """The learner in the Classify tab's form. Setting it updates the form."""
        self.run: Observed[Run | None] = Observed(None)
        """The run whose views are shown."""
        self.stage: Observed[int | None] = Observed(None)
        """Which of that run's stages the views show; None for the model itself."""
        self.shows_stability = Observed(False)
        """Whether the views of a tree also show the trees that resamples give."""
        self.resample: Observed[int | None] = Observed(None)
        """The number of the resample whose tree they then show; None for the run's own tree."""
        self.what_if: Observed[Dataset | None] = Observed(None)
        """A typed row, in the schema of that run's own model, to explain when no row is selected."""
        self.outside_row: Observed[NamedRow | None] = Observed(None)
        """A row that is not of the open data, to explain when no row is selected."""
        self.opened_model: Observed[OpenedModel | None] = Observed(None)
        """A model from a file, which is shown in place of a run."""
        self.drawn_tree: UserTree | None = None
        """The tree that the user is building by hand. No file holds it until it is kept as a run."""
        self._source: Dataset | None = None
        self.document.watch(self._forget_selection)
        self.run.watch(lambda: self.stage.set(None))
        self.shows_stability.watch(lambda: self.resample.set(None))

    @property
    def reason_not_to_resample(self) -> str | None:
        if (run := self.run.value) is None:
            return "A model file has no rows to resample."
        return (
            None if is_one_tree(run.core_model) else "This is for a learner of one tree, such as J48 or CART."
        )

    @property
    def is_resampling(self) -> bool:
        return self.shows_stability.value and not self.reason_not_to_resample

    def report(self, error: BaseException) -> None:
        self.problem.set(Problem.of(error))

    def is_open(self, source: Dataset) -> bool:
        """Whether row ids of this source data mean the same rows as the selection's."""
        return self.document.value is not None and self.document.value.source.store is source.store

    def explain_outside_row(self, data: Dataset, row_id: int, origin: str) -> None:
        """Choose a row of another file, in place of any selected row. `origin` names the file."""
        self.selection.set(Selection())
        self.outside_row.set(NamedRow(data.take(data.row_ids == row_id), f"Row {row_id + 1:,} of {origin}"))

    def _forget_selection(self) -> None:
        source = self.document.value.source if self.document.value else None
        if source is not self._source:
            self._source = source
            self.selection.set(Selection())
            self.outside_row.set(None)
