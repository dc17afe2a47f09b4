"""The two attributes that together best predict the class."""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset

_MAX_ROWS, _MIN_ROWS, _MAX_VALUES = 5000, 300, 2_000_000
_CANDIDATES = 30
"""With more attributes than this, only those that predict best alone are tried in pairs."""
_MAX_BINS = 12
_MAX_CLASSES = 32
_CACHE_SIZE = 128
_PRIOR_ROWS = 2.0
"""Each cell starts with this many rows of the overall class distribution, so small cells count for little."""


def best_pair(data: Dataset, progress: Progress) -> tuple[int, int]:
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
    # Each move of a learner's slider asks again for every fold, at 10 to 70 ms each, so answers are cached.
    known: dict[object, tuple[int, int]] = data.store.derived("best pairs", dict)
    key = schema, sample.rows.tobytes()
    if (pair := known.get(key)) is None:
        if len(known) >= _CACHE_SIZE:
            known.clear()
        pair = known[key] = _search_pairs(sample, progress)
    return pair


def _search_pairs(sample: Dataset, progress: Progress) -> tuple[int, int]:
    schema = sample.schema
    candidates, class_index = np.array(schema.predictors, np.int64), schema.chosen_class
    bin_count = int(np.clip(len(sample) ** 0.28, 2, _MAX_BINS))
    labels = np.array([0 if a.is_numeric else len(a.labels) for a in schema.attributes])
    bins = _binned(sample.values, labels, bin_count)
    classes = sample.classes.astype(np.int64) % _MAX_CLASSES if labels[class_index] else bins[class_index]
    if len(candidates) > _CANDIDATES:
        alone = _brier_scores(bins[candidates], classes)
        candidates = np.sort(candidates[np.argsort(alone, kind="stable")[:_CANDIDATES]])
    trials = []
    for first_y, x in enumerate(candidates[:-1].tolist(), 1):
        progress.check()
        errors = _brier_scores(bins[x] * (bins.max() + 1) + bins[candidates[first_y:]], classes)
        trials.append((errors.min(), x, int(candidates[first_y + errors.argmin()])))
    return min(trials)[1:]


def _sample(data: Dataset) -> Dataset:
    limit = min(max(_MAX_VALUES // len(data.attributes), _MIN_ROWS), _MAX_ROWS)
    return data if len(data) <= limit else data.take(np.random.default_rng(0).choice(len(data), limit, False))


def _binned(values: Floats, label_counts: Longs, count: int) -> Longs:
    """Each value's bin, with 0 for missing. Bins hold equally many rows, but a few labels get one each."""
    ascending, known = np.sort(values, axis=1), ~np.isnan(values)
    bins, known_counts = known.astype(np.int64), known.sum(axis=1, keepdims=True)
    for edge in range(1, count):
        bins += values > np.take_along_axis(ascending, (known_counts - 1) * edge // count, axis=1)
    few = (label_counts > 0) & (label_counts <= _MAX_BINS)
    bins[few] = np.nan_to_num(values[few] + 1)
    return bins


def _brier_scores(cells: Longs, classes: Longs) -> Floats:
    """For each way of putting the rows into cells, the leave-one-out Brier score."""
    shape = (len(cells), cells.max() + 1, classes.max() + 1)
    entries = (np.arange(shape[0])[:, None] * shape[1] + cells) * shape[2] + classes
    counts = np.bincount(entries.ravel(), minlength=np.prod(shape)).reshape(shape)
    sizes, smoothed = counts.sum(axis=2), counts + _PRIOR_ROWS * np.bincount(classes) / len(classes)
    # With eₖ the unit vector of a row's class, the row is predicted as (smoothed − eₖ) / others.
    # Its error is therefore (smoothed − (others + 1)·eₖ) / others.
    others = sizes - 1 + _PRIOR_ROWS
    squares = sizes * ((smoothed**2).sum(axis=2) + (others + 1) ** 2)
    return ((squares - 2 * (others + 1) * (counts * smoothed).sum(axis=2)) / others**2).sum(axis=1)
