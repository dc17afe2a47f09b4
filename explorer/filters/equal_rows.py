"""Finding the rows that have the same values."""

from collections.abc import Iterable

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress


def group_equal_rows(columns: Iterable[Floats], row_count: int, progress: Progress) -> tuple[Longs, Longs]:
    """Each row's group, and each group's first row. Two missing values are equal."""
    import pandas as pd

    groups = np.zeros(row_count, np.int64)
    for column in columns:
        progress.check()
        codes, values = pd.factorize(column, use_na_sentinel=False)
        groups, distinct = pd.factorize(groups * len(values) + codes)
        if len(distinct) == row_count:
            break
    # The groups are numbered in the order in which they first appear.
    highest_so_far = np.maximum.accumulate(groups)
    return groups, np.flatnonzero(np.diff(highest_so_far, prepend=-1))
