"""A prediction as a game, whose players are the attributes of the user's file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.new_data.batch_predict import needed_part
from explorer.filters.base import Chain, ColumnTransform, Transform
from explorer.learners.base import Model
from explorer.learners.wrappers.base import WrapperModel
from explorer.learners.wrappers.pipeline_model import PipelineModel

NO_PLAYER = -1
_SEVERAL_PLAYERS = -2


class Shares(NamedTuple):
    """What a method finds for some rows. `base + values.sum(axis=1)` is what it explains."""

    base: Floats
    """Indexed [class]."""
    values: Floats
    """Indexed [row, player, class]."""
    errors: Floats | None = None
    """The standard error of each value, if they are sampled."""


def zero_values(rows: int, players: int, classes: int) -> Floats:
    """Indexed [row, player, class], but stored class by class: NumPy is slow along a short last axis."""
    return np.zeros((classes, rows, players)).transpose(1, 2, 0)


def for_all_classes(present: Ints, count: int, absent_base: float, found: Shares) -> Shares:
    """The shares of the classes `present`, among `count` classes. The others get no contributions."""
    base, values = (
        np.full(count, float(absent_base)),
        zero_values(len(found.values), found.values.shape[1], count),
    )
    base[present], values[:, :, present] = found.base, found.values
    return Shares(base, values)


def player_columns(model: Model) -> list[int]:
    """The attributes of the model's `source_schema` that get a contribution: all but the class."""
    of_class = model.source_columns({model.schema.chosen_class}) - model.needed_columns()
    return [j for j in range(len(model.source_schema.attributes)) if j not in of_class]


@dataclass(frozen=True, eq=False)
class Game:
    """A model, some rows, and for each attribute of those rows the player from which it is made."""

    model: Model
    data: Dataset
    players: Ints
    """NO_PLAYER for an attribute that the model does not read."""
    player_count: int
    is_conformed: bool
    """Whether `data` is in the model's schema. If not, it is as the user gave it."""

    @classmethod
    def of(cls, model: Model, data: Dataset, progress: Progress) -> Game:
        """The game of the innermost model whose attributes are each made from one player.

        A step that mixes players, as principal components do, stays a part of the model.
        """
        columns, needed = player_columns(model), sorted(model.needed_columns())
        of_source = np.full(len(model.source_schema.attributes), NO_PLAYER, np.int32)
        of_source[needed] = np.searchsorted(columns, needed)
        conformed = model.conform(data).data
        progress.check()
        players = _of_used(model, players_after(_edits(model), of_source))
        if players is not None:
            return cls(model, conformed, players, len(columns), True).unwrapped(progress)
        return cls(model, needed_part(data, model), of_source[needed], len(columns), False)

    def unwrapped(self, progress: Progress) -> Game:
        """The same game without the wrappers that only prepare rows or choose the class."""
        model = self.model
        is_plain_wrapper = type(model).distribution is WrapperModel.distribution
        inner = self.inner(progress) if is_plain_wrapper else None
        return inner or self

    def inner(self, progress: Progress) -> Game | None:
        """The game of a wrapper's inner model, or None if the wrapper's steps mix players."""
        if not isinstance(self.model, WrapperModel):
            return None
        steps, model = self.model.unwrap()[0], self.model.inner
        players = _of_used(model, players_after(steps, self.players))
        if players is None:
            return None
        preparing, rest = progress.split(2)
        data = steps.apply(self.data, preparing)
        return replace(self, model=model, data=data, players=players).unwrapped(rest)

    def predict(self, rows: Dataset, progress: Progress) -> Floats:
        """The model's `distribution`, for rows with the attributes of `data`."""
        return self.model.distribution(rows if self.is_conformed else self.model.conform(rows).data, progress)


def players_after(steps: Transform, players: Ints) -> Ints:
    """The player of each attribute that the steps make. It is negative unless there is exactly one."""
    if isinstance(steps, Chain):
        for link in steps.links:
            players = players_after(link, players)
    elif isinstance(steps, ColumnTransform):
        before, sources = players.tolist(), steps.sources
        found = {columns: {before[j] for j in columns} or {NO_PLAYER} for columns in set(sources)}
        only = {columns: min(some) if len(some) == 1 else _SEVERAL_PLAYERS for columns, some in found.items()}
        players = np.array([only[columns] for columns in sources], np.int32)
    return players


def _of_used(model: Model, players: Ints) -> Ints | None:
    """NO_PLAYER for what the model does not read. None if it reads an attribute that is not one player's."""
    used, kept = sorted(model.used_attributes), np.full(len(players), NO_PLAYER, np.int32)
    kept[used] = players[used]
    return None if (kept[used] < 0).any() else kept


def _edits(model: Model) -> Transform:
    """The steps that lead from the model's `source_schema` to its `schema`."""
    while isinstance(model, WrapperModel) and model.source_schema is not model.schema:
        if isinstance(model, PipelineModel):
            return model.edits
        model = model.inner
    return Chain()
