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
    """The row's position in the training data; None for a typed row."""

    def model_to_explain(self, model: Model) -> Model:
        """Leave a training row out of the model, as in a test. It would be its own nearest neighbour."""
        return model if self.position is None else model.without_row(int(self.row.row_ids[0]))


def current_model(workspace: SharedState) -> ShownModel | None:
    if run := workspace.run.value:
        return ShownModel(run.core_model, run.training_data, workspace.is_open(run.data))
    opened = workspace.opened_model.value
    return ShownModel(opened.core_model, None, False) if opened else None


def chosen_row(
    workspace: SharedState, shown_model: ShownModel, unlinked: int | None = None
) -> ChosenRow | None:
    """The selected row if there is exactly one, and otherwise the row that was typed in Predict.

    `unlinked` is a position in training data that is not the open data, and so has no selection.
    """
    if shown_model.data is not None and unlinked is not None:
        return ChosenRow(shown_model.data.take([unlinked]), unlinked)
    selection, typed = workspace.selection.value, workspace.what_if.value
    if shown_model.data is not None and shown_model.is_linked and len(selection) == 1:
        positions = np.flatnonzero(shown_model.data.row_ids == selection.row_ids[0])
        if len(positions):
            return ChosenRow(shown_model.data.take(positions[:1]), int(positions[0]))
    return ChosenRow(typed, None) if typed is not None and typed.schema == shown_model.model.schema else None


def numbered_position(data: Dataset, number: int, last_number: int) -> int | None:
    """Rows keep their numbers in the file. If the recipe removed this one, the next in the same direction."""
    numbers = data.row_ids + 1
    ahead = np.flatnonzero(numbers >= number if number > last_number else numbers <= number)
    return int(ahead[np.abs(numbers[ahead] - number).argmin()]) if len(ahead) else None
