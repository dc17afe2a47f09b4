"""Growing a tree, on all the cores if it is large. The result never depends on how the work was shared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.jit.records import Records
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map, thread_count
from explorer.data.dataset import Dataset
from explorer.learners.trees.builder.state import TrainingData
from explorer.learners.trees.builder.subtree import SubtreeBuilder, concatenated
from explorer.learners.trees.builder.work_stealing import WorkQueue
from explorer.learners.trees.growth_params import FRACTIONAL_ROWS, SURROGATE_SPLITS, GrowthParams
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.structure.partition import row_records
from explorer.learners.trees.structure.tree import Tree, reachable

_MIN_VALUES_FOR_THREADS = 64_000
_LISTS_PER_SORT = 4
"""Keeping so many presorted lists in order costs about as much as sorting one."""
_MIN_HISTOGRAM_ROWS, _MAX_HISTOGRAM_CLASSES = 1000, 64
"""Beyond these limits, the histograms of numeric attributes are mostly empty."""
_WIDEST_CLASS = 1e60


def depth_parameter() -> Any:
    help = "No path has more tests than this. 0 means no limit."
    return parameter(0, "maxDepth", "-depth", "Maximum depth", help, low=0, slider=(0, 20))


def class_variance(data: Dataset) -> float:
    """The weighted variance of a numeric class."""
    deviations = data.target - np.average(data.target, weights=data.weights)
    return float(np.average(deviations**2, weights=data.weights))


def extreme_class(data: Dataset) -> str | None:
    """A refusal, if a numeric class varies so much or so little that its squares overflow or vanish."""
    target = data.schema.class_attribute
    if not target.is_numeric:
        return None
    spread = float(np.nanmax(data.target)) - float(np.nanmin(data.target))
    if spread == 0 or 1 / _WIDEST_CLASS < spread < _WIDEST_CLASS:
        return None
    return f"The values of {target.name} span {spread:.3g}, which is too extreme to square: rescale them"


class Grown(NamedTuple):
    """A tree before pruning."""

    tree: Tree
    rows: Records
    """The training rows, which pruning sends down the tree again."""


@dataclass(frozen=True)
class Grower:
    data: Dataset
    ranks: Ranks
    params: GrowthParams
    class_factors: Floats | None = None
    """Each class's weight is multiplied by its factor when tests are scored."""

    def grow(self, progress: Progress, seed: int = 0) -> Grown:
        data, rows = self.training_data(), self.rows(self.data)
        root = SubtreeBuilder.at_root(data, rows, seed)
        queue, threads = WorkQueue(root, progress), thread_count()
        if threads > 1 and len(rows) * len(self.ranks.columns) >= _MIN_VALUES_FOR_THREADS:
            root.presort_root(threads, progress)
            parallel_map(queue.work, range(threads))
        else:
            queue.work(0)
        tree = _joined(queue.builders, len(data.class_factors))
        if data.shares_rows:  # the order of the rows now depends on how the work was shared
            rows = self.rows(self.data)
        return Grown(tree, rows)

    def rows(self, data: Dataset) -> Records:
        return row_records(data, weightless=self.params.splits.c45_cuts)

    def candidates(self, rows: Records, progress: Progress, seed: int = 0) -> Records:
        """Each predictor's SPLIT_CANDIDATE for a node with these rows, from the code that grows the tree."""
        builder = SubtreeBuilder.at_root(self.training_data()._replace(presorted_count=0), rows, seed)
        builder.grow(0, progress, candidates_only=True)
        progress.check()
        return builder.buffers.candidates

    def training_data(self) -> TrainingData:
        data, ranks, params, summary = self.data, self.ranks, self.params, self.ranks.summary
        histograms = self._uses_numeric_histograms()
        presorted_count = summary.numeric_without_codes if histograms else summary.numeric
        if 0 < _LISTS_PER_SORT * params.splits.max_features < len(ranks.columns) or ranks.is_sparse:
            presorted_count = 0
        factors, values = self.class_factors, data.store.table()
        if factors is None:
            factors = np.ones(len(data.schema.class_attribute.labels))
        shares_rows = summary.has_missing and params.missing.method == FRACTIONAL_ROWS
        target = data.store.column(data.schema.chosen_class)
        return TrainingData(values, target, ranks, params, factors, shares_rows, presorted_count, histograms)

    def _uses_numeric_histograms(self) -> bool:
        """A histogram's cell stands for many rows, which gives another tree wherever rows are counted."""
        weights, params, summary = self.data.weights, self.params, self.ranks.summary
        if params.missing.method == SURROGATE_SPLITS or params.stopping.min_leaf_rows > 1:
            return False
        if len(weights) < _MIN_HISTOGRAM_ROWS or self.data.schema.class_count > _MAX_HISTOGRAM_CLASSES:
            return False
        if params.splits.c45_cuts:  # C4.5 counts the rows that have a value, and cuts beside weightless rows
            return bool(weights.min() > 0 and not (summary.has_missing and weights.max() > 1))
        return True


def _joined(builders: list[SubtreeBuilder], class_count: int) -> Tree:
    """Join the subtrees into one tree. Each root replaces the node that was given away."""
    tables, roots, before = [], {}, np.zeros(4, int)
    for builder in builders:
        _, node_count, side_count, surrogate_count, cell_count, *_ = builder.counts.item()
        nodes, surrogates = builder.routes.nodes[:node_count], builder.routes.surrogates[:surrogate_count]
        nodes_before, surrogates_before, sides_before, cells_before = before.tolist()
        if nodes_before:
            nodes["first_child"] += nodes_before
            nodes["basis"] += nodes_before
            for end in ("start", "end"):
                nodes[f"surrogate_{end}"] += surrogates_before
                nodes[f"cell_{end}"] += cells_before
                nodes[f"side_{end}"] += sides_before
                surrogates[f"side_{end}"] += sides_before
        sides, cells = builder.routes.sides[:side_count], builder.cells[:cell_count]
        tables.append((nodes, surrogates, sides, cells))
        roots[builder] = nodes_before
        before += node_count, surrogate_count, side_count, cell_count
    nodes, surrogates, sides, cells = map(concatenated, zip(*tables, strict=True))
    for builder in builders:
        for node, subtree in builder.given_away:
            place = roots[builder] + node
            nodes[place] = nodes[roots[subtree]]
            nodes["basis"][place] = place
    return Tree(reachable(nodes)[0], surrogates, sides, builders[0].routes.corners, cells, class_count)
