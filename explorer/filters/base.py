"""What every filter is: parameters that fit to a transform, as a learner fits to a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Transform(Stored, ABC):
    @abstractmethod
    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        """Test rows or new data, in the schema that was fitted. Every row comes back, in its place."""

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        """The rows that were fitted, which a step may also remove, repeat, reorder or weight."""
        return self.apply(data, progress)


@dataclass(frozen=True)
class Filter(Configurable, ABC):
    learns: ClassVar[bool] = True
    """A learned step is fitted again inside every training fold. An edit is not."""

    @abstractmethod
    def fit(self, data: Dataset, progress: Progress) -> Transform:
        """Raises UnsuitableData, with the reason, if it cannot take the data."""
