"""Putting other trees in the place of a tree's nodes."""

from collections.abc import Mapping

import numpy as np

from explorer.learners.trees.builder.subtree import concatenated
from explorer.learners.trees.structure.nodes import SUBSET, Routes
from explorer.learners.trees.structure.tree import Tree, reachable


def grafted(tree: Tree, subtrees: Mapping[int, Tree]) -> Routes:
    """The tests of `tree`, with a subtree in place of each of these nodes. Its statistics are out of date."""
    parts, roots = [], []
    nodes_before = surrogates_before = sides_before = corners_before = 0
    for part in (tree, *subtrees.values()):
        # The tables are joined end to end, so each index into one grows by the length of those before it.
        nodes, surrogates = part.copy_of_nodes(), part.surrogates.copy()
        nodes["first_child"] += nodes_before
        for end in ("start", "end"):
            nodes[f"surrogate_{end}"] += surrogates_before
            for tests in (nodes, surrogates):
                tests[f"side_{end}"] += np.where(tests["kind"] == SUBSET, sides_before, corners_before)
        parts.append((nodes, surrogates, part.sides))
        roots.append(nodes_before)
        nodes_before += len(nodes)
        surrogates_before += len(surrogates)
        sides_before += len(part.sides)
        corners_before += len(part.corners)
    nodes, surrogates, sides = map(concatenated, zip(*parts, strict=True))
    nodes[list(subtrees)] = nodes[roots[1:]]
    corners = np.concatenate([part.corners for part in (tree, *subtrees.values())])
    return Routes(reachable(nodes)[0], surrogates, sides, corners)
