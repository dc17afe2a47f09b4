"""Growing a tree, on all the cores if it is large. The result never depends on how the work was shared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.records import Records
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.builder.subtree import Ground, Growth, concatenated
from explorer.learners.trees.builder.work_stealing import grown_by_crew
from explorer.learners.trees.criteria.scoring import C45, CART, RANDOM, Rules
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.structure.nodes import Routes
from explorer.learners.trees.structure.partition import row_records
from explorer.learners.trees.structure.tree import Tree, reachable

_LANES_FOR_EACH_TRIED = 2
"""Keeping so many lanes in order costs about as much as sorting one."""
_FEWEST_ROWS_TABLED = 1000
_MOST_CLASSES_FOR_TABLED_NUMBERS = 64
"""Beyond these, tables of numbers are mostly empty, and lanes are quicker."""
_WIDEST_CLASS = 1e60


def depth_parameter() -> Any:
    help = "No path has more tests than this. 0 means no limit."
    return parameter(0, "maxDepth", "-depth", "Greatest depth", help, low=0, slider=(0, 20))


def class_variance(data: Dataset) -> float:
    """Of a numeric class, by weight."""
    deviations = data.target - np.average(data.target, weights=data.weights)
    return float(np.average(deviations**2, weights=data.weights))


def extreme_class(data: Dataset) -> str | None:
    """A refusal, if a numeric class varies so much or so little that powers of its errors cannot be held."""
    target = data.schema.class_attribute
    if not target.is_numeric:
        return None
    spread = float(np.nanmax(data.target)) - float(np.nanmin(data.target))
    if spread == 0 or 1 / _WIDEST_CLASS < spread < _WIDEST_CLASS:
        return None
    return f"The values of {target.name} span {spread:.3g}, which is too extreme to square: rescale them"


class Grown(NamedTuple):
    tree: Tree
    rows: Records
    sizes: Ints
    """How many of them each node has, in the order of the leaves. Empty if rows may have been shared."""


@dataclass(frozen=True)
class Grower:
    data: Dataset
    ranks: Ranks
    rules: Rules
    class_factors: Floats | None = None
    most_surrogates: int = 0

    def grow(self, progress: Progress, seed: int = 0) -> Grown:
        ground, rows = self._ground(), self.rows(self.data)
        growths = grown_by_crew(Growth.at_root(ground, rows, seed), progress)
        tree, sizes = _joined(growths, len(ground.class_factors))
        if ground.shares_rows:  # the order in which growing left them depends on how the work was shared
            return Grown(tree, self.rows(self.data), sizes[:0])
        return Grown(tree, rows, sizes)

    def rows(self, data: Dataset) -> Records:
        """In Weka's C4.5, rows of no weight still mark places to cut."""
        return row_records(data, weightless=self.rules.method == C45)

    def offers(self, rows: Records, progress: Progress, seed: int = 0) -> Records:
        """Each predictor's OFFER for these rows, from the very search that grows the tree."""
        growth = Growth.at_root(self._ground()._replace(lane_count=0), rows, seed)
        growth.take_turn(0, progress)
        progress.check()
        return growth.search.offers

    def _ground(self) -> Ground:
        data, ranks, census = self.data, self.ranks, self.ranks.census
        rules = self.rules._replace(tables_numbers=self._tables_numbers())
        lane_count = census.numeric_without_codes if rules.tables_numbers else census.numeric
        if rules.method == RANDOM and len(ranks.columns) > _LANES_FOR_EACH_TRIED * rules.tried:
            lane_count = 0
        factors, values = self.class_factors, data.store.dense()
        if factors is None:
            factors = np.ones(len(data.schema.class_attribute.labels))
        return Ground(
            values, values[data.schema.chosen_class], ranks, rules, factors, lane_count, self.most_surrogates
        )

    def _tables_numbers(self) -> bool:
        """Whether a table's cells can stand for its rows, and pay. CART counts rows, and so may C4.5."""
        weights, method, census = self.data.weights, self.rules.method, self.ranks.census
        if census.numeric == census.numeric_without_codes or method == CART:
            return False
        if (
            len(weights) < _FEWEST_ROWS_TABLED
            or self.data.schema.class_count > _MOST_CLASSES_FOR_TABLED_NUMBERS
        ):
            return False
        return method != C45 or bool(weights.min() > 0 and not (census.has_missing and weights.max() > 1))


def _joined(growths: list[Growth], class_count: int) -> tuple[Tree, Ints]:
    """One tree, each offshoot's root taking the place of the node that was given away."""
    tables, roots, before = [], {}, np.zeros(4, int)
    for growth in growths:
        _, node_count, side_count, surrogate_count, cell_count, *_ = growth.counts.item()
        nodes, surrogates = growth.routes.nodes[:node_count], growth.routes.surrogates[:surrogate_count]
        nodes_before, surrogates_before, sides_before, cells_before = before.tolist()
        if nodes_before:
            nodes["first_child"] += nodes_before
            nodes["basis"] += nodes_before
            for end in ("start", "end"):
                nodes[f"surrogate_{end}"] += surrogates_before
                nodes[f"cell_{end}"] += cells_before
                nodes[f"side_{end}"] += sides_before
                surrogates[f"side_{end}"] += sides_before
        sides, cells = growth.routes.sides[:side_count], growth.cells[:cell_count]
        tables.append((nodes, surrogates, sides, cells, growth.sizes[:node_count]))
        roots[growth] = nodes_before
        before += node_count, surrogate_count, side_count, cell_count
    nodes, surrogates, sides, cells, sizes = map(concatenated, zip(*tables, strict=True))
    for growth in growths:
        for node, offshoot in growth.offshoots:
            place = roots[growth] + node
            nodes[place], sizes[place] = nodes[roots[offshoot]], sizes[roots[offshoot]]
            nodes["basis"][place] = place
    nodes, origin = reachable(nodes)
    return Tree.of(
        Routes(nodes, surrogates, sides, growths[0].routes.corners), cells, class_count
    ), sizes.take(origin)
