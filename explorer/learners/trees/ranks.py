"""Every value as its rank in its column. This one sort serves all folds, trees, rounds and tweaks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.kernels import inner, lean
from explorer.core.progress import Progress
from explorer.core.threads import blocks, parallel_map
from explorer.core.vectors import where
from explorer.data.dataset import Dataset
from explorer.data.ordering import in_order
from explorer.data.schema import Schema
from explorer.learners.trees.records import Records

CLOSE = 2e-5
NO_CODE = -1
_MOST_CODED_LABELS = 255
_MOST_CODED_NUMBERS = 47
_BLOCK_VALUES = 100_000
_BLOCK_ROWS = 16_384

Codes = NDArray[np.uint8]

COLUMN = np.dtype(
    [
        ("attribute", "i8"),
        ("level_count", "i8"),  # distinct values; it is also the rank of a missing one
        ("has_missing", "i8"),
        ("crowd", "i8"),  # the most by which the ranks of CLOSE values differ
        ("label_count", "i8"),  # declared labels; 0 if numeric
        ("code", "i8"),  # its place in a row of codes, or NO_CODE
        ("lane", "i8"),  # its number among the numeric columns, those with codes last; then come the rest
        ("least_gap", "f8"),  # C4.5 cuts only gaps wider than this
        ("many_valued", "i8"),  # C4.5 leaves it out of the average gain
    ],
    align=True,
)


class Census(NamedTuple):
    """Of the predictors, since going through thousands of them takes longer than a small tree."""

    numeric: int = 0
    numeric_without_codes: int = 0
    most_labels: int = 0
    most_coded_levels: int = 0
    has_missing: bool = False


class Ranks(NamedTuple):
    ranks: Ints
    """Indexed [attribute, row of the store]."""
    levels: Floats
    """Indexed [attribute, rank]: the value. Memory past an attribute's last rank is never touched."""
    codes: Codes
    """Indexed [row of the store, code]: the ranks again, of the predictors that have few values."""
    columns: Records
    """A COLUMN for each predictor."""
    census: Census


def ranks_of(data: Dataset, progress: Progress) -> Ranks:
    ranking = data.store.derived("ranks", lambda: _Ranking(data.store.values, progress))
    return ranking.under(data.schema)


class _Ranking:
    def __init__(self, values: Floats, progress: Progress) -> None:
        ranks, levels = np.empty(values.shape, np.int32), np.empty(values.shape)
        columns = np.zeros(len(values), COLUMN)
        columns["attribute"] = np.arange(len(values))

        def rank(block: slice) -> None:
            progress.check()
            places = ranks[block], levels[block], columns[block]
            if not _rank_by_counting(values[block], *places, np.empty(values.shape[1] + 1, np.int32)):
                rows, ascending = in_order(values[block])
                _rank_in_order(rows, ascending, *places)

        parallel_map(rank, blocks(len(values), max(_BLOCK_VALUES // max(values.shape[1], 1), 1)))
        self._all = Ranks(ranks, levels, np.empty((0, 0), np.uint8), columns, Census())
        self._latest: tuple[Schema | None, Ranks] = None, self._all

    def under(self, schema: Schema) -> Ranks:
        """Remembers its last answer, which every fold and tree asks for."""
        latest_schema, ranks = self._latest
        if latest_schema is not schema:
            columns = self._all.columns.take(schema.predictors)
            columns["label_count"] = [len(schema.attributes[a].labels) for a in schema.predictors]
            labels, levels = columns["label_count"], columns["level_count"]
            coded, numeric = levels <= np.where(labels, _MOST_CODED_LABELS, _MOST_CODED_NUMBERS), labels == 0
            columns["code"] = np.where(coded, np.cumsum(coded) - 1, NO_CODE)
            columns["lane"][np.lexsort((coded, ~numeric))] = np.arange(len(columns))
            census = Census(
                int(np.count_nonzero(numeric)),
                int(np.count_nonzero(numeric & ~coded)),
                int(labels.max(initial=0)),
                int(levels[coded].max(initial=0)),
                bool(columns["has_missing"].any()),
            )
            codes = self._codes(columns["attribute"][coded])
            ranks = self._all._replace(codes=codes, columns=columns, census=census)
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


@lean
def _rank_by_counting(values: Floats, ranks: Ints, levels: Floats, columns: Records, rank_of: Ints) -> bool:
    """Needs no sort, but gives up unless all values are small whole numbers, as labels are."""
    reach = (len(rank_of) - 1) // 2
    for index in range(len(values)):
        column, own, low, high, missing = columns[index], ranks[index], reach, reach, False
        for row in range(len(own)):
            value = values[index, row]
            known = value if value == value else 0.0
            if not (abs(known) < reach and known == int(known)):
                return False
            place = int(known) + reach
            own[row], low, high = where(value == value, place, 2 * reach), min(low, place), max(high, place)
            missing |= value != value
        for place in range(low, high + 1):
            rank_of[place] = False
        for place in own:
            rank_of[np.uint32(place)] = True
        count = 0
        for place in range(low, high + 1):
            if rank_of[place]:
                rank_of[place], levels[index, count] = count, place - reach
                count += 1
        column.level_count, column.has_missing, rank_of[2 * reach] = count, missing, count
        if missing:
            levels[index, count] = math.nan
        for row in range(len(own)):
            own[row] = rank_of[np.uint32(own[row])]
    return True


@lean
def _rank_in_order(rows: Ints, values: Floats, ranks: Ints, levels: Floats, columns: Records) -> None:
    for index in range(len(values)):
        column, own_ranks, own_levels = columns[index], ranks[index], levels[index]
        rank, previous, crowd = -1, math.nan, 0
        for place in range(values.shape[1]):
            value = values[index, place]
            rank += (value != previous) & (
                (previous == previous) | (place == 0)
            )  # all NaNs share the last rank
            own_ranks[np.uint32(rows[index, place])], own_levels[np.uint32(rank)], previous = (
                rank,
                value,
                value,
            )
        column.has_missing = rank >= 0 and previous != previous
        column.level_count = rank + 1 - column.has_missing
        for level in range(1, column.level_count):
            while level > crowd and own_levels[level] - own_levels[np.uint32(level - crowd - 1)] <= CLOSE:
                crowd += 1
        column.crowd = crowd


@inner
def midpoint(below: float, above: float) -> float:
    """A threshold that `below` is at most and `above` exceeds, however close or huge they are."""
    middle = (below + above) / 2
    return middle if below <= middle < above else below
