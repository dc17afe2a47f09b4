"""The model that the views show, its stages, and the row that they explain."""

from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Stage, Stages
from explorer.workspace.workspace import Workspace


class Subject(NamedTuple):
    model: Model
    data: Dataset | None
    """What it was trained on; None for a model opened from a file."""
    is_linked: bool
    """Whether those are rows of the open data, so that they share the selection."""

    @property
    def stages(self) -> Stages | None:
        """Without its data, a model can be stepped through only member by member."""
        return self.model.stages if self.data is not None or self.model.members else None


class ChosenRow(NamedTuple):
    row: Dataset
    position: int | None
    """In the training data; None for a typed row."""

    def model_to_explain(self, model: Model) -> Model:
        """A stored training row would be its own nearest neighbour, so it is left out, as in a test."""
        return model if self.position is None else model.without_row(int(self.row.row_ids[0]))


def current_subject(workspace: Workspace) -> Subject | None:
    if run := workspace.run.value:
        return Subject(run.core_model, run.training_data, workspace.is_open(run.data))
    opened = workspace.opened_model.value
    return Subject(opened.core_model, None, False) if opened else None


def stage_of(model: Model, index: int | None, data: Dataset, progress: Progress) -> Stage:
    """The model at `workspace.stage`, given its training data. One that has no stages stands for itself."""
    if (stages := model.stages) is None:
        return Stage(model, "")
    return model.stage(stage_number(stages, index), data, progress)


def stage_number(stages: Stages, index: int | None) -> int:
    return stages.chosen if index is None else min(index, stages.total - 1)


def chosen_row(workspace: Workspace, subject: Subject, unlinked: int | None = None) -> ChosenRow | None:
    """The one selected row or, failing that, the what-if row.

    Training data that is not the open data has no selection, so a view may name a position in it instead.
    """
    if subject.data is not None and unlinked is not None:
        return ChosenRow(subject.data.take([unlinked]), unlinked)
    selection, typed = workspace.selection.value, workspace.what_if.value
    if subject.data is not None and subject.is_linked and len(selection) == 1:
        positions = np.flatnonzero(subject.data.row_ids == selection.row_ids[0])
        if len(positions):
            return ChosenRow(subject.data.take(positions[:1]), int(positions[0]))
    return ChosenRow(typed, None) if typed is not None and typed.schema == subject.model.schema else None
