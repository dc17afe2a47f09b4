"""What the grower keeps between nodes, and between its turns."""

from typing import NamedTuple

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records, record_type
from explorer.learners.trees.structure.nodes import Routes
from explorer.learners.trees.structure.partition import size_of

PLAN = record_type([("depth", "i8"), ("seed", "i8"), ("lane_start", "i8"), ("in_order", "i8")])
"""What a waiting node needs besides its rows."""
MOVE = record_type([("left_shift", "i4"), ("right_shift", "i4"), ("goes_left", "u2"), ("goes_right", "u2")])
"""For a row at a two-way split: how its slot changes in each child, and whether it goes there."""
COUNTS = record_type(
    [
        ("waiting", "i8"),
        ("nodes", "i8"),
        ("sides", "i8"),
        ("surrogates", "i8"),
        ("cells", "i8"),
        ("settled_weight", "f8"),
        ("shares_rows", "i8"),  # whether any row may go down several branches
        ("most_branches", "i8"),  # the most that one split can add to the nodes,
        ("most_sides", "i8"),  # to the sides
        ("most_surrogates", "i8"),  # and to the surrogates
    ]
)
SURROGATE_SCRATCH = 2


class Workshop(NamedTuple):
    counts: Records
    rows: Records
    sizes: Ints
    """How many rows each node has."""
    cells: Records
    tally: Floats
    parts: Records
    plans: Records
    lanes: Longs
    moves: Records
    order: Ints
    """The columns, in the order in which they are tried."""
    swaps: Ints
    random: Longs


class CartRoom(NamedTuple):
    """What only CART needs. The others pass None, and so never wait for its kernels to compile."""

    divisions: Records
    direction: Floats
    leans: Floats
    sides: Records
    """Of the subset that leads so far."""
    side_count: Longs


@kernel(inline=True)
def has_room(shop: Workshop, routes: Routes) -> bool:
    counts = shop.counts[0]
    part = shop.parts[counts.waiting - 1]
    return (
        (part.shared_start == part.shared_end or part.top + size_of(part) <= len(shop.rows))
        and counts.waiting + counts.most_branches <= len(shop.parts)
        and counts.nodes + counts.most_branches <= len(routes.nodes)
        and counts.cells + len(shop.tally) <= len(shop.cells)
        and counts.sides + counts.most_sides <= len(routes.sides)
        and counts.surrogates + counts.most_surrogates + SURROGATE_SCRATCH <= len(routes.surrogates)
    )
