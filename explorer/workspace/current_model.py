"""Which model the views show now, and which row they explain."""

from typing import NamedTuple

import numpy as np

from explorer.data.dataset import Dataset
from explorer.learners.base import Model
from explorer.presentation.shown_model import ShownModel
from explorer.workspace.shared_state import SharedState


class ChosenRow(NamedTuple):
    row: Dataset
    position: int | None
    """In the training data; None for a typed row."""

    def model_to_explain(self, model: Model) -> Model:
        """A stored training row would be its own nearest neighbour, so it is left out, as in a test."""
        return model if self.position is None else model.without_row(int(self.row.row_ids[0]))


def current_model(workspace: SharedState) -> ShownModel | None:
    if run := workspace.run.value:
        return ShownModel(run.core_model, run.training_data, workspace.is_open(run.data))
    opened = workspace.opened_model.value
    return ShownModel(opened.core_model, None, False) if opened else None


def chosen_row(workspace: SharedState, subject: ShownModel, unlinked: int | None = None) -> ChosenRow | None:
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
