"""Every value as its rank in its column. This one sort serves all folds, trees, rounds and tweaks.

Rows are then put in order by sorting *keys*, each a rank above the row's slot in its node.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.core.threads import blocks, parallel_map
from explorer.core.vectors import WIDTH
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.learners.trees.records import Records, inner, lean

RANK_SHIFT = 32
KEY_PADDING = WIDTH + 1
"""Places to spare after an array of keys, since they are read a vector at a time."""
CLOSE = 2e-5
MOST_DIGIT_BITS = 11
_FEW_KEYS = 24
_BLOCK_VALUES = 100_000

COLUMN = np.dtype(
    [
        ("attribute", "i8"),
        ("level_count", "i8"),  # distinct values; it is also the rank of a missing one
        ("has_missing", "i8"),
        ("crowd", "i8"),  # the most by which the ranks of CLOSE values differ
        ("label_count", "i8"),  # declared labels; 0 if numeric
        ("lane", "i8"),  # its number, from 1, among the numeric columns
        ("least_gap", "f8"),  # C4.5 cuts only gaps wider than this
        ("many_valued", "i8"),  # C4.5 leaves it out of the average gain
    ],
    align=True,
)


class Ranks(NamedTuple):
    ranks: Ints
    """Indexed [attribute, row of the store]."""
    levels: Floats
    """Indexed [attribute, rank]: the value. Memory past an attribute's last level is never touched."""
    columns: Records
    """A COLUMN for each predictor."""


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
            places = values[block], ranks[block], levels[block], columns[block]
            if not _rank_by_counting(*places, np.empty(values.shape[1], np.int32)):
                # NumPy's vectorised sort falls back on a slow one when it meets NaN.
                _rank_in_order(*places, np.argsort(np.fmin(values[block], np.inf), axis=1))

        parallel_map(rank, blocks(len(values), max(_BLOCK_VALUES // max(values.shape[1], 1), 1)))
        self._all = Ranks(ranks, levels, columns)
        self._latest: tuple[Schema | None, Ranks] = None, self._all

    def under(self, schema: Schema) -> Ranks:
        """Remembers its last answer, since listing thousands of attributes takes longer than a small tree."""
        latest_schema, ranks = self._latest
        if latest_schema is not schema:
            columns = self._all.columns[list(schema.predictors)]
            columns["label_count"] = [len(schema.attributes[a].labels) for a in schema.predictors]
            numeric = columns["label_count"] == 0
            columns["lane"] = np.cumsum(numeric)
            ranks = self._all._replace(columns=columns)
            self._latest = schema, ranks
        return ranks


@lean
def _rank_by_counting(values: Floats, ranks: Ints, levels: Floats, columns: Records, rank_of: Ints) -> bool:
    """Needs no sort, but gives up unless all values are small whole numbers, as labels are."""
    for index in range(len(values)):
        column, own, highest = columns[index], values[index], -1
        for value in own:
            if math.isnan(value):
                column.has_missing = True
            elif 0 <= value < len(rank_of) and value == int(value):
                while highest < value:
                    highest += 1
                    rank_of[highest] = False
                rank_of[np.uint32(value)] = True
            else:
                return False
        count = 0
        for level in range(highest + 1):
            if rank_of[level]:
                rank_of[level], levels[index, count] = count, level
                count += 1
        column.level_count = count
        for row in range(len(own)):
            ranks[index, row] = count if math.isnan(own[row]) else rank_of[np.uint32(own[row])]
    return True


@lean
def _rank_in_order(values: Floats, ranks: Ints, levels: Floats, columns: Records, orders: Longs) -> None:
    for index in range(len(values)):
        column, own = columns[index], values[index]
        count, previous, crowd = 0, math.nan, 0
        for row in orders[index]:
            value = own[np.uint32(row)]
            if math.isnan(value):
                column.has_missing = True
                continue
            count += value != previous
            ranks[index, np.uint32(row)], levels[index, np.uint32(count - 1)] = count - 1, value
            previous = value
        for level in range(1, count):
            if levels[index, level] - levels[index, np.uint32(level - crowd - 1)] <= CLOSE:
                crowd += 1
        column.level_count, column.crowd = count, crowd
        for row in range(len(own) if column.has_missing else 0):
            ranks[index, row] = count if math.isnan(own[row]) else ranks[index, row]


@inner
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@inner
def sort_keys(ranks: Ints, highest: int, rows: Records, keys: Longs, spare: Longs, counts: Ints) -> None:
    """Fill `keys` with the rows' keys in order, by insertion or by a radix sort with digits to suit."""
    size = len(rows)
    if size <= _FEW_KEYS:
        for slot in range(size):
            key, place = (np.int64(ranks[rows[slot].row]) << RANK_SHIFT) | slot, slot
            while place > 0 and keys[place - 1] > key:
                keys[place] = keys[place - 1]
                place -= 1
            keys[place] = key
        return
    bits = _bit_length(highest | 1)
    passes = -(-bits // min(_bit_length(size), MOST_DIGIT_BITS))
    digit_bits = -(-bits // passes)
    mask = (1 << digit_bits) - 1
    source, target = (spare, keys) if passes % 2 else (keys, spare)
    for slot in range(size):
        source[slot] = (np.int64(ranks[np.uint32(rows[slot].row)]) << RANK_SHIFT) | slot
    for done in range(passes):
        shift = RANK_SHIFT + done * digit_bits
        for digit in range(mask + 1):
            counts[digit] = 0
        for slot in range(size):
            counts[np.uint32((source[slot] >> shift) & mask)] += 1
        before = 0
        for digit in range(mask + 1):
            counts[digit], before = before, before + counts[digit]
        for slot in range(size):
            key = source[slot]
            bucket = np.uint32((key >> shift) & mask)
            target[np.uint32(counts[bucket])] = key
            counts[bucket] += 1
        source, target = target, source


@inner
def midpoint(below: float, above: float) -> float:
    """A threshold that `below` is at most and `above` exceeds, however close or huge they are."""
    middle = (below + above) / 2
    return middle if below <= middle < above else below
