"""Growing a CART tree whose tests may be on a weighted sum.

At each node, the best sum becomes one more attribute of the node's rows. The usual builder then chooses among
all the attributes, and finds the threshold and the surrogates.
"""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.trees.builder.grafting import grafted
from explorer.learners.trees.builder.grower import Grower, Grown
from explorer.learners.trees.combinations.search import ROWS_PER_TERM, Targets, Terms, best_terms
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.conditions import sum_words
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import COMBINATION
from explorer.learners.trees.structure.routing import row_branches
from explorer.learners.trees.structure.tree import Tree

_MAX_SEARCHED_ROWS = 2000
"""A larger node's coefficients come from a sample. Its threshold comes from all its rows."""
_SUM_DIGITS = 12


@dataclass(frozen=True)
class CombinationGrower(Grower):
    max_terms: int = 2

    def grow(self, progress: Progress, seed: int = 0) -> Grown:
        """One level at a time. Nodes that are too small for a sum get ordinary subtrees at the end."""
        data = self.data.take(self.data.weights > 0)
        tree = self._ordinary(data, 0, progress)
        level, small, rows_done = {0: data}, dict[int, Tree](), 0
        for depth_left in range(self.params.stopping.max_depth, 0, -1):
            stumps = {}
            for node, rows in level.items():
                if len(rows) < 2 * ROWS_PER_TERM:
                    small[node] = self._ordinary(rows, depth_left, progress)
                elif len(stump := self._stump(rows, progress)) > 1:
                    stumps[node] = stump
                rows_done += len(rows) * (node not in stumps)
                progress.report(rows_done / len(data))
            if not stumps:
                break
            # Nodes are in breadth-first order, so a deeper level changes no earlier node's number.
            tree = Tree(*grafted(tree, stumps), tree.cells, tree.class_count)
            parents, level = level, {}
            for node in stumps:
                branches = row_branches(tree.routes, node, data.store.table(), parents[node].rows)
                for branch, child in enumerate(tree.children(node)):
                    level[child] = parents[node].take(branches == branch)
        return Grown(with_node_stats(grafted(tree, small), data, progress), self.rows(self.data))

    def with_sum(self, rows: Dataset, terms: Terms, progress: Progress) -> Grower:
        """An ordinary grower of one test, for these rows with the sum as their last attribute."""
        attributes = (*rows.attributes, Attribute(sum_words(terms, rows.schema)))
        values = np.vstack([rows.values, _sums(rows, terms)])
        longer = rows.with_values(Schema(attributes, rows.schema.class_index), values)
        return dataclasses.replace(self._limited(longer, 1), ranks=ranks_of(longer, Progress(progress)))

    def _limited(self, rows: Dataset, depth: int) -> Grower:
        params = self.params._replace(stopping=self.params.stopping._replace(max_depth=depth))
        return Grower(rows, self.ranks, params, self.class_factors)

    def _ordinary(self, rows: Dataset, depth: int, progress: Progress) -> Tree:
        return self._limited(rows, depth).grow(Progress(progress)).tree

    def _stump(self, rows: Dataset, progress: Progress) -> Tree:
        """A tree of the best test of these rows, whether it is on a sum or on one attribute."""
        if not (terms := self._best_terms(rows, progress)):
            return self._ordinary(rows, 1, progress)
        grower, last = self.with_sum(rows, terms, progress), len(rows.attributes)
        stump = grower.grow(Progress(progress)).tree
        if len(stump) == 1 or stump.attribute[0] != last:
            return self._ordinary(rows, 1, progress)  # anew, or the sum might be a surrogate
        root, sums = stump.nodes[0], grower.data.column(last)
        below, above = sums[sums <= root["threshold"]].max(), sums[sums > root["threshold"]].min()
        if not math.isfinite(above - below):
            return self._ordinary(rows, 1, progress)
        root["kind"], root["threshold"] = COMBINATION, _short_number_between(float(below), float(above))
        root["attribute"], root["side_start"], root["side_end"] = terms[0][0], 0, len(terms)
        return dataclasses.replace(stump, corners=np.array(terms, np.float64))

    def _best_terms(self, rows: Dataset, progress: Progress) -> Terms:
        # Dates are left out, because a sum of milliseconds cannot be read.
        numeric = [j for j in rows.schema.predictors if rows.attributes[j].kind == "numeric"]
        if len(numeric) < 2 or np.ptp(rows.target) == 0:
            return []
        min_leaf_rows = self.params.stopping.min_leaf_rows
        if len(rows) > _MAX_SEARCHED_ROWS:
            min_leaf_rows = math.ceil(min_leaf_rows * _MAX_SEARCHED_ROWS / len(rows))
            rows = rows.take(permutation(generator(1), len(rows))[:_MAX_SEARCHED_ROWS])
        terms = best_terms(rows.block(numeric), self._targets(rows), self.max_terms, min_leaf_rows, progress)
        return [(numeric[place], coefficient) for place, coefficient in terms]

    def _targets(self, rows: Dataset) -> Targets:
        weights = rows.weights / rows.weights.max()
        if rows.schema.class_attribute.is_numeric:
            deviations = rows.target - np.average(rows.target, weights=weights)
            return Targets(np.zeros(len(rows), np.int32), weights * deviations, weights, 1)
        if self.class_factors is not None:
            weights = weights * self.class_factors[rows.classes]
        return Targets(np.array(rows.classes, np.int32), weights, weights, rows.schema.class_count)


def _sums(rows: Dataset, terms: Terms) -> Floats:
    """Rounded, so that no cut falls between sums such as 0.1 + 0.2 and 0.3, which differ only by rounding."""
    with np.errstate(all="ignore"):
        products = np.array([coefficient * rows.column(attribute) for attribute, coefficient in terms])
        largest = np.abs(products[np.isfinite(products)]).max()
        return products.sum(axis=0).round(_SUM_DIGITS - math.ceil(math.log10(largest)))


def _short_number_between(below: float, above: float) -> float:
    """The number of fewest digits in the middle half of the gap. The model uses it just as it is printed."""
    middle, reach = (below + above) / 2, (above - below) / 4
    rounded = (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 18)))
    return next(number for number in rounded if abs(number - middle) <= reach)
