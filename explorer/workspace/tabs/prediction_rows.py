"""A run's held-out predictions, with their data rows."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.data.dataset import Dataset
from explorer.evaluation.run import Run


class Listing(NamedTuple):
    """Some entries of a run's predictions, in the order of their rows, with those rows."""

    entries: Longs
    rows: Dataset
    row_ids: Ints


def listing(run: Run, entries: Longs | None = None) -> Listing:
    """List these entries, or by default all of them. Call this on a worker."""
    predictions, tested = run.predictions, run.testbed.tested
    entries = np.arange(len(predictions)) if entries is None else entries
    entries = entries[np.argsort(predictions.row_ids[entries], kind="stable")]
    position_of_id = np.zeros(tested.row_ids.max() + 1, np.int32)
    position_of_id[tested.row_ids] = np.arange(len(tested))
    row_ids = predictions.row_ids[entries]
    return Listing(entries, tested.take(position_of_id[row_ids]), row_ids)
