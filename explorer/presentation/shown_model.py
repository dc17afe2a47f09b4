"""The model that the views show, and its stages."""

from typing import NamedTuple

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Stage, Stages


class ShownModel(NamedTuple):
    model: Model
    data: Dataset | None
    """What it was trained on; None for a model opened from a file."""
    is_linked: bool
    """Whether those are rows of the open data, so that they share the selection."""

    @property
    def stages(self) -> Stages | None:
        """Without its data, a model can be stepped through only member by member."""
        return self.model.stages if self.data is not None or self.model.members else None


def stage_of(model: Model, index: int | None, data: Dataset, progress: Progress) -> Stage:
    """The model at `workspace.stage`, given its training data. A model with no stages is its own stage."""
    if (stages := model.stages) is None:
        return Stage(model, "")
    return model.stage(stage_number(stages, index), data, progress)


def stage_number(stages: Stages, index: int | None) -> int:
    return stages.chosen if index is None else min(index, stages.total - 1)
