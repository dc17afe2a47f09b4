"""Exact Shapley values of one tree, in one walk over its nodes.

The game is that of TreeSHAP (Lundberg and others, 2020). At a test on a known player, a row takes its own
branch. At any other test, it is shared among the branches in proportion to their training weights.

On the path to a leaf, each player j lets a fraction of the row pass: `known[j]` if it is known, and
`unknown[j]` if it is not. Let each player be known with probability t. On average, player j then lets pass

    factor[j] = t * known[j] + (1 - t) * unknown[j]

and the fraction that reaches the leaf is the product of the factors. By Owen's formula (1972), the leaf adds

    its value * the integral from 0 to 1 of  reach * (known[i] - unknown[i]) / factor[i]  dt

to the Shapley value of player i. The integrand is a polynomial in t, so Gauss-Legendre quadrature gives the
integral exactly from a few values of t. All the leaves below a branch share its factor, so their terms are
added up first, as in Linear TreeShap (Yu and others, 2022).

A level is a depth on the current path, and describes the branch that leads there. The innermost loops run
over a batch of rows, so that they can use vector instructions.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress
from explorer.learners.trees.structure.nodes import NO_BRANCH

_BATCH_ROWS = 128
_MOST_PATH_VALUES = 1 << 21
"""A very deep tree, or one with very many classes, takes fewer rows at a time."""


class Nodes(NamedTuple):
    """The nodes of one or more trees. A node's children are neighbours, and come after it."""

    first_child: Longs
    branch_count: Longs
    """0 for a leaf."""
    player: Longs
    """Whom its test reads."""
    share: Floats
    """Its part of its parent's training weight."""
    entry_starts: Longs
    """What leaf n predicts is in the entries from `entry_starts[n]` to the next. Zeros are left out."""
    entry_outputs: Longs
    entry_values: Floats


class _Path(NamedTuple):
    """The state of the walk."""

    node: Longs
    next_branch: Longs
    earlier: Longs
    """[level]: the nearest level above that has the same player, or 0 for none."""
    unknown: Floats
    """[level]: the fraction that this level's player has let pass so far, if it is unknown."""
    known: Floats
    """[level, row]: the same, if it is known."""
    inverse: Floats
    """[level, point, row]: 1 / factor."""
    reach: Floats
    """[level, point, row]: the product of the factors, times the point's weight."""
    below: Floats
    """[level, output, point, row]: the sum of value * reach over the leaves below."""
    has_output: Bools
    """[level, output]: whether `below` holds anything. Most subtrees have only a few of the classes."""


@kernel(python=False, inline=True)
def _enter(path: _Path, level: int, points: Floats, count: int) -> None:
    """Find the factor of a branch. It replaces any earlier factor of the same player."""
    known, inverse, reach, earlier = path.known, path.inverse, path.reach, path.earlier[level]
    for point in range(len(points)):
        t = points[point]
        rest = (1 - t) * path.unknown[level]
        for row in range(count):
            factor = t * known[level, row] + rest
            reach[level, point, row] = reach[level - 1, point, row] * factor * inverse[earlier, point, row]
            inverse[level, point, row] = 1 / factor if factor > 1e-300 else 0.0
    path.has_output[level] = False


@kernel(python=False, inline=True)
def _leave(path: _Path, level: int, output: int, sums: Floats, count: int) -> None:
    """Credit a branch's player, in `sums`, for the leaves below. Then pass their total up to the parent.

    An earlier branch of the same player will take credit for these leaves too, so its part is subtracted.
    """
    known, inverse, below, earlier = path.known, path.inverse, path.below, path.earlier[level]
    unknown, earlier_unknown = path.unknown[level], path.unknown[earlier]
    if not path.has_output[level - 1, output]:
        below[level - 1, output], path.has_output[level - 1, output] = 0.0, True
    for point in range(below.shape[2]):
        for row in range(count):
            gain = (known[level, row] - unknown) * inverse[level, point, row]
            earlier_gain = (known[earlier, row] - earlier_unknown) * inverse[earlier, point, row]
            sums[row] += below[level, output, point, row] * (gain - earlier_gain)
        for row in range(count):
            below[level - 1, output, point, row] += below[level, output, point, row]


