"""The list of steps applied to the data, and how to fit them without using the test rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.data.dataset import Dataset
from explorer.filters.base import Filter, Transform
from explorer.filters.edit_order import take_early_edit
from explorer.filters.formula_columns import chain_keeping_new_texts


class Fitted(NamedTuple):
    transform: Transform
    data: Dataset
    """The training data as the last step leaves it."""


class Edited(NamedTuple):
    data: Dataset
    """The data after the early edits, with its final rows and class. The folds are drawn from it."""
    transform: Transform
    """Takes new data from the source's schema to that of `data`."""
    remaining: Recipe
    """What must be fitted again inside each training fold."""


@dataclass(frozen=True)
class Recipe(Stored, tag="Recipe"):
    steps: tuple[Filter, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(self.steps))

    def __str__(self) -> str:
        return "\n".join(step.spec for step in self.steps)

    def edit(self, data: Dataset, progress: Progress | None = None) -> Edited:
        """Do the edits that come before any learning. Raises UnsuitableData if one depends on learning."""
        progress = progress or Progress()
        waiting, links = list(self.steps), []
        for part in progress.split(sum(not step.learns for step in waiting) + 1):
            step, waiting = take_early_edit(waiting, data)
            if step is None:
                break
            link, data = _fit(step, data, part)
            links.append(link)
        progress.report(1)
        return Edited(data, chain_keeping_new_texts(links, data.schema), Recipe(tuple(waiting)))

    def fit(self, data: Dataset, progress: Progress | None = None) -> Fitted:
        progress = progress or Progress()
        editing, learning = progress.split([1, 3])
        data, edits, remaining = self.edit(data, editing)
        links = [edits]
        for step, part in zip(remaining.steps, learning.split(len(remaining.steps)), strict=True):
            link, data = _fit(step, data, part)
            links.append(link)
        progress.report(1)
        return Fitted(chain_keeping_new_texts(links, data.schema), data)


def _fit(step: Filter, data: Dataset, progress: Progress) -> Fitted:
    progress.check()
    fitting, applying = progress.split(2)
    transform = step.fit(data, fitting)
    fitted = Fitted(transform, transform.apply_to_training(data, applying))
    progress.report(1)
    return fitted
