"""A model seen along two attributes: refitted on them alone, or sliced with the others held fixed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks
from explorer.data.dataset import Dataset
from explorer.evaluation.protocols import TrainingSet
from explorer.evaluation.run import Run, hold_out
from explorer.evaluation.testbed import Testbed
from explorer.filters.base import Filter, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.recipe import Recipe
from explorer.learners.base import UNCLASSIFIED, Model
from explorer.presentation.plots.pairs import best_pair
from explorer.presentation.plots.scale import Scale

_BLOCK_VALUES = 1 << 19


@dataclass(frozen=True, eq=False)
class Plane:
    """A model as a function of a plot's x and y coordinates."""

    model: Model
    held: Floats
    """A row in the model's schema, which gives the attributes that are on neither axis."""
    axes: tuple[int | None, int | None]
    """The model's attribute along each axis; None if it does not depend on that one."""
    scales: tuple[Scale, Scale]
    class_scale: Scale

    def predictions(self, x: Floats, y: Floats, progress: Progress) -> tuple[Ints, Floats]:
        """The class and the confidence in it. For a numeric class, 0 and the fraction of its range."""
        labels, shades = np.zeros(len(x), np.int32), np.zeros(len(x))
        for block in self.blocks(len(x)):
            progress.check()
            distribution = self.model.distribution(self.rows(x[block], y[block]), Progress(progress))
            labels[block], shades[block] = self._labels_and_shades(distribution)
        return labels, shades

    def margins(self, x: Floats, y: Floats, progress: Progress) -> tuple[Ints, Floats]:
        """1 inside the model's margin, and 0 or 2 on either side of it."""
        sides = np.zeros(len(x), np.int32)
        for block in self.blocks(len(x)):
            margin = self.model.margin(self.rows(x[block], y[block]), Progress(progress))
            assert margin is not None
            sides[block] = np.digitize(margin, [-1, 1])
        return sides, np.zeros(len(x))

    def has_margin(self, progress: Progress) -> bool:
        return self.model.margin(self.rows(np.zeros(1), np.zeros(1)), Progress(progress)) is not None

    def blocks(self, count: int) -> list[slice]:
        return blocks(count, max(64, _BLOCK_VALUES // max(len(self.held), self.model.schema.class_count, 16)))

    def rows(self, x: Floats, y: Floats) -> Dataset:
        values = np.empty((len(self.held), len(x)))
        values[:] = self.held[:, None]
        for attribute, scale, coordinates in zip(self.axes, self.scales, (x, y), strict=True):
            if attribute is not None:
                values[attribute] = scale.values(coordinates)
        return Dataset.build(self.model.schema, values)

    def _labels_and_shades(self, distribution: Floats) -> tuple[np.ndarray, Floats]:
        if self.class_scale.attribute.is_numeric:
            shades = self.class_scale.fractions(distribution[:, 0]).clip(0, 1)
            return np.where(np.isnan(shades), UNCLASSIFIED, 0), np.nan_to_num(shades)
        labels = self.model.decide(distribution)
        chance = 1 / max(distribution.shape[1], 2)
        confidence = (distribution[np.arange(len(labels)), labels] - chance) / (1 - chance)
        return labels, np.nan_to_num(confidence).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Projection:
    """The model that a plot of a run's training data shows, with that data as the model takes it."""

    run: Run
    pair: tuple[int, int]
    model: Model
    data: Dataset
    kept: tuple[int, ...] | None = None
    """If it was refitted, the attributes of the run's training data that it was given."""

    @classmethod
    def sliced(cls, run: Run, pair: tuple[int, int]) -> Projection:
        return cls(run, pair, run.core_model, run.training_data)

    @classmethod
    def refitted(cls, run: Run, pair: tuple[int, int], progress: Progress) -> Projection:
        kept = tuple(sorted({*pair, run.training_data.schema.chosen_class}))
        data = run.training_data.select(kept)
        on_pair = Testbed(data, TrainingSet(), costs=run.costs, scoring=run.scoring)
        on_pair.interest = run.interest  # the recipe may have balanced the classes
        return cls(
            run, pair, on_pair.with_costs(on_pair.train(run.learner, data, progress).model), data, kept
        )

    def plane(self, scales: tuple[Scale, Scale], held: Floats | None) -> Plane:
        """`held` is a row of the run's training data, which only a slice needs."""
        schema = self.data.schema
        x, y = self.pair if self.kept is None else map(self.kept.index, self.pair)
        axes = (x if x in schema.predictors else None, y if y in schema.predictors and y != x else None)
        if held is None or self.kept is not None:
            held = np.full(len(schema.attributes), np.nan)
        return Plane(self.model, held, axes, scales, Scale.of(schema.class_attribute, self.data.target))

    def tested(self, is_pair_picked: bool, progress: Progress) -> Run:
        """The model's own score, by the run's protocol, with the recipe fitted anew in each fold.

        A pair that was picked from all rows would inflate the score, so each fold then picks its own.
        """
        run = self.run
        if self.kept is None:
            return run
        names = () if is_pair_picked else tuple(run.training_data.attributes[a].name for a in self.pair)
        recipe = Recipe((*run.recipe.steps, KeepPair(names)))
        preparing, testing = progress.split([1, 19])
        testbed = run.testbed.varied(preparing, recipe=recipe)
        return hold_out(run.learner, testbed, testing)


@dataclass(frozen=True)
class KeepPair(Filter):
    title = "Keep two attributes"
    summary = "Leaves the class and the attributes of a plot."
    changes = ("selected",)

    attributes: tuple[str, ...] = parameter(
        (),
        "attributes",
        "-R",
        "Attributes",
        "Those to keep. With none, the pair that best predicts the class.",
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        schema = data.schema
        pair = map(schema.find, self.attributes) if self.attributes else best_pair(data, progress)
        # An earlier step may have dropped one of them in this fold, which must then do without it.
        return Rewrite.keeping(schema, sorted({a for a in (*pair, schema.class_index) if a is not None}))