@kernel
def add_shapley_values(
    nodes: Nodes,
    walks: Longs,
    points: Floats,
    weights: Floats,
    branches: Ints,
    sums: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Add the Shapley values of some trees to `sums`, which is indexed [player, output, row].

    nodes: those of all the trees.
    walks: a line for each walk, with a tree's root, its depth, and the start and end of the points to use.
    points, weights: values of t, and their weights in the integral.
    branches: the branch that each row takes at each test, indexed [node, row]; NO_BRANCH if it is shared.
    """
    outputs, rows = sums.shape[1], sums.shape[2]
    last_level = np.zeros(len(sums), np.int64)
    for walk in range(len(walks)):
        root, levels, first, end = walks[walk, 0], walks[walk, 1] + 1, walks[walk, 2], walks[walk, 3]
        size = end - first
        batch = max(min(_MOST_PATH_VALUES // (levels * size * (outputs + 2)), _BATCH_ROWS, rows), 1)
        path = _Path(
            np.empty(levels, np.int64),
            np.empty(levels, np.int64),
            np.empty(levels, np.int64),
            np.empty(levels),
            np.empty((levels, batch)),
            np.empty((levels, size, batch)),
            np.empty((levels, size, batch)),
            np.empty((levels, outputs, size, batch)),
            np.empty((levels, outputs), np.bool_),
        )
        path.node[0], path.unknown[0], path.known[0], path.inverse[0] = root, 1.0, 1.0, 1.0
        for point in range(size):
            path.reach[0, point] = weights[first + point]
        for start in range(0, rows, batch):
            count = min(batch, rows - start)
            _walk(nodes, path, last_level, points[first:end], branches, sums, start, count, kernel_progress)
            if stopped(kernel_progress):
                return


@kernel(python=False)
def _walk(
    nodes: Nodes,
    path: _Path,
    last_level: Longs,
    points: Floats,
    branches: Ints,
    sums: Floats,
    start: int,
    count: int,
    kernel_progress: KernelProgress,
) -> None:
    """Visit a tree's nodes depth first, for `count` rows from `start`.

    `last_level` has each player's deepest level on the path, or 0 for none.
    """
    level, path.next_branch[0], path.has_output[0] = 0, 0, False
    while not stopped(kernel_progress):
        node, branch = path.node[level], path.next_branch[level]
        if branch < nodes.branch_count[node]:
            child, earlier = nodes.first_child[node] + branch, last_level[nodes.player[node]]
            path.next_branch[level] += 1
            level += 1
            path.node[level], path.next_branch[level], path.earlier[level] = child, 0, earlier
            last_level[nodes.player[node]] = level
            share, taken = nodes.share[child], branches[node, start:]
            path.unknown[level] = path.unknown[earlier] * share
            for row in range(count):
                passing = share if taken[row] == NO_BRANCH else 1.0 if taken[row] == branch else 0.0
                path.known[level, row] = path.known[earlier, row] * passing
            _enter(path, level, points, count)
            continue
        if level == 0:
            return
        for entry in range(nodes.entry_starts[node], nodes.entry_starts[node + 1]):
            output, value = nodes.entry_outputs[entry], nodes.entry_values[entry]
            path.has_output[level, output] = True
            for point in range(len(points)):
                for row in range(count):
                    path.below[level, output, point, row] = value * path.reach[level, point, row]
        player = nodes.player[path.node[level - 1]]
        for output in range(sums.shape[1]):
            if path.has_output[level, output]:
                _leave(path, level, output, sums[player, output, start:], count)
        last_level[player] = path.earlier[level]
        level -= 1
