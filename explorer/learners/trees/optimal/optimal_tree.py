"""OptimalTree: of all trees up to some depth, one with the fewest training errors."""

from __future__ import annotations

from dataclasses import dataclass

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.trees.builder.grower import Grower
from explorer.learners.trees.criteria.gini import GINI_INDEX
from explorer.learners.trees.growth_params import (
    BEST_BRANCH,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.optimal.conversion import as_splits, as_tree
from explorer.learners.trees.optimal.model import OptimalTreeModel
from explorer.learners.trees.optimal.problem import orderings_of, whole_problem
from explorer.learners.trees.optimal.search import Gap, Search, Split
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.nodes import AT_MOST, ONE_LABEL
from explorer.learners.trees.structure.tree import Tree

_MOST_VALUES = 1 << 26
"""Rows times orderings."""


@dataclass(frozen=True)
class OptimalTree(Learner):
    """Demirović and others (2022), "MurTree"; Briţa, van der Linden and Demirović (AAAI 2025), "ConTree"."""

    title = "Optimal tree"
    summary = (
        "Searches all trees up to some depth for the one with the fewest training errors, and proves it."
    )

    depth: int = parameter(
        2, "maxDepth", "-depth", "Maximum depth",
        "No path has more tests than this. Each further level takes about a hundred times as long to prove.",
        low=1, high=12, slider=(1, 6), main=True,
    )  # fmt: skip
    price: float = parameter(
        0.0, "leafPrice", "-price", "Price of a leaf",
        "Another leaf is worth having only if it saves more errors than this.",
        low=0, high=1e12, slider=(0, 20), main=True,
    )  # fmt: skip
    min_rows: int = parameter(
        1, "minNumObj", "-M", "Minimum rows per leaf", "No leaf has fewer training rows than this.",
        low=1, high=10**9, slider=(1, 100), logarithmic=True, main=True,
    )  # fmt: skip
    seconds: float = parameter(
        10.0, "timeLimit", "-time", "Time limit (seconds)",
        "After this, the best tree so far is kept, with no proof that it is the best of all.",
        low=0, high=1e6, exclusive=True, slider=(1, 600), logarithmic=True,
    )  # fmt: skip

    def training_rows(self, data: Dataset) -> Dataset:
        data = data.with_known_class()
        return data if data.weights.all() else data.take(data.weights > 0)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        orderings = orderings_of(data)
        if len(orderings) * len(data) > _MOST_VALUES:
            raise UnsuitableData(
                f"{len(data):,} rows with {len(orderings):,} numeric attributes and labels are too many "
                "for an optimal tree: take a sample, or select attributes"
            )
        sorting, growing, searching = progress.split([1, 1, 20])
        trees = [self._greedy_tree(data, growing)]
        if not orderings:
            return OptimalTreeModel.of(data, trees, self.price, None)
        problem, rows = whole_problem(data, orderings, self.min_rows, self.price, sorting)
        best = Search(problem, progress).pruned(rows, as_splits(trees[0], 0, data, orderings))
        trees, gap = [as_tree(best.tree, data, orderings, problem, Progress(progress))], Gap(self.price, 0.0)

        def found(tree: Split | None) -> None:
            trees.append(as_tree(tree, data, orderings, problem, Progress(progress)))
            narrowed(gap)

        def narrowed(latest: Gap) -> None:
            nonlocal gap
            gap = latest
            searching.report(gap.share_ruled_out)
            if progress.is_watched:
                progress.show(OptimalTreeModel.of(data, trees, self.price, gap).so_far)

        with progress.limited(self.seconds) as limited:
            narrowed(gap)
            search, tree = Search(problem, limited), best.tree
            # Small subtrees are quick to make optimal, and a good tree lets the bounds rule out more.
            for height in range(min(2, self.depth), self.depth + 1):
                tree = search.improve(
                    rows, tree, self.depth, height, found, narrowed if height == self.depth else None
                )
            return OptimalTreeModel.of(data, trees, self.price, None)
        return OptimalTreeModel.of(data, trees, self.price, gap)

    def _greedy_tree(self, data: Dataset, progress: Progress) -> Tree:
        """Grown by the Gini index, with the same kinds of test."""
        stopping = Stopping(self.depth, 2 * self.min_rows, min_leaf_rows=self.min_rows, needs_gain=False)
        params = GrowthParams(
            GINI_INDEX, SplitKinds(AT_MOST, ONE_LABEL), MissingValues(BEST_BRANCH), stopping
        )
        return Grower(data, ranks_of(data, progress), params).grow(progress).tree
