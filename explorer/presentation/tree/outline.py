"""Which nodes of a tree are shown, and which of them share a box. A box is called an item."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.learners.trees.structure.nodes import NO_NODE
from explorer.presentation.tree.source import Source

_MIN_BRANCHES_TO_FOLD = 4


@dataclass(frozen=True)
class Folding:
    """What the user has asked to see."""

    depth: int | None = None
    """None for as many levels as can be read."""
    opened: frozenset[int] = frozenset()
    closed: frozenset[int] = frozenset()
    spread: frozenset[int] = frozenset()
    """The nodes whose similar leaves each have their own box."""
    folds_leaves: bool = True

    def opening(self, nodes: Iterable[int]) -> Folding:
        chosen = frozenset(nodes)
        return dataclasses.replace(self, opened=self.opened | chosen, closed=self.closed - chosen)

    def closing(self, node: int) -> Folding:
        return dataclasses.replace(self, closed=self.closed | {node}, spread=self.spread - {node})

    def carried(self, old: Source, new: Source) -> Folding:
        """The same choices, for the corresponding nodes of another tree."""

        def moved(nodes: frozenset[int]) -> frozenset[int]:
            return frozenset(there for node in nodes if (there := new.counterpart(old, node)) is not None)

        return dataclasses.replace(
            self, opened=moved(self.opened), closed=moved(self.closed), spread=moved(self.spread)
        )


@dataclass(frozen=True, eq=False)
class Outline:
    """Items are in breadth-first order. Each is a node, or several similar leaves of one parent."""

    node: Ints
    """Its first node."""
    parent: Ints
    depth: Ints
    weight: Floats
    node_count: Ints
    hidden: Ints
    """How many nodes are collapsed into it."""
    node_items: Ints
    """For each node of the tree, its item, or NO_NODE if it is hidden."""

    def __len__(self) -> int:
        return len(self.node)

    def nodes(self, item: int) -> list[int]:
        if self.node_count[item] == 1:
            return [int(self.node[item])]
        return np.flatnonzero(self.node_items == item).tolist()

    def children(self, item: int) -> range:
        return range(*np.searchsorted(self.parent, [item, item + 1]).tolist())


def outline(source: Source, folding: Folding, depth: int, revealed: Iterable[int] = ()) -> Outline:
    """`revealed` nodes are open unless the user has closed them."""
    tree = source.tree
    is_open = tree.depth < depth
    is_open[[*folding.opened, *revealed]] = True
    is_open[list(folding.closed)] = False
    is_shown = np.zeros(len(tree), bool)
    is_shown[0] = True
    for level in tree.levels[1:]:
        parents = tree.parent[level]
        is_shown[level] = is_shown[parents] & is_open[parents]
        if not is_shown[level].any():
            break
    shown = np.flatnonzero(is_shown).astype(np.int32)
    first_in_box = _first_in_box(source, folding, shown)
    node = shown[first_in_box == shown]
    items = np.searchsorted(node, first_in_box)
    node_items = np.full(len(tree), NO_NODE, np.int32)
    node_items[shown] = items
    parent = node_items[tree.parent[node]]
    parent[0] = NO_NODE
    weight, counts = np.bincount(items, source.weight[shown]), np.bincount(items).astype(np.int32)
    hidden = source.descendants[node] * ~is_open[node]
    return Outline(node, parent, tree.depth[node], weight.astype(np.float64), counts, hidden, node_items)


def _first_in_box(source: Source, folding: Folding, shown: Ints) -> Ints:
    """For each node, the first node in its box. Empty leaves share a box, as do leaves of one outcome."""
    tree, first_in_box = source.tree, shown.copy()
    parents = tree.parent[shown]
    can_fold = (tree.branch_count[shown] == 0) & (tree.branch_count[parents] >= _MIN_BRANCHES_TO_FOLD)
    if folding.folds_leaves and can_fold.any():
        can_fold &= ~np.isin(parents, list(folding.spread))
        leaves = shown[can_fold]
        outcomes = np.where(source.weight[leaves] > 0, source.outcome[leaves], np.inf)
        kinds = 2 * np.unique(outcomes, return_inverse=True)[1] + source.is_removed[leaves]
        keys = parents[can_fold].astype(np.int64) * (2 * len(leaves)) + kinds
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        first_in_box[can_fold] = leaves[firsts][groups]
    return first_in_box
