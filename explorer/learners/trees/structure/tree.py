"""The tree structure that all tree learners use."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records, copy
from explorer.core.jit.tables import Values
from explorer.core.lazy import lazy
from explorer.core.progress import KernelProgress
from explorer.core.stored import Stored, require, require_shape, require_within
from explorer.data.schema import Schema
from explorer.learners.trees.structure.nodes import (
    CELL,
    COMBINATION,
    EACH_LABEL,
    LEAF,
    NO_BRANCH,
    NO_NODE,
    NODE,
    ONE_LABEL,
    REGION,
    SIDE,
    SUBSET,
    SURROGATE,
    Routes,
)
from explorer.learners.trees.structure.predict import add_leaves, simple_steps


@dataclass(frozen=True, eq=False)
class Tree(Stored, tag="Tree"):
    """Flat arrays of the records that the module `nodes` describes.

    Node 0 is the root. Nodes are in breadth-first order, so children are contiguous and follow their parent.
    """

    nodes: Annotated[Records, NODE]
    surrogates: Annotated[Records, SURROGATE]
    sides: Annotated[Records, SIDE]
    corners: Floats
    cells: Annotated[Records, CELL]
    class_count: int
    """0 for a numeric class."""
    printed_thresholds: Floats | None = None
    """For each node, a short number that separates the rows as its threshold does (see `thresholds`)."""

    @lazy
    def routes(self) -> Routes:
        # `corners` is made writable, or numba would compile every kernel again for a read-only array.
        return Routes(
            self.nodes, self.surrogates, self.sides, np.require(self.corners, requirements=["C", "W"])
        )

    @lazy
    def _steps(self) -> Records:
        return simple_steps(self.routes)

    def add_predictions(
        self, values: Values, rows: Ints, sums: Floats, kernel_progress: KernelProgress, smoothing: float = 0
    ) -> None:
        """Add each row's class probabilities, or its predicted number, to its row of `sums`."""
        add_leaves(
            self.routes, self._steps, self.cells, float(smoothing), values, rows, sums, kernel_progress
        )

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def kind(self) -> Ints:
        return self.nodes["kind"]

    @property
    def attribute(self) -> Ints:
        return self.nodes["attribute"]

    @property
    def first_child(self) -> Ints:
        return self.nodes["first_child"]

    @property
    def branch_count(self) -> Ints:
        """0 for a leaf."""
        return self.nodes["branch_count"]

    @property
    def weight(self) -> Floats:
        """The weight of the training rows that reach each node."""
        return self.nodes["weight"]

    @property
    def prediction(self) -> Floats:
        """Each node's class code or mean; NaN where rows are left unclassified."""
        return self.nodes["prediction"]

    @property
    def error(self) -> Floats:
        """The weight that each node would misclassify as a leaf, or its sum of squared deviations."""
        return self.nodes["error"]

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.branch_count == 0))

    @property
    def used_attributes(self) -> set[int]:
        """The attributes that its tests and their surrogates read."""
        splits = np.flatnonzero(self.branch_count)
        _, places = range_indices(self.nodes["surrogate_start"][splits], self.nodes["surrogate_end"][splits])
        read = np.concatenate([self.tested_attributes()[1], self.surrogates["attribute"][places]])
        return set(np.unique(read).tolist())

    def tested_attributes(self) -> tuple[Longs, Longs]:
        """Each test's node and attribute, as two arrays. A test that reads several is listed for each."""
        plain = np.flatnonzero((self.branch_count > 0) & (self.kind != COMBINATION))
        regions, sums = np.flatnonzero(self.kind == REGION), np.flatnonzero(self.kind == COMBINATION)
        owners, places = range_indices(self.nodes["side_start"][sums], self.nodes["side_end"][sums])
        attributes = [self.attribute[plain], self.nodes["partner"][regions], self.corners[places, 0]]
        return np.concatenate([plain, regions, sums[owners]]), np.concatenate(attributes).astype(np.int64)

    def terms_of(self, node: int) -> list[tuple[int, float]]:
        """The attributes and coefficients of a COMBINATION, in the order in which they are added."""
        terms = self.corners[self.nodes["side_start"][node] : self.nodes["side_end"][node]]
        return [(int(attribute), coefficient) for attribute, coefficient in terms.tolist()]

    @lazy
    def parent(self) -> Ints:
        """NO_NODE for the root."""
        numbers = np.arange(NO_NODE, len(self), dtype=np.int32)
        return np.repeat(numbers, np.concatenate([[1], self.branch_count]))

    @lazy
    def depth(self) -> Ints:
        """0 for the root."""
        sizes = [level.stop - level.start for level in self.levels]
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @lazy
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        ends = 1 + np.cumsum(self.branch_count)
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, int(ends[start - 1])))
        return levels

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.branch_count[node]))

    def ancestry(self, node: int) -> list[int]:
        """The nodes from the root to this one."""
        line = [int(node)]
        while line[-1]:
            line.append(int(self.parent[line[-1]]))
        return line[::-1]

    def class_weights(self, node: int) -> Floats:
        """The weight of each declared class at a node; empty for a numeric class."""
        cells = self.cells[self.nodes["cell_start"][node] : self.nodes["cell_end"][node]]
        weights = np.zeros(self.class_count)
        weights[cells["label"]] = cells["weight"]
        return weights

    def class_weight_table(self, nodes: Longs | slice = slice(None)) -> Floats:
        """`class_weights` with a row for each of these nodes."""
        starts, ends = self.nodes["cell_start"][nodes], self.nodes["cell_end"][nodes]
        owners, places = range_indices(starts, ends)
        table = np.zeros((len(starts), self.class_count))
        table[owners, self.cells["label"][places]] = self.cells["weight"][places]
        return table

    def surrogates_of(self, node: int) -> Records:
        record = self.nodes[node]
        return self.surrogates[record["surrogate_start"] : record["surrogate_end"]]

    def labels_to(self, siblings: list[int]) -> list[int]:
        """The codes of the labels that lead to these children of a test with a branch for each."""
        test = self.nodes[self.parent[siblings[0]]]
        branches = np.array(siblings) - test["first_child"]
        if test["kind"] != SUBSET:
            return branches.tolist()
        sides = self.sides[test["side_start"] : test["side_end"]]
        return sides["label"][np.isin(sides["branch"], branches)].tolist()

    def is_for_other_labels(self, node: int) -> bool:
        """Whether this is the empty branch of a very wide test, which takes all labels that have no other."""
        test = self.nodes[self.parent[node]]
        is_last = (
            node - test["first_child"] == test["missing_branch"] == test["side_end"] - test["side_start"]
        )
        return bool(node and test["kind"] == SUBSET and is_last)

    def copy_of_nodes(self) -> Records:
        return self.nodes.view(np.uint8).copy().view(NODE)  # NumPy would copy records a field at a time

    def cut(self, leaves: Bools | Ints) -> Cut:
        """The tree that is left when these nodes become leaves."""
        nodes = self.copy_of_nodes()
        nodes["branch_count"][leaves] = 0
        kept, origin = reachable(nodes)
        return Cut(dataclasses.replace(self, nodes=kept).printed_as(self, origin), origin)

    def printed_as(self, other: Tree, origin: Ints) -> Tree:
        """A copy with the printed thresholds of another tree. `origin` has each node's number there."""
        if other.printed_thresholds is None:
            return self
        printed = np.where(self.branch_count > 0, other.printed_thresholds[origin], 0.0)
        return dataclasses.replace(self, printed_thresholds=printed)

    def printed_threshold(self, node: int) -> float:
        if self.printed_thresholds is not None:
            return float(self.printed_thresholds[node])
        # The rows are not known, so every digit is kept, except the stray last one of 0.8500000000000001.
        exact = float(self.nodes["threshold"][node])
        rounded = float(f"{exact:.12g}")
        return rounded if math.nextafter(rounded, math.inf) == exact else exact

    def compacted(self) -> Tree:
        """The same tree, without the unused cells, sides and surrogates of the nodes that `cut` removed."""
        nodes = self.copy_of_nodes()
        for field in ("threshold", "attribute", "partner", "side_start", "side_end"):
            nodes[field][self.kind == LEAF] = 0
        cells = self.cells[_pack_ranges(nodes, "cell", np.arange(len(nodes)))]
        surrogates = self.surrogates[_pack_ranges(nodes, "surrogate", np.arange(len(nodes)))]
        own = _pack_ranges(nodes, "side", np.flatnonzero(nodes["kind"] == SUBSET))
        others = _pack_ranges(surrogates, "side", np.flatnonzero(surrogates["kind"] == SUBSET), len(own))
        sides = self.sides[np.concatenate([own, others])]
        with_corners = np.flatnonzero((self.kind == REGION) | (self.kind == COMBINATION))
        corners = self.corners[_pack_ranges(nodes, "side", with_corners)]
        return dataclasses.replace(
            self, nodes=nodes, surrogates=surrogates, sides=sides, corners=corners, cells=cells
        )

    def validate(self) -> None:
        require(self.corners.ndim == 2 and self.corners.shape[1] == 2, "a region's corners are not pairs")
        nodes, counts = self.nodes, self.branch_count.astype(np.int64)
        require((counts >= 0).all() and counts.sum() == len(nodes) - 1, "a tree's branches do not add up")
        splits = np.flatnonzero(counts)
        firsts = (1 + np.cumsum(counts) - counts)[splits]
        require(((self.first_child[splits] == firsts) & (firsts > splits)).all(), "a tree is out of order")
        require(((self.kind == LEAF) == (counts == 0)).all(), "a tree has a test without branches")
        require_within(nodes["missing_branch"][splits], NO_BRANCH, counts[splits], "a tree's missing branch")  # type: ignore[arg-type]
        require_within(nodes["basis"], NO_NODE, len(nodes), "a tree's basis")
        require_within(self.cells["label"], 0, self.class_count, "a tree's classes")
        require((np.isfinite(self.weight) & (self.weight >= 0)).all(), "a tree has an impossible weight")
        if self.class_count:
            predicted = self.prediction[nodes["basis"] != NO_NODE]
            require_within(predicted, 0, self.class_count, "a tree's predictions")
        if self.printed_thresholds is not None:
            require_shape(self.printed_thresholds, (len(nodes),), "a tree's printed thresholds")
        _require_ranges(nodes, "cell", len(self.cells))
        _require_ranges(nodes, "surrogate", len(self.surrogates))

    def validate_against(self, schema: Schema) -> None:
        """Raise DataError unless every test suits its attribute."""
        target = schema.class_attribute
        require(self.class_count == len(target.labels), "a tree does not match its class")
        label_counts = np.array([len(attribute.labels) for attribute in schema.attributes])
        splits = self.nodes[self.kind != LEAF]
        for tests in (splits, self.surrogates):
            kind = tests["kind"]
            require_within(kind, LEAF + 1, (COMBINATION if tests is splits else REGION) + 1, "a kind of test")
            require_within(tests["attribute"], 0, len(label_counts), "a tree's attributes")
            require_within(tests["partner"][kind == REGION], 0, len(label_counts), "a region's attributes")
            _require_ranges(tests[kind == SUBSET], "side", len(self.sides))
            _require_ranges(tests[kind == REGION], "side", len(self.corners))
            single = tests[kind == ONE_LABEL]
            require_within(single["threshold"], 0, label_counts[single["attribute"]], "a tested label")
            subsets = tests[kind == SUBSET]
            listed = (subsets["side_end"] - subsets["side_start"]).sum()
            require(listed <= len(self.sides), "a tree's subsets overlap")
            owners, places = range_indices(subsets["side_start"], subsets["side_end"])
            sides, widths = self.sides[places], subsets["branch_count"][owners] if tests is splits else 2
            require_within(sides["label"], 0, label_counts[subsets["attribute"]][owners], "a subset's labels")
            require_within(sides["branch"], 0, widths, "a subset's branches")
        sums = splits[splits["kind"] == COMBINATION]
        _require_ranges(sums, "side", len(self.corners))
        lengths = sums["side_end"] - sums["side_start"]
        require(lengths.all() and lengths.sum() <= len(self.corners), "a tree's combinations are misplaced")
        terms = self.corners[range_indices(sums["side_start"], sums["side_end"])[1]]
        is_number = np.isin(terms[:, 0], schema.predictors_by_kind[1]) if len(terms) else np.True_
        require(is_number.all() and np.isfinite(terms).all(), "a combination has an impossible term")
        require((self.surrogates["kind"] != EACH_LABEL).all(), "a surrogate has many branches")
        each_label = splits["kind"] == EACH_LABEL
        usual = np.where(each_label, label_counts[splits["attribute"]], 2)
        extra = ~each_label & (splits["missing_branch"] == 2)
        right = (splits["branch_count"] == usual + extra) | (splits["kind"] == SUBSET)
        wide = (splits["branch_count"] > 1) | (splits["surrogate_start"] == splits["surrogate_end"])
        require((right & wide).all(), "a test has the wrong number of branches")


