"""Dynamic programming with bounds: the best tree has some test, and the best tree on each side of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.learners.trees.optimal.bounds import (
    OpenCuts,
    open_cuts,
    what_is_open,
    whole_intervals,
    with_halves,
)
from explorer.learners.trees.optimal.depth_two import NO_TEST, best_of_depth_two
from explorer.learners.trees.optimal.problem import Problem, Rows, side_of

_CUTS_AT_ONCE = 8
"""At the root. It is fixed, so that the number of threads does not decide which of two equal trees wins."""
_SLACK = 0.5
"""A side is searched beyond what could win, by this share of its interval, to rule out nearby cuts too."""


class Split(NamedTuple):
    """A tree with a test at its root. A leaf is None."""

    ordering: int
    rank: int
    """Rows up to this rank go left."""
    left: Split | None = None
    right: Split | None = None


class Solution(NamedTuple):
    cost: float
    tree: Split | None


class Gap(NamedTuple):
    lower_bound: float
    """No tree costs less."""
    share_ruled_out: float
    """Of the tests that could be at the root."""


@dataclass
class Search:
    problem: Problem
    progress: Progress

    def sides(self, rows: Rows, split: Split) -> tuple[Rows, Rows]:
        ranks = self.problem.ranks[split.ordering, rows.orders[split.ordering]]
        place = int(np.count_nonzero(ranks <= split.rank))
        left, right = ((0, place), (place, len(ranks)))
        return self._side(rows, split.ordering, *left), self._side(rows, split.ordering, *right)

    def pruned(self, rows: Rows, tree: Split | None) -> Solution:
        """The tree without the tests that do not pay, or that leave too few rows on a side."""
        if tree:
            sides = self.sides(rows, tree)
            if min(side.orders.shape[1] for side in sides) >= self.problem.min_rows:
                left, right = map(self.pruned, sides, (tree.left, tree.right))
                if self._is_below(left.cost + right.cost, rows.leaf_cost):
                    return Solution(left.cost + right.cost, tree._replace(left=left.tree, right=right.tree))
        return Solution(rows.leaf_cost, None)

    def improve(
        self,
        rows: Rows,
        tree: Split | None,
        depth: int,
        height: int,
        found: Callable[[Split | None], None],
        narrowed: Callable[[Gap], None] | None = None,
    ) -> Split | None:
        """Make the subtrees of the last `height` levels optimal, telling each better tree to `found`."""
        if depth > height and tree:
            for name, side in zip(("left", "right"), self.sides(rows, tree), strict=True):

                def graft(subtree: Split | None, name: str = name, whole: Split = tree) -> None:
                    found(whole._replace(**{name: subtree}))  # type: ignore[arg-type]

                better = self.improve(side, getattr(tree, name), depth - 1, height, graft)
                tree = tree._replace(**{name: better})  # type: ignore[arg-type]
            return tree
        best = self.solve(rows, height, self.pruned(rows, tree).cost, found, narrowed)
        return best.tree if best else tree

    def solve(
        self,
        rows: Rows,
        depth: int,
        limit: float,
        found: Callable[[Split | None], None] | None = None,
        narrowed: Callable[[Gap], None] | None = None,
    ) -> Solution | None:
        """The best tree of at most this depth, or None if no tree costs less than `limit`."""
        problem = self.problem
        best = Solution(rows.leaf_cost, None) if self._is_below(rows.leaf_cost, limit) else None
        if depth <= 2:
            cost, tests = best_of_depth_two(
                problem, rows, depth, min(limit, rows.leaf_cost), self.progress.kernel_progress
            )
            self.progress.check()
            if (root := self._split_at(rows, tests[0])) is not None:
                first, second = (self._split_at(rows, test) for test in tests[1:])
                best = Solution(cost, root._replace(left=first, right=second))
                if found:
                    found(best.tree)
            return best

        limit, intervals = min(limit, rows.leaf_cost), whole_intervals(problem, rows)
        done, waiting = 0, len(intervals)
        while done < waiting:
            batch: list[tuple[int, OpenCuts]] = []
            while done < waiting and len(batch) < (_CUTS_AT_ONCE if found else 1):
                if (cuts := open_cuts(problem, rows, intervals, done, limit)).number:
                    batch.append((done, cuts))
                done += 1
            tasks = [(rows, int(intervals["ordering"][index]), cuts, depth, limit) for index, cuts in batch]
            for (index, cuts), (left, right, tree) in zip(
                batch, parallel_map(lambda task: self._try(*task), tasks), strict=True
            ):
                if tree and self._is_below(left + right, limit):
                    limit, best = left + right, Solution(left + right, tree)
                    if found:
                        found(tree)
                intervals, waiting = (
                    with_halves(intervals, waiting, index, cuts.middle, left, right),
                    waiting + 2,
                )
            if narrowed:
                count, least = what_is_open(problem, rows, intervals[done:waiting], limit)
                narrowed(Gap(least, 1 - count / max(int(np.count_nonzero(rows.is_cut)), 1)))
        return best

    def _try(
        self, rows: Rows, ordering: int, cuts: OpenCuts, depth: int, limit: float
    ) -> tuple[float, float, Split | None]:
        """The costs of the two sides of the middle cut, and the tree; or else lower bounds, and None."""
        limit, count = limit + _SLACK * cuts.weight, rows.orders.shape[1]
        spans, costs, trees = ((0, cuts.middle), (cuts.middle, count)), [cuts.left, cuts.right], {}
        for side in (
            (0, 1) if 2 * cuts.middle > count else (1, 0)
        ):  # the larger side is likelier to cost too much
            own_limit = limit - costs[1 - side]
            solution = self.solve(self._side(rows, ordering, *spans[side]), depth - 1, own_limit)
            if solution is None:
                costs[side] = max(costs[side], own_limit)
                return costs[0], costs[1], None
            costs[side], trees[side] = solution
        root = self._split_at(rows, ordering * count + cuts.middle)
        return costs[0], costs[1], root and root._replace(left=trees[0], right=trees[1])

    def _side(self, rows: Rows, ordering: int, start: int, end: int) -> Rows:
        return side_of(self.problem, rows.orders, ordering, start, end)

    def _split_at(self, rows: Rows, test: int) -> Split | None:
        if test == NO_TEST:
            return None
        ordering, place = divmod(int(test), rows.orders.shape[1])
        return Split(ordering, int(self.problem.ranks[ordering, rows.orders[ordering, place - 1]]))

    def _is_below(self, cost: float, limit: float) -> bool:
        return cost < limit - self.problem.tolerance
