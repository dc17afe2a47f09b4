"""The boundaries of the trees of resamples, laid over one another."""

import math
from functools import partial

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.evaluation.stability import Regrown
from explorer.learners.base import Model
from explorer.presentation.boundary.model import Plane
from explorer.presentation.plots.scale import View

_MAX_CELLS = 25_000


def border_counts(plane: Plane, regrown: Regrown, view: View, progress: Progress) -> Ints:
    """How many of the models have a border at each pixel, indexed [row from the top, column].

    Each model predicts the centres of the same square cells, and has a border where two neighbours differ.
    For a numeric class, its border is where its prediction passes the mean of the class.
    """
    side = max(math.ceil(math.sqrt(view.width * view.height / _MAX_CELLS)), 2)
    shape = math.ceil(view.height / side), math.ceil(view.width / side)
    rows, columns = np.indices(shape).reshape(2, -1) + 0.5
    x = view.range.left + columns * (view.range.width / shape[1])
    y = view.range.top - rows * (view.range.height / shape[0])
    known = regrown.data.with_known_class()
    mean = (
        np.average(known.target, weights=known.weights) if known.schema.class_attribute.is_numeric else None
    )
    labels = np.empty((len(regrown.models), len(x)), np.int32)

    def predict(cells: Dataset, model: Model) -> np.ndarray:
        progress.check()
        distribution = model.distribution(cells, Progress(progress))
        return model.decide(distribution) if mean is None else distribution[:, 0] > mean

    for block in plane.blocks(len(x)):
        labels[:, block] = parallel_map(partial(predict, plane.rows(x[block], y[block])), regrown.models)
    grids = labels.reshape(-1, *shape)
    upright, level = np.zeros((2, shape[0] * side, shape[1] * side), np.int32)
    upright[:, side::side] = (grids[:, :, 1:] != grids[:, :, :-1]).sum(axis=0).repeat(side, axis=0)
    level[side::side] = (grids[:, 1:] != grids[:, :-1]).sum(axis=0).repeat(side, axis=1)
    return np.maximum(upright, level)
