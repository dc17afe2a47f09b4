"""A node's sorted rows in a sparse table, in the time that it takes to read the values that are not 0.

The rows whose value is 0 are not listed. One observation for each class stands for them all: the node's total
less that of the listed rows.
"""

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.criteria.scoring import NodeStats
from explorer.learners.trees.splitters.buffers import RANK_SHIFT, SplitBuffers
from explorer.learners.trees.splitters.columns import Ranks

_NO_SLOT = -1
_ROUNDING = 1e-13
"""What is left of a total after subtracting all its parts, at most, as a share of it."""


@kernel(python=False, inline=True)
def _last_slot(row: int, rows: Records, count: int, slots: Ints) -> int:
    """Among the first `count` rows. `slots` is never cleared, so what it says must be checked."""
    slot = slots[np.uint32(row)]
    return slot if slot < count and rows[np.uint32(slot)].row == row else _NO_SLOT


@kernel(python=False)
def record_slots(rows: Records, buffers: SplitBuffers) -> None:
    """Note where each row of the store is in the node. A sample may hold a row several times."""
    slots, earlier = buffers.slot_of_row, buffers.earlier_slots
    for slot in range(len(rows)):
        earlier[slot] = _last_slot(rows[slot].row, rows, slot, slots)
        slots[rows[slot].row] = slot


@kernel(python=False)
def unpack_ranks(attribute: int, rows: Records, ranks: Ranks, buffers: SplitBuffers) -> None:
    """Write an attribute's ranks to `buffers.rank_of_row`. Only those of the node's `rows` are right."""
    found, stored = buffers.rank_of_row, ranks.sparse
    for row in rows:
        found[np.uint32(row.row)] = stored.zero_ranks[attribute]
    for entry in range(stored.starts[attribute], stored.starts[attribute + 1]):
        found[np.uint32(stored.rows[entry])] = stored.ranks[entry]


@kernel(python=False)
def list_sorted_rows(
    column: Record, rows: Records, ranks: Ranks, buffers: SplitBuffers, stats: NodeStats, min_leaf_rows: int
) -> int:
    """Fill `buffers.sorted_rows`, after `record_slots`. Returns their number: 0 if every value is 0."""
    stored, listed, slots, count = ranks.sparse, buffers.sorted_rows, buffers.slot_of_row, 0
    for entry in range(stored.starts[column.attribute], stored.starts[column.attribute + 1]):
        slot = _last_slot(stored.rows[entry], rows, len(rows), slots)
        while slot != _NO_SLOT:
            listed[count] = np.int64(stored.ranks[entry]) << RANK_SHIFT | slot
            count, slot = count + 1, buffers.earlier_slots[slot]
    if count == 0 or count == len(rows):
        return count

    # The last of these has no weight. It is repeated for the rules that count the rows on each side of a cut.
    zeros = buffers.observations[len(rows) : len(rows) + stats.class_count + 1]
    for label in range(len(zeros)):
        total = buffers.totals[label].node if label < stats.class_count else 0.0
        zeros[label].label, zeros[label].amount, zeros[label].weight = label % stats.class_count, total, total
    if stats.class_count == 1:
        zeros[0].weight = stats.weight
    for packed in listed[:count]:
        row = buffers.observations[np.uint32(packed)]
        zeros[row.label].amount -= row.amount
        zeros[row.label].weight -= row.weight
    for zero in zeros:
        if zero.weight <= _ROUNDING * stats.weight:
            zero.weight = zero.amount = 0.0

    zero_rank, place = np.int64(stored.zero_ranks[column.attribute]), count
    added = min(len(rows) - count, max(min_leaf_rows, stats.class_count))
    while place and listed[place - 1] >> RANK_SHIFT > zero_rank:
        place -= 1
        listed[place + added] = listed[place]
    label = 0
    for step in range(added):
        while label < stats.class_count and zeros[label].weight == 0:
            label += 1
        listed[place + step] = zero_rank << RANK_SHIFT | len(rows) + label
        label = min(label + 1, stats.class_count)
    return count + added
