"""How much each attribute adds to a row's prediction: its Shapley value (Lundberg and Lee, 2017)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Longs
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.data.conform import find_columns, refuse_shifted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.explanation.shapley.background import blank_rows, drawn_rows, joined
from explorer.evaluation.explanation.shapley.game import Game, player_columns
from explorer.evaluation.explanation.shapley.sampled import SampledShapley
from explorer.learners.base import Model

SAMPLES = 64
MOST_SAMPLES = 100_000
FEWEST_BACKGROUND_ROWS = 10
MOST_VALUES = 1 << 28
"""The largest table of contributions that is made at once: 2 GB."""


@dataclass(frozen=True, eq=False)
class Contributions:
    """`base + values.sum(axis=1)` is `prediction`. A numeric class counts as one class."""

    attributes: tuple[Attribute, ...]
    """Those of the training file, before any recipe, without the class."""
    rows: Longs
    """The positions of the explained rows in the data."""
    base: Floats
    """The prediction before any attribute is known, indexed [class]."""
    values: Floats
    """Indexed [row, attribute, class]."""
    errors: Floats | None
    """The standard error of each value. None unless they are sampled."""
    method: str
    """A few sentences on how the values were found, and on what is exact."""
    raw: Contributions | None = None
    """If the prediction is a curved function of a score, such as log odds: the exact values of that score."""

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def prediction(self) -> Floats:
        """The probabilities or the number, indexed [row, class]."""
        return self.base + self.values.sum(axis=1)


def explain(
    model: Model,
    data: Dataset,
    rows: ArrayLike | slice | None = None,
    *,
    background: Dataset | None = None,
    samples: int = SAMPLES,
    seed: int = 1,
    progress: Progress | None = None,
) -> Contributions:
    """The contributions for these `rows` of the data: positions, a mask or a slice; by default all.

    A model with no exact method compares each row with `samples` rows of `background`, by default `data`.
    """
    preparing, explaining = (progress or Progress()).split([1, 9])
    explainer = Explainer(model, data, rows, background, samples, seed, preparing)
    return explainer.explain(slice(None), explaining)


class Explainer:
    """Prepares some rows once, and then explains any part of them. A large file needs no large table."""

    def __init__(
        self,
        model: Model,
        data: Dataset,
        rows: ArrayLike | slice | None,
        background: Dataset | None,
        samples: int,
        seed: int,
        progress: Progress,
    ) -> None:
        if not isinstance(model, Model):
            raise UnsuitableData("Only a model that predicts a class or a number can be explained")
        if not 2 <= samples <= MOST_SAMPLES:
            raise OptionError(f"The number of samples must be from 2 to {MOST_SAMPLES:,}")
        refuse_shifted(data.schema, model.source_schema)
        self.rows = _positions(rows, len(data))
        self.attributes = tuple(model.source_schema.attributes[j] for j in player_columns(model))
        self._class_count = model.schema.class_count
        preparing, predicting = progress.split(2)
        chosen = _needed_part(data.take(self.rows), model)
        if background is None and len(data) < FEWEST_BACKGROUND_ROWS:
            others, compared = blank_rows(chosen, samples), "a blank row, as the data has too few rows"
        else:
            pool = data if background is None else background
            others = drawn_rows(pool, samples, seed)
            compared = f"rows drawn from {counted(len(pool), 'background row')}"
        game = Game.of(model, joined(chosen, others), preparing)
        self._data = game.data.take(slice(len(chosen)))
        self._shapley = SampledShapley(game, game.data.take(slice(len(chosen), None)), seed, predicting)
        self.method = f"Sampled Shapley values, from {samples:,} comparisons with {compared}."

    def explain(self, part: slice, progress: Progress) -> Contributions:
        """The contributions for a part of `rows`."""
        rows = self.rows[part]
        _require_size((len(rows), len(self.attributes), self._class_count))
        found = self._shapley.shares(self._data.take(part), progress)
        progress.report(1)
        return Contributions(self.attributes, rows, found.base, found.values, found.errors, self.method)


def _needed_part(data: Dataset, model: Model) -> Dataset:
    places = find_columns(data.schema, model.source_schema)
    return data.select([place for j in sorted(model.needed_columns()) if (place := places[j]) is not None])


def _positions(rows: ArrayLike | slice | None, count: int) -> Longs:
    everything = np.arange(count)
    if rows is None or isinstance(rows, slice):
        return everything[rows or slice(None)]
    chosen = np.atleast_1d(rows)
    try:
        return everything[chosen if chosen.size else chosen.astype(np.int64)].ravel()
    except IndexError:
        raise OptionError(f"Choose rows by their positions among the data's {count:,}, from 0") from None


def _require_size(shape: Sequence[int]) -> None:
    rows, attributes, classes = shape
    if rows * attributes * classes > MOST_VALUES:
        raise UnsuitableData(
            f"{rows:,} rows of {attributes:,} attributes would have more than {MOST_VALUES:,} contributions: "
            "explain fewer rows at a time, or use fantail explain, which writes them as it goes"
        )