class Cut(NamedTuple):
    """A pruned tree."""

    tree: Tree
    origin: Ints
    """For each node, its number in the tree before pruning."""


def range_indices(starts: Ints | Longs, ends: Ints | Longs) -> tuple[Longs, Longs]:
    """All the indices in these ranges, as two arrays: the number of each one's range, and the index."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(lengths))[owners]


@kernel
def reachable(nodes: Records) -> tuple[Records, Ints]:
    """The nodes below node 0 in breadth-first order, and the number that each had before.

    An empty node gets the basis and the prediction of its parent.
    """
    origin = np.empty(len(nodes), np.int32)
    origin[0] = 0
    count, visited = 1, 0
    while visited < count:
        node = nodes[origin[visited]]
        for branch in range(node.branch_count):
            origin[count] = node.first_child + branch
            count += 1
        visited += 1
    kept = np.empty(count, nodes.dtype)
    copy(kept[0], nodes[0])
    first_child = 1
    for index in range(count):
        node = kept[index]
        for place in range(first_child, first_child + node.branch_count):
            child = kept[place]
            copy(child, nodes[origin[place]])
            if child.basis == origin[place]:
                child.basis = place
            else:
                child.basis, child.prediction = node.basis, node.prediction
        node.first_child = first_child
        first_child += node.branch_count
        if node.branch_count == 0:
            node.kind = LEAF
            node.gain = node.surrogate_start = node.surrogate_end = 0
    return kept, origin[:count]


def _pack_ranges(records: Records, table: str, chosen: Longs, first: int = 0) -> Longs:
    """Make the chosen records' ranges in a table follow one another from `first`. Returns the old places."""
    starts, ends = records[f"{table}_start"][chosen], records[f"{table}_end"][chosen]
    new_ends = first + np.cumsum(ends - starts)
    records[f"{table}_start"][chosen], records[f"{table}_end"][chosen] = new_ends - (ends - starts), new_ends
    return range_indices(starts, ends)[1]


def _require_ranges(records: Records, table: str, size: int) -> None:
    starts, ends = records[f"{table}_start"], records[f"{table}_end"]
    require(((starts >= 0) & (starts <= ends) & (ends <= size)).all(), f"a tree's {table}s are out of range")
