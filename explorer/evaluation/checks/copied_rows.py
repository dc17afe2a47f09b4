"""Whether a table has more copies of rows than chance would give it.

A table of a few nominal attributes repeats itself by nature, and new rows will repeat it too. Those repeats
flatter no score.
"""

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.checks.columns import MOST_ATTRIBUTES
from explorer.evaluation.copies import column_hashes, compared_attributes, has_copy_in

_LEAST_SHARE = 0.01
_LEAST_AGREEMENT = 0.9
"""True copies have the same class. Rows that are alike by chance often do not."""
_TIMES_CHANCE = 2


def copies_within(data: Dataset, first_copies: Ints, progress: Progress) -> int:
    """How many rows are copies of an earlier one; 0 if chance explains them."""
    is_copy = first_copies != np.arange(len(data))
    if is_copy.mean() < _LEAST_SHARE or not _agree(data.target[is_copy], data.target[first_copies[is_copy]]):
        return 0
    return int(is_copy.sum()) if is_copy.mean() > _TIMES_CHANCE * _chance_share(data, progress) else 0


def copies_across(training: Dataset, tested: Dataset, progress: Progress) -> Bools:
    """Which test rows are copies of training rows; none if chance explains them."""
    is_copy = has_copy_in(training, tested, progress)
    # A new row can match any training row, but a training row has only half of them before it.
    if is_copy.mean() < _LEAST_SHARE or is_copy.mean() <= 2 * _TIMES_CHANCE * _chance_share(
        training, progress
    ):
        return np.zeros_like(is_copy)
    return is_copy


def _agree(classes: Floats, others: Floats) -> bool:
    is_known = ~np.isnan(classes) & ~np.isnan(others)
    return bool(is_known.any() and (classes == others)[is_known].mean() >= _LEAST_AGREEMENT)


def _chance_share(data: Dataset, progress: Progress) -> float:
    """The share of rows that repeat an earlier one after each column is shuffled on its own."""
    attributes = compared_attributes(data)
    has_text = any(data.attributes[j].kind == "string" for j in attributes)
    if has_text or len(attributes) > MOST_ATTRIBUTES:  # nobody writes the same text by chance
        return 0.0
    random, hashes = np.random.RandomState(1), np.zeros(len(data), np.uint64)
    for attribute in attributes:
        progress.check()
        hashes += random.permutation(column_hashes(data, attribute))
    return 1 - len(np.unique(hashes)) / len(data)
