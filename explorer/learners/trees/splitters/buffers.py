"""The records and working arrays of the splitters. Kernels make no arrays, so each thread has one set."""

from typing import NamedTuple

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.records import Records, record_type

RANK_SHIFT = 32
"""A *sorted row* is one integer: its value's rank `<< RANK_SHIFT`, plus its *slot*, or place in the node."""
NO_WINNER = -1

NOT_TRIED, NO_TEST, NO_GAIN, VALID, TOO_SMALL = range(5)
"""A candidate's status. Only explanations use TOO_SMALL, for a test that leaves too few rows in a branch."""
SPLIT_CANDIDATE = record_type(
    [
        ("status", "i8"),
        ("kind", "i8"),  # of test, as in a node
        ("threshold", "f8"),  # or the code of the tested label
        ("rank_below", "i8"),  # the ranks of the values on each side of a cut
        ("rank_above", "i8"),
        ("gain", "f8"),  # the fall in impurity, less the penalty
        ("split_information", "f8"),
        ("ratio", "f8"),  # the gain ratio
        ("cut_count", "i8"),
        ("penalty", "f8"),  # for the choice among the cuts
    ]
)
"""One attribute's best test at a node."""

OBSERVATION = record_type([("weight", "f8"), ("amount", "f8"), ("label", "i8")])
"""A row as criteria see it: it adds `amount` to the class numbered `label` at this node."""

CLASS_TOTAL = record_type(
    [
        ("node", "f8"),  # the class's amount in all the node's rows
        ("known", "f8"),  # in the rows whose value is not missing
        ("left", "f8"),  # on each side of the test that is being scored
        ("right", "f8"),
        ("left_term", "f8"),  # the criterion's terms for these two
        ("right_term", "f8"),
        ("declared", "i8"),  # the class's code in the table
        ("cell", "i8"),  # its latest cell, while rows are grouped
    ]
)

GROUP = record_type(
    [
        ("rank", "i8"),  # of the label
        ("rows", "i8"),
        ("weight", "f8"),
        ("cell_start", "i8"),  # the cells that hold its classes' amounts
        ("cell_end", "i8"),
        ("branch", "i8"),  # its side of a subset test
        ("position", "f8"),  # by which labels are ordered in the search for a subset
    ]
)
"""The rows of a node that share a label. Only labels that are present have groups, in declared order."""


class SplitBuffers(NamedTuple):
    candidates: Records
    """A SPLIT_CANDIDATE for each column."""
    observations: Records
    """An OBSERVATION for each slot."""
    totals: Records
    """A CLASS_TOTAL for each class at the node."""
    class_numbers: Ints
    """Each declared class's number at this node, or -1 between nodes. Empty for a numeric class."""
    proxies: Floats
    """The score of each cut of one attribute."""
    groups: Records
    cells: Records
    """The groups of one attribute, and their cells."""
    order: Ints
    """The columns, in the order in which they are tried."""
    swaps: Ints
    """The place from which each was drawn."""
    random: Longs
    """The state of the node's random generator."""
    presorted: Longs
    """Indexed [presorted column, position]: the sorted rows of all waiting nodes."""
    sorted_rows: Longs
    """For a column that is sorted when it is tried."""
    spare: Longs
    digit_counts: Ints
    """Working space, mostly for sorting."""
    block_sums: Floats
    min_bounded_rows: int
    """These two are for `fast/block_bounds.py`, which smaller nodes do not use."""
    slot_of_row: Ints
    """For each row of the store, its last slot. These three are empty unless the table is sparse."""
    earlier_slots: Ints
    """For each slot, the one before it that has the same row."""
    rank_of_row: Ints
