"""The two attributes that together tell most about the class."""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset

_MOST_ROWS, _FEWEST_ROWS, _MOST_VALUES = 5000, 300, 2_000_000
_CANDIDATES = 30
"""Of more attributes than this, only those that tell most on their own are tried in pairs."""
_MOST_BINS = 12
_MOST_CLASSES = 32
_MOST_REMEMBERED = 128
_DOUBT = 2.0
"""Each cell starts with this many rows of the overall mix, so that small ones count for little."""


def telling_pair(data: Dataset, progress: Progress) -> tuple[int, int]:
    """The pair whose grid of bins best predicts the class of each row from the other rows in its cell.

    Leaving the row out keeps an ID from winning, and judging pairs finds XOR. With fewer than two
    predictors, the class takes an axis.
    """
    schema = data.schema
    if len(schema.predictors) <= 2 or schema.class_index is None or np.isnan(data.target).all():
        spare = len(schema.attributes) - 1 if schema.class_index is None else schema.class_index
        x, y, *_ = *schema.predictors, spare, spare
        return x, y
    sample = _sample(data.with_known_class())
    # Each tweak of a learner asks again, for every fold.
    known: dict[object, tuple[int, int]] = data.store.derived("telling pairs", dict)
    key = schema, sample.rows.tobytes()
    if (pair := known.get(key)) is None:
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        pair = known[key] = _best_pair(sample, progress)
    return pair


def _best_pair(sample: Dataset, progress: Progress) -> tuple[int, int]:
    schema = sample.schema
    candidates, class_index = np.array(schema.predictors, np.int64), schema.chosen_class
    bin_count = int(np.clip(len(sample) ** 0.28, 2, _MOST_BINS))
    labels = np.array([0 if a.is_numeric else len(a.labels) for a in schema.attributes])
    bins = _binned(sample.values, labels, bin_count)
    classes = sample.classes.astype(np.int64) % _MOST_CLASSES if labels[class_index] else bins[class_index]
    if len(candidates) > _CANDIDATES:
        alone = _errors(bins[candidates], classes)
        candidates = np.sort(candidates[np.argsort(alone, kind="stable")[:_CANDIDATES]])
    trials = []
    for place, x in enumerate(candidates[:-1].tolist(), 1):
        progress.check()
        errors = _errors(bins[x] * (bins.max() + 1) + bins[candidates[place:]], classes)
        trials.append((errors.min(), x, int(candidates[place + errors.argmin()])))
    return min(trials)[1:]


def _sample(data: Dataset) -> Dataset:
    most = min(max(_MOST_VALUES // len(data.attributes), _FEWEST_ROWS), _MOST_ROWS)
    return data if len(data) <= most else data.take(np.random.default_rng(0).choice(len(data), most, False))


def _binned(values: Floats, label_counts: Longs, count: int) -> Longs:
    """From 1, with 0 for missing. Bins hold equally many rows, but each of a few labels has its own."""
    ascending, known = np.sort(values, axis=1), ~np.isnan(values)
    bins, known_counts = known.astype(np.int64), known.sum(axis=1, keepdims=True)
    for edge in range(1, count):
        bins += values > np.take_along_axis(ascending, (known_counts - 1) * edge // count, axis=1)
    few = (label_counts > 0) & (label_counts <= _MOST_BINS)
    bins[few] = np.nan_to_num(values[few] + 1)
    return bins


def _errors(cells: Longs, classes: Longs) -> Floats:
    """For each way of putting the rows into cells, the leave-one-out Brier score."""
    shape = (len(cells), cells.max() + 1, classes.max() + 1)
    entries = (np.arange(shape[0])[:, None] * shape[1] + cells) * shape[2] + classes
    counts = np.bincount(entries.ravel(), minlength=np.prod(shape)).reshape(shape)
    sizes, believed = counts.sum(axis=2), counts + _DOUBT * np.bincount(classes) / len(classes)
    # A row of class k is given (believed − eₖ) / others, so it errs by (believed − (others + 1)·eₖ) / others.
    others = sizes - 1 + _DOUBT
    squares = sizes * ((believed**2).sum(axis=2) + (others + 1) ** 2)
    return ((squares - 2 * (others + 1) * (counts * believed).sum(axis=2)) / others**2).sum(axis=1)
