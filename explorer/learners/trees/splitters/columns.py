"""The predictors as splitters see them: each value is replaced by its *rank* among its column's values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records, record_type
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.sparse_ranks import NO_SPARSE_RANKS, SparseRanks, sparse_sort_index
from explorer.data.store import SparseStore, Store

CLOSE = 2e-5
"""Values that differ by less may be too close for C4.5 to cut between."""
NO_CODE = -1
_MAX_CODED_LABELS = 255
_MAX_CODED_NUMBERS = 47
_BLOCK_ROWS = 16_384

Codes = NDArray[np.uint8]

COLUMN = record_type(
    [
        ("attribute", "i8"),
        ("level_count", "i8"),  # distinct values; it is also the rank of a missing one
        ("has_missing", "i8"),
        ("close_span", "i8"),  # the most by which the ranks of CLOSE values differ
        ("label_count", "i8"),  # declared labels; 0 if numeric
        ("code", "i8"),  # its place in a row of codes, or NO_CODE
        ("list_index", "i8"),  # of its presorted list, if there are that many; numeric columns come first
        ("min_gap", "f8"),  # C4.5 cuts only gaps wider than this
        ("many_valued", "i8"),  # C4.5 leaves it out of the average gain
    ]
)


class ColumnSummary(NamedTuple):
    """Counts and maxima over the predictors, found once for all trees."""

    numeric: int = 0
    numeric_without_codes: int = 0
    max_labels: int = 0
    max_coded_levels: int = 0
    has_missing: bool = False


class Ranks(NamedTuple):
    is_sparse: bool
    """If so, the ranks are in `sparse`, and `ranks` has no lines."""
    ranks: Ints
    """Indexed [attribute, row of the store]."""
    sparse: SparseRanks
    levels: Floats
    """The value of each rank. Those of attribute j begin at `level_starts[j]`."""
    level_starts: Longs
    codes: Codes
    """Indexed [row of the store, code]: the ranks again, of the predictors that have few values."""
    columns: Records
    """A COLUMN for each predictor."""
    summary: ColumnSummary


def ranks_of(data: Dataset, progress: Progress, dense: bool = False) -> Ranks:
    """The table is sorted once, for all folds, trees and rounds of boosting.

    The ranks of a sparse table are sparse too, unless `dense` is set.
    """
    store, dense = data.store, dense or not data.store.is_sparse
    return store.derived(("ranks", dense), lambda: _Ranking(store, dense, progress)).for_schema(data.schema)


class _Ranking:
    def __init__(self, store: Store, dense: bool, progress: Progress) -> None:
        count, rows = store.shape
        if isinstance(store, SparseStore) and not dense:
            sparse, levels, starts, counts, has_missing = sparse_sort_index(store.table(), rows, progress)
            ranks = np.empty((0, rows), np.int32)
        else:
            index = store.sort_index(range(count), progress)
            ranks, sparse, levels = index.ranks, NO_SPARSE_RANKS, index.levels.reshape(-1)
            starts, counts, has_missing = np.arange(count) * rows, index.level_counts, index.has_missing
        columns = np.zeros(count, COLUMN)
        columns["attribute"] = np.arange(count)
        columns["level_count"], columns["has_missing"] = counts, has_missing
        _count_close_levels(levels, starts, columns)
        no_codes = np.empty((0, 0), np.uint8)
        self._all = Ranks(not dense, ranks, sparse, levels, starts, no_codes, columns, ColumnSummary())
        self._latest: tuple[Schema | None, Ranks] = None, self._all

    def for_schema(self, schema: Schema) -> Ranks:
        """The ranks of this schema's predictors. The last answer is cached, since every fold asks for it."""
        latest_schema, ranks = self._latest
        if latest_schema is not schema:
            columns = self._all.columns.take(schema.predictors)
            columns["label_count"] = [len(schema.attributes[a].labels) for a in schema.predictors]
            labels, levels = columns["label_count"], columns["level_count"]
            coded, numeric = levels <= np.where(labels, _MAX_CODED_LABELS, _MAX_CODED_NUMBERS), labels == 0
            coded &= not self._all.is_sparse
            columns["code"] = np.where(coded, np.cumsum(coded) - 1, NO_CODE)
            columns["list_index"][np.lexsort((coded, ~numeric))] = np.arange(len(columns))
            summary = ColumnSummary(
                int(np.count_nonzero(numeric)),
                int(np.count_nonzero(numeric & ~coded)),
                int(labels.max(initial=0)),
                int(levels[coded].max(initial=0)),
                bool(columns["has_missing"].any()),
            )
            codes = self._codes(columns["attribute"][coded])
            ranks = self._all._replace(codes=codes, columns=columns, summary=summary)
            self._latest = schema, ranks
        return ranks

    def _codes(self, attributes: Longs) -> Codes:
        ranks = self._all.ranks
        codes = np.empty((ranks.shape[1], len(attributes)), np.uint8)
        if len(attributes):
            parts = blocks(len(codes), _BLOCK_ROWS)
            parallel_map(
                lambda rows: np.copyto(codes[rows], ranks[attributes, rows].astype(np.uint8).T), parts
            )
        return codes


@kernel(allocates=False)
def _count_close_levels(levels: Floats, starts: Longs, columns: Records) -> None:
    for index in range(len(columns)):
        column, own_levels, close_span = columns[index], levels[starts[index] :], 0
        for level in range(1, column.level_count):
            while (
                level > close_span
                and own_levels[level] - own_levels[np.uint32(level - close_span - 1)] <= CLOSE
            ):
                close_span += 1
        column.close_span = close_span


@kernel(inline=True)
def levels_of(ranks: Ranks, attribute: int) -> Floats:
    """Indexed by rank. What follows the rank of missing values belongs to other attributes."""
    return ranks.levels[ranks.level_starts[attribute] :]


@kernel(python=False)
def midpoint(below: float, above: float) -> float:
    """A threshold t with below <= t < above, however close or huge the two are."""
    middle = (below + above) / 2
    return middle if below <= middle < above else below
