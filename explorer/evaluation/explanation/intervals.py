"""Prediction intervals from the held-out errors of a run (conformal prediction; Lei and others, 2018).

Errors often grow with the prediction. So each band of predictions has a range of its own.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.evaluation.protocols import TimeFolds
from explorer.evaluation.run import Run, hold_out

_MOST_BANDS = 5
_MOST_PARTS = 10
_ROWS_OUTSIDE_A_BAND = 15
"""A band needs so many rows outside its range, for its ends to be sure."""


class Bands(NamedTuple):
    cuts: Floats
    """The predictions at which one band gives way to the next."""
    ranges: Floats
    """Indexed [band, end]: what is added to a prediction."""

    def around(self, predictions: Floats) -> Floats:
        """Indexed [row, end]."""
        predictions = np.atleast_1d(predictions)
        return predictions[:, None] + self.ranges[self.cuts.searchsorted(predictions)]


class Intervals(NamedTuple):
    level: float
    bands: Bands
    cover: float
    """The share of held-out rows that lay inside intervals made without their fold."""
    rows: int

    def around(self, predictions: Floats) -> Floats:
        return self.bands.around(predictions)


def intervals(run: Run, level: float = 0.9, progress: Progress | None = None) -> Intervals:
    """Meant to hold the true number for a share `level` of new rows."""
    if not 0.5 <= level < 1:
        raise OptionError("The level of an interval must be at least 0.5, and below 1")
    if not run.is_numeric:
        raise UnsuitableData("Only the prediction of a number has an interval")
    if run.testbed.tests_training_rows:
        run = hold_out(run.learner, run.testbed.held_out(), progress or Progress())
    found = run.predictions
    usable = np.isfinite(found.actual - found.predicted) & (found.repeat == 0) & (found.weights > 0)
    predicted, errors, count = (
        found.predicted[usable],
        (found.actual - found.predicted)[usable],
        int(usable.sum()),
    )
    if count < (needed := math.ceil(4 / (1 - level) - 1e-9)):
        raise UnsuitableData(f"An interval needs at least {needed} held-out rows, but the test has {count}")
    parts = (
        found.fold[usable] * min(_MOST_PARTS, found.folds) // found.folds
        if found.folds > 1
        else np.arange(count) % 2
    )
    inside = [np.empty(0, bool)]
    for part in np.unique(parts):
        own = parts == part
        others = parts < part if isinstance(run.protocol, TimeFolds) else ~own
        if others.any():
            low, high = (
                _bands(predicted[others], errors[others], level).around(predicted[own]).T - predicted[own]
            )
            inside.append((low <= errors[own]) & (errors[own] <= high))
    checked = np.concatenate(inside)
    return Intervals(
        level,
        _bands(predicted, errors, level),
        float(checked.mean()) if len(checked) else math.nan,
        len(checked),
    )


def _bands(predicted: Floats, errors: Floats, level: float) -> Bands:
    count = int(np.clip(len(errors) * (1 - level) // _ROWS_OUTSIDE_A_BAND, 1, _MOST_BANDS))
    cuts = np.unique(np.quantile(predicted, np.arange(1, count) / count, method="lower"))
    cuts, ranges = cuts[cuts < predicted.max()], []
    bands = cuts.searchsorted(predicted)
    for band in range(len(cuts) + 1):
        own = np.sort(errors[bands == band])
        outside = max(math.floor((len(own) + 1) * (1 - level) / 2 + 1e-9), 1)  # a new row counts as one more
        ranges.append((own[outside - 1], own[-outside]))
    return Bands(cuts, np.array(ranges))
