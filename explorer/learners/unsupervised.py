"""Schemes that look for structure in data, and predict no class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset

Result = TypeVar("Result")


@dataclass(frozen=True)
class Unsupervised(Configurable, ABC, Generic[Result]):
    def fit(self, data: Dataset, progress: Progress | None = None) -> Result:
        """Raises UnsuitableData, with the reason, if it cannot take the data."""
        progress = progress or Progress()
        progress.check()
        if reason := self.refusal(data):
            raise UnsuitableData(reason)
        result = self.learn(data, progress)
        progress.report(1)
        return result

    @abstractmethod
    def learn(self, data: Dataset, progress: Progress) -> Result:
        """Fit to data that has passed `refusal`."""

    def refusal(self, data: Dataset) -> str | None:
        """Why this scheme cannot take the data, and what would help. Quick enough for the GUI thread."""
        return None if len(data) else "The data has no rows to learn from"
