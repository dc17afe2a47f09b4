"""How boosted trees are stored, and how rows go down them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from explorer.core.arrays import Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.intrinsics import select, trailing_zeros
from explorer.core.jit.records import Record, Records, record_type
from explorer.core.jit.simd_bytes import BYTES, equal_bytes
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.learners.boosting.binning import MISSING, Binning, Bytes
from explorer.learners.trees.structure.tree import range_indices

MAX_LEAVES = 128
"""A node's number then fits in a byte."""
LEAF = -1
NO_LABEL_SET = -1
LABEL_SET_BYTES = 32

BOOSTED_NODE = record_type(
    [
        ("value", "<f8"),  # what it adds to the score, if it is a leaf
        ("weight", "<f8"),  # of the training rows that reach it
        ("gain", "<f4"),  # of its test
        ("column", "<i4"),  # the column that it tests, or LEAF
        ("label_set", "<i4"),  # for a test of labels, its line of `label_sets`; otherwise NO_LABEL_SET
        ("first_child", "u1"),  # the left child's number within the tree; the right child follows it
        ("cut", "u1"),  # for a test of numbers, the last bin that goes left
        ("missing_branch", "u1"),  # 0 if missing values go left, and 1 if they go right
        ("saw_missing", "u1"),  # 1 if some of its training rows lacked the value
    ]
)


@dataclass(frozen=True, eq=False)
class BoostedTrees(Stored, tag="BoostedTrees"):
    nodes: Annotated[Records, BOOSTED_NODE]
    """Each tree starts with its root. Children come after their parent."""
    starts: Longs
    """Tree t has the nodes from `starts[t]` to `starts[t + 1]`."""
    label_sets: Bytes
    """Indexed [set, byte], with a bit for each bin. A bin whose bit is 1 goes right."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def nodes_of(self, tree: int) -> Records:
        return self.nodes[self.starts[tree] : self.starts[tree + 1]]

    def between(self, start: int, end: int) -> BoostedTrees:
        """The trees from `start` to `end`, with no copy of their nodes."""
        starts = self.starts[start : end + 1]
        return BoostedTrees(self.nodes[starts[0] : starts[-1]], starts - starts[0], self.label_sets)

    def take(self, trees: Longs) -> BoostedTrees:
        """A copy of these trees, in this order."""
        firsts, ends = self.starts[trees], self.starts[trees + 1]
        nodes = self.nodes.view(f"V{BOOSTED_NODE.itemsize}").take(range_indices(firsts, ends)[1])
        return BoostedTrees(nodes.view(BOOSTED_NODE), np.cumsum(np.append(0, ends - firsts)), self.label_sets)

    @property
    def used_columns(self) -> Ints:
        return np.flatnonzero(np.bincount(self.nodes["column"] - LEAF)[1:]).astype(np.int32)

    def validate(self) -> None:
        nodes, starts = self.nodes, self.starts
        require(nodes.ndim == 1 and starts.ndim == 1 and starts.size > 1, "a boosted model has no trees")
        require_within(starts, 0, len(nodes) + 1, "the starts of the trees")
        sizes = np.diff(starts)
        require_within(sizes, 1, 2 * MAX_LEAVES, "the sizes of the trees")
        require(starts[0] == 0 and starts[-1] == len(nodes), "the trees do not cover their nodes")
        require_shape(
            self.label_sets, (self.label_sets.size // LABEL_SET_BYTES, LABEL_SET_BYTES), "label sets"
        )
        require_within(nodes["label_set"], NO_LABEL_SET, len(self.label_sets), "a tree's label sets")
        require_within(nodes["missing_branch"], 0, 2, "a tree's missing branch")
        require(np.isfinite(nodes["value"]).all(), "a tree has an impossible value")
        require(
            (np.isfinite(nodes["weight"]) & (nodes["weight"] > 0)).all(), "a tree has an impossible weight"
        )
        tests = np.flatnonzero(nodes["column"] != LEAF)
        trees = np.repeat(np.arange(len(self)), sizes)[tests]
        left = starts[trees] + nodes["first_child"][tests]
        require(((left > tests) & (left + 1 < starts[trees + 1])).all(), "a tree is out of order")
        parents = np.bincount(np.concatenate([starts[:-1], left, left + 1]), minlength=len(nodes))
        require((parents == 1).all(), "a tree's branches do not add up")

    def validate_against(self, binning: Binning) -> None:
        require_within(self.nodes["column"], LEAF, len(binning), "a tree's columns")
        is_test = self.nodes["column"] != LEAF
        columns, cuts, label_sets = (self.nodes[field][is_test] for field in ("column", "cut", "label_set"))
        is_nominal = binning.is_nominal[columns]
        fits = is_nominal | ((cuts >= 1) & (cuts <= np.diff(binning.starts)[columns]))
        require(
            (fits & (is_nominal == (label_sets != NO_LABEL_SET))).all(), "a test does not suit its column"
        )


def joined(parts: Sequence[BoostedTrees]) -> BoostedTrees:
    """The trees of all the parts, in new arrays. Only the label sets that are in use are kept."""
    # NumPy would copy records a field at a time.
    nodes = np.concatenate([part.nodes.view(np.uint8) for part in parts]).view(BOOSTED_NODE)
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
    label_sets = []
    for part in parts:
        own = part.nodes["label_set"]
        label_sets.append(part.label_sets[own[own != NO_LABEL_SET]])
    tests_labels = nodes["label_set"] != NO_LABEL_SET
    nodes["label_set"][tests_labels] = np.arange(np.count_nonzero(tests_labels))
    return BoostedTrees(nodes, starts, np.concatenate(label_sets))


@kernel(allocates=False, inline=True)
def goes_right(node: Record, label_sets: Bytes, bin: int) -> bool:
    """Whether a row that has this `bin` in the node's column takes the right branch."""
    if node.label_set != NO_LABEL_SET:
        return (label_sets[np.uint32(node.label_set), bin >> 3] >> (bin & 7)) & 1 == 1
    return node.missing_branch == 1 if bin == MISSING else bin > node.cut


@kernel(python=False)
def send_down(node: Record, number: int, label_sets: Bytes, bins: Bytes, node_of_row: Bytes) -> None:
    """Move the rows that are at a `node`, which has this `number`, to its children.

    `bins` has each row's bin in the node's column. `node_of_row` is padded, and has each row's node.
    """
    own, left, right = np.uint8(number), node.first_child, np.uint8(node.first_child + 1)
    if node.label_set == NO_LABEL_SET:
        # This reads all the rows, but dozens in each instruction, which is quicker than to list the node's.
        cut, of_missing = node.cut, select(node.missing_branch == 1, right, left)
        for row in range(len(node_of_row)):
            child = select(bins[row] == MISSING, of_missing, select(bins[row] > cut, right, left))
            node_of_row[row] = select(node_of_row[row] == own, child, node_of_row[row])
        return
    for start in range(0, len(node_of_row), BYTES):
        here = equal_bytes(node_of_row, start, own)
        while here:
            place = np.uint64(start + trailing_zeros(here))
            node_of_row[place] = left + goes_right(node, label_sets, bins[place])
            here &= here - 1
