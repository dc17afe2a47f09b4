"""What the builder keeps from one node to the next."""

from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.jit.records import Records, record_type
from explorer.core.jit.tables import Values
from explorer.learners.trees.growth_params import GrowthParams
from explorer.learners.trees.splitters.columns import Ranks

WAITING_NODE = record_type(
    [
        ("depth", "i8"),
        ("seed", "i8"),  # for its random draws
        ("presorted_start", "i8"),  # where its rows begin in the presorted lists
        ("is_sorted", "i8"),  # whether they are there already
    ]
)
COUNTS = record_type(
    [
        ("waiting", "i8"),  # the nodes on the stack
        ("nodes", "i8"),  # the used length of each of the tree's four tables
        ("sides", "i8"),
        ("surrogates", "i8"),
        ("cells", "i8"),
        ("leaf_weight", "f8"),  # the weight in finished leaves, which measures progress
        ("max_branches", "i8"),  # the most that one split can add to the nodes, sides and surrogates
        ("max_sides", "i8"),
        ("max_surrogates", "i8"),
    ]
)
SPARE_SURROGATES = 2
"""Places for a surrogate on trial, and for swapping."""


class TrainingData(NamedTuple):
    """What all threads that build one tree share. None of it changes."""

    values: Values
    target: Floats
    """The class of each row of the store."""
    ranks: Ranks
    params: GrowthParams
    class_factors: Floats
    """Each class's weight is multiplied by this in scores. Empty for a numeric class."""
    shares_rows: bool
    """Whether a row may go down several branches."""
    presorted_count: int
    """How many columns have a presorted list."""
    numeric_histograms: bool
    """Whether numeric columns with few values use histograms."""


class BuilderState(NamedTuple):
    counts: Records
    """One COUNTS record."""
    rows: Records
    """The training rows, arranged so that each waiting node's are together."""
    cells: Records
    """The class weights of all nodes."""
    class_weights: Floats
    """Working space, with a 0 for each class."""
    parts: Records
    waiting: Records
    """The stack of nodes to split: where each one's rows are, and its WAITING_NODE record."""
    moves: Records
    """Working space for dividing the presorted lists."""
