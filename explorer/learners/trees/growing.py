"""Growing a tree, on all the cores if it is large. The result never depends on how the work was shared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.crew import grown_by_crew
from explorer.learners.trees.dividing import row_records
from explorer.learners.trees.growth import Ground, Growth, concatenated
from explorer.learners.trees.ranks import COLUMN, NO_CODE, Ranks
from explorer.learners.trees.records import Records, Routes
from explorer.learners.trees.scoring import C45, CART, RANDOM, Rules
from explorer.learners.trees.tree import Tree, reachable

_LANES_FOR_EACH_TRIED = 8
"""Keeping so many lanes in order costs about as much as sorting one."""
_FEWEST_ROWS_TABLED = 1000
_MOST_CLASSES_TABLED = 64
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


@dataclass(frozen=True)
class Grower:
    data: Dataset
    ranks: Ranks
    rules: Rules
    class_factors: Floats | None = None
    most_surrogates: int = 0

    def grow(self, progress: Progress, seed: int = 0) -> Tree:
        first = Growth(self.ground(), self.rows(self.data), 0, seed)
        return _joined(grown_by_crew(first, progress), len(self.data.schema.class_attribute.labels))

    def rows(self, data: Dataset) -> Records:
        """In Weka's C4.5, rows of no weight still mark places to cut."""
        return row_records(data, weightless=self.rules.method == C45)

    def offers(self, rows: Records, progress: Progress, seed: int = 0) -> Records:
        """Each predictor's OFFER for these rows, from the very search that grows the tree."""
        growth = Growth(self.ground(with_lanes=False), rows, 0, seed)
        growth.take_turn(0, progress)
        progress.check()
        return growth.search.offers

    def ground(self, with_lanes: bool = True) -> Ground:
        """Decides which columns are kept in order, and which are tabled."""
        data, rules, columns = self.data, self.rules, self.ranks.columns.view(np.uint8).copy().view(COLUMN)
        numeric = columns["label_count"] == 0
        if self.ranks.codes.size and not self._tables_numbers():
            columns["code"][numeric] = NO_CODE
        kept = numeric & (columns["code"] == NO_CODE)
        lane_count = int(np.count_nonzero(kept)) if with_lanes else 0
        mostly_nominal = 2 * np.count_nonzero(numeric) < len(
            columns
        )  # a split many ways has lanes sorted anew
        if rules.method == RANDOM and (mostly_nominal or len(columns) > _LANES_FOR_EACH_TRIED * rules.tried):
            lane_count = 0
        if lane_count:
            columns["lane"] = np.cumsum(kept) * kept
        factors = (
            np.ones(len(data.schema.class_attribute.labels))
            if self.class_factors is None
            else self.class_factors
        )
        values = data.store.values
        return Ground(
            values,
            values[data.schema.chosen_class],
            self.ranks._replace(columns=columns),
            rules,
            factors,
            lane_count,
            int(columns["label_count"].max(initial=0)),
            self.most_surrogates,
            rules.method != CART and bool(columns["has_missing"].any()),
        )

    def _tables_numbers(self) -> bool:
        """Whether a table's cells can stand for its rows. Surrogates count rows, and so may C4.5."""
        weights, method = self.data.weights, self.rules.method
        if (
            method == CART
            or len(weights) < _FEWEST_ROWS_TABLED
            or self.data.schema.class_count > _MOST_CLASSES_TABLED
        ):
            return False
        return method != C45 or (
            weights.min() > 0 and not (weights.max() > 1 and self.ranks.columns["has_missing"].any())
        )


def _joined(growths: list[Growth], class_count: int) -> Tree:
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
        tables.append((nodes, surrogates, growth.routes.sides[:side_count], growth.cells[:cell_count]))
        roots[growth] = nodes_before
        before += node_count, surrogate_count, side_count, cell_count
    nodes, surrogates, sides, cells = map(concatenated, zip(*tables, strict=True))
    for growth in growths:
        for node, offshoot in growth.offshoots:
            place = roots[growth] + node
            nodes[place] = nodes[roots[offshoot]]
            nodes["basis"][place] = place
    return Tree.of(
        Routes(reachable(nodes)[0], surrogates, sides, growths[0].routes.corners), cells, class_count
    )
