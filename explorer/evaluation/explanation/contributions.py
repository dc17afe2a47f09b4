"""How much each attribute adds to a row's prediction: its Shapley value (Lundberg and Lee, 2017)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.arrays import Floats, Longs
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.core.text.number_format import counted
from explorer.data.conform import refuse_shifted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.explanation.shapley.background import blank_rows, drawn_rows, joined
from explorer.evaluation.explanation.shapley.exact import exact_method
from explorer.evaluation.explanation.shapley.game import Game, Shares, player_columns, zero_values
from explorer.evaluation.explanation.shapley.sampled import SampledShapley
from explorer.evaluation.new_data.batch_predict import needed_part
from explorer.learners.base import Model

SAMPLES = 64
MOST_SAMPLES = 100_000
FEWEST_BACKGROUND_ROWS = 10
MOST_VALUES = 1 << 28
"""The largest table of contributions that is made at once: 2 GB."""
_BLOCK_VALUES = 1 << 20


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
        if seed < 0:
            raise OptionError("The seed must be 0 or more")
        refuse_shifted(data.schema, model.source_schema)
        self.rows = _positions(rows, len(data))
        self.attributes = tuple(model.source_schema.attributes[j] for j in player_columns(model))
        self._class_count = model.schema.class_count
        preparing, reading, sampling = progress.split(3)
        chosen = data if rows is None else data.take(self.rows)
        self._exact = exact_method(Game.of(model, chosen, preparing), reading)
        self._sampled = None
        if self._exact is None or self._exact.to_prediction is None:
            others, compared_with = _background_rows(data, background, samples, seed)
            preparing, predicting = sampling.split(2)
            both = joined(needed_part(chosen, model), others)
            progress.check()
            game = Game.of(model, both, preparing)
            self._data, others = game.data.take(slice(len(chosen))), game.data.take(slice(len(chosen), None))
            self._sampled = SampledShapley(game, others, seed, predicting)
            self.method = f"Sampled Shapley values, from {samples:,} comparisons with {compared_with}."
        elif self._exact.score is None:
            self.method = self._exact.description
        else:
            self.method = f"{self._exact.description} They are rescaled to add up to the prediction."
        progress.report(1)

    @property
    def is_sampled(self) -> bool:
        """If so, each row takes about `2 * samples` predictions for each attribute."""
        return self._sampled is not None

    @property
    def raw_method(self) -> str | None:
        """How the contributions to the raw score are found. None if the model has no such score."""
        return self._exact.description if self._exact and self._exact.score else None

    def explain(self, part: slice, progress: Progress) -> Contributions:
        """The contributions for a part of `rows`."""
        chosen = np.arange(*part.indices(len(self.rows)))
        shape = len(chosen), len(self.attributes), self._class_count
        _require_size(shape)
        found, raw = _unfilled(shape, self.is_sampled), _unfilled(shape, False) if self.raw_method else None
        # Blocks keep the intermediate tables small, and let the work stop soon. No rows still have a base.
        pieces = blocks(max(len(chosen), 1), max(_BLOCK_VALUES // max(shape[1] * shape[2], 1), 1))
        for piece, step in zip(pieces, progress.split([p.stop - p.start for p in pieces]), strict=True):
            summing, sampling = step.split([1, 100 * self.is_sampled])
            if exact := self._exact:
                scores = exact.method.shares(exact.data.take(chosen[piece]), summing)
                if raw:
                    _fill(raw, piece, exact.to_raw(scores))
                if exact.to_prediction:
                    _fill(found, piece, exact.to_prediction(scores))
            if self._sampled:
                _fill(found, piece, self._sampled.shares(self._data.take(chosen[piece]), sampling))
            step.report(1)
        progress.report(1)
        rows = self.rows[part]
        of_score = (
            Contributions(self.attributes, rows, *raw, self.raw_method) if raw and self.raw_method else None
        )
        return Contributions(self.attributes, rows, *found, self.method, of_score)


def _unfilled(shape: tuple[int, int, int], with_errors: bool) -> Shares:
    return Shares(np.empty(shape[2]), zero_values(*shape), zero_values(*shape) if with_errors else None)


def _fill(whole: Shares, rows: slice, block: Shares) -> None:
    whole.base[:], whole.values[rows] = block.base, block.values
    if whole.errors is not None:
        whole.errors[rows] = block.errors


def _background_rows(data: Dataset, background: Dataset | None, count: int, seed: int) -> tuple[Dataset, str]:
    """A row for each sample, and what they are. A row that is compared with itself would get only zeros."""
    if background is None and len(data) < FEWEST_BACKGROUND_ROWS:
        return blank_rows(data, count), "a blank row, because the data has too few rows to be a background"
    pool = data if background is None else background
    return drawn_rows(pool, count, seed), f"rows drawn from a background of {counted(len(pool), 'row')}"


def _positions(rows: ArrayLike | slice | None, count: int) -> Longs:
    everything = np.arange(count)
    if rows is None or isinstance(rows, slice):
        return everything[rows or slice(None)]
    chosen = np.atleast_1d(rows)
    try:
        return everything[chosen if chosen.size else chosen.astype(np.int64)].ravel()
    except IndexError:
        raise OptionError(f"Choose rows by their positions among the data's {count:,}, from 0") from None


def _require_size(shape: tuple[int, int, int]) -> None:
    rows, attributes, classes = shape
    if rows * attributes * classes > MOST_VALUES:
        raise UnsuitableData(
            f"{rows:,} rows of {attributes:,} attributes would have more than {MOST_VALUES:,} contributions: "
            "explain fewer rows at a time, or use fantail explain, which writes them as it goes"
        )
