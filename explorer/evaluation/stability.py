"""Growing a tree again on bootstrap resamples, to see how much it depends on the sample.

L. Breiman (1996). Heuristics of instability and stabilization in model selection. The Annals of Statistics
24(6), 2350–2383.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.random import generator
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model, Stage
from explorer.learners.ensembles.bootstrap import Sampler, times_drawn
from explorer.learners.trees.editing.edited_tree import EditedTree
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.wrappers.least_cost import LeastCostModel
from explorer.learners.wrappers.threshold import ThresholdModel

RESAMPLES = 50


def is_one_tree(model: Model) -> bool:
    return isinstance(model.innermost, TreeModel)


def resampled_weights(data: Dataset, number: int) -> Floats:
    """Each row's weight, times how often this resample drew it. If there are groups, they are drawn whole.

    A row that is drawn twice stays one row. As two, it could both grow a tree and test its pruning.
    """
    positions = np.flatnonzero((data.weights > 0) & ~np.isnan(data.target))
    keys = data.fold_keys
    groups = keys.of(data.row_ids[positions]) if keys and keys.kind == "groups" else positions
    distinct, group_numbers = np.unique(groups, return_inverse=True)
    draws = Sampler.of(np.ones(len(distinct))).draw(generator(number), len(distinct))
    weights = np.zeros(len(data))
    weights[positions] = data.weights[positions] * times_drawn(draws, len(distinct))[group_numbers]
    return weights


def resample(data: Dataset, number: int) -> Dataset:
    weights = resampled_weights(data, number)
    return data.with_weights(weights).take(weights > 0)


@dataclass(frozen=True, eq=False)
class Regrown:
    """The models of resamples 1 to RESAMPLES of `data`."""

    original: Model
    data: Dataset
    models: tuple[Model, ...]

    @classmethod
    def of(cls, original: Model, learner: Learner, data: Dataset, progress: Progress) -> Regrown:
        """`learner` made `original` from `data`. Edits belong to one tree, so they are not repeated."""
        grower, parts = (
            learner.base if isinstance(learner, EditedTree) else learner,
            progress.split(RESAMPLES),
        )

        def grow(index: int) -> Model:
            return _deciding_as(original, grower.fit(resample(data, index + 1), parts[index]))

        return cls(original, data, tuple(parallel_map(grow, range(RESAMPLES))))

    def stage(self, number: int) -> Stage:
        weights = resampled_weights(self.data, number)
        drawn = f"{np.count_nonzero(weights):,} of the {counted(len(self.data), 'row')}"
        return Stage(self.models[number - 1], f"Resample {number} drew {drawn}.", None, weights)


def _deciding_as(original: Model, model: Model) -> Model:
    """The model, with the costs or the threshold by which the original chooses a class."""
    if isinstance(original, LeastCostModel | ThresholdModel) and type(model) is not type(original):
        return original.around(_deciding_as(original.inner, model))
    return model
