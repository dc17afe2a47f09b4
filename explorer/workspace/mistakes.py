"""A run's held-out predictions, arranged to be listed and plotted. All of it is for a worker."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.data.dataset import Dataset
from explorer.evaluation.curves import ThresholdCurve, class_scores
from explorer.evaluation.run import Run

_STEPS_ALONG_A_CURVE = 140


class Listing(NamedTuple):
    """Some entries of a run's predictions, in the order of their rows, with those rows."""

    entries: Longs
    rows: Dataset
    row_ids: Ints


class Outline(NamedTuple):
    """A curve with no more points than a screen can show."""

    x: Floats
    y: Floats
    area: float


class Outlines(NamedTuple):
    roc: Outline
    precision_recall: Outline


def listing(run: Run, entries: Longs | None = None) -> Listing:
    """With no `entries`, all of them."""
    predictions, tested = run.predictions, run.testbed.tested
    entries = np.arange(len(predictions)) if entries is None else entries
    entries = entries[np.argsort(predictions.row_ids[entries], kind="stable")]
    position_of_id = np.zeros(tested.row_ids.max() + 1, np.int32)
    position_of_id[tested.row_ids] = np.arange(len(tested))
    row_ids = predictions.row_ids[entries]
    return Listing(entries, tested.take(position_of_id[row_ids]), row_ids)


def outlines(curve: ThresholdCurve) -> Outlines:
    recall, fallout = curve.true_positive_rate, curve.false_positive_rate
    travelled = np.floor(np.nan_to_num(recall + fallout) * _STEPS_ALONG_A_CURVE)
    is_step = np.diff(travelled) > 0
    kept = np.append(True, is_step) | np.append(is_step, True)
    return Outlines(
        Outline(fallout[kept], recall[kept], curve.roc_area),
        Outline(recall[kept], curve.precision[kept], curve.prc_area),
    )


def ids_at_threshold(run: Run, positive: int, threshold: float, is_positive: bool, is_called: bool) -> Ints:
    """The rows in one cell of the matrix of a class against the rest."""
    predictions = run.predictions
    called = class_scores(predictions, positive) >= threshold
    in_cell = ((predictions.actual == positive) == is_positive) & (called == is_called)
    return predictions.row_ids[in_cell & ~np.isnan(predictions.actual)]
