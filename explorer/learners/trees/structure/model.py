"""A model that is one tree. It predicts, describes its nodes in words, and follows rows through them."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require_shape
from explorer.core.system.threads import blocks, parallel_map
from explorer.core.text.number_format import cents, percent
from explorer.data.dataset import Dataset
from explorer.learners.base import Model, Size
from explorer.learners.sections import Explanation, Note, Section, Table
from explorer.learners.trees.structure.conditions import (
    branch_words,
    conditions,
    exact_cut_words,
    number_words,
    rounded_cut,
    rounded_cut_words,
    tested_words,
)
from explorer.learners.trees.structure.nodes import AT_MOST, BELOW, NO_BRANCH, NO_NODE
from explorer.learners.trees.structure.routing import row_branches, rows_by_node
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.wrappers.least_cost import cost_sections

_BLOCK_ROWS = 16_384
_BLOCK_VALUES = 1_000_000
_MOST_LEAVES_EXPLAINED = 50
_DEEPEST_INDENT = 100


class Reach(NamedTuple):
    """The rows of a dataset that reach a node."""

    positions: Ints
    fractions: Floats
    """The fraction of each row that arrives: 1, unless a missing value shared it among branches."""


class Unpruned(NamedTuple):
    model: TreeModel
    survivors: Ints
    """For each of its nodes, the number that it has in the pruned tree, or NO_NODE if it was removed."""


@dataclass(frozen=True, eq=False)
class TreeModel(Model, tag="TreeModel"):
    tree: Tree
    costs: Floats | None = field(default=None, kw_only=True)
    """If set by `labelled_by_cost`, each node predicts the class of least expected cost."""

    heading: ClassVar[str] = "Decision tree"

    @property
    def smoothing(self) -> float:
        """What is added to each class's weight at a leaf."""
        return 0.0

    @property
    def routing(self) -> Tree:
        """The tree whose weights decide how a row with a missing value is shared among branches."""
        return self.tree

    @property
    def _predictor(self) -> Tree:
        return self.tree

    @property
    def size(self) -> Size:
        return Size(len(self.tree), "node")

    @property
    def used_attributes(self) -> set[int]:
        return self.tree.used_attributes

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        sums = np.zeros((len(data), self.schema.class_count))

        def predict(block: slice) -> None:
            self._predictor.add_predictions(
                data.store.table(), data.rows[block], sums[block], progress.kernel_progress, self.smoothing
            )
            progress.report(block.stop / len(data))

        parallel_map(predict, blocks(len(data), _BLOCK_ROWS))
        return sums

    @property
    def decision_costs(self) -> Floats | None:
        return self.costs

    def labelled_by_cost(self, matrix: Floats) -> TreeModel:
        return dataclasses.replace(self, costs=matrix)

    @lazy
    def outcomes(self) -> Floats:
        """The number or class code that each node predicts; NaN if it leaves rows unclassified.

        A class comes from `decide`, so that a leaf never shows one class and predicts another.
        """
        tree, basis = self.tree, self.tree.nodes["basis"]
        if not tree.class_count:
            return tree.prediction
        classes, with_rows = np.full(len(tree), np.nan), np.unique(basis[basis != NO_NODE]).astype(np.int64)
        for block in blocks(len(with_rows), max(_BLOCK_VALUES // tree.class_count, 1)):
            nodes = with_rows[block]
            totals = tree.weight[nodes, None] + self.smoothing * tree.class_count
            classes[nodes] = self.decide(tree.class_weight_table(nodes) / totals + self.smoothing / totals)
        return np.where(basis == NO_NODE, np.nan, classes[basis])

    def error(self, node: int) -> float:
        """The weight that a node misclassifies, or its sum of squared deviations."""
        tree, outcome = self.tree, self.outcomes[node]
        if outcome == tree.prediction[node] or np.isnan(outcome):
            return float(tree.error[node])
        return max(float(tree.weight[node] - tree.class_weights(node)[int(outcome)]), 0.0)

    def test_text(self, node: int) -> str:
        """The attribute that a node tests, such as "outlook"; empty for a leaf."""
        return tested_words(self.tree, node, self.schema) if self.tree.branch_count[node] else ""

    def branch_text(self, node: int) -> str:
        """The answer that leads to a node, such as "= sunny" or "<= 75"; empty for the root."""
        if node == 0:
            return ""
        tree, parent = self.tree, self.tree.parent[node]
        test = tree.nodes[parent]
        return branch_words(
            tree, test, node - test["first_child"], self.schema, tree.printed_threshold(parent)
        )

    def outcome_text(self, node: int) -> str:
        """The class or number that a node predicts."""
        record, target = self.tree.nodes[node], self.schema.class_attribute
        if record["basis"] == NO_NODE:
            return "unclassified"
        if target.kind == "numeric":
            return number_words(self.outcomes[node], 4)
        return target.text(self.outcomes[node])

    def equation_name(self, node: int) -> str:
        """Such as "LM1", if a node predicts by an equation. `outcome_text` is then that equation."""
        return ""

    def count_text(self, node: int) -> str:
        """A node's weight and, if any, how much of it is misclassified: "(14.0/5.0)"."""
        weight, error = self.tree.weight[node], self.error(node)
        wrong = f"/{cents(error)}" if self.tree.class_count and error > EPSILON else ""
        return f"({cents(weight)}{wrong})"

    def conditions(self, node: int) -> list[str]:
        """What a row must meet to reach a node. Tests on the same attribute are joined."""
        return conditions(self.tree, node, self.schema)

    def rule(self, node: int) -> str:
        """Such as "If outlook = sunny and humidity <= 75 then play = yes"."""
        outcome = f"{self.schema.class_attribute.name} = {self.outcome_text(node)}"
        return f"If {' and '.join(self.conditions(node))} then {outcome}" if node else f"Always {outcome}"

    def reach(self, node: int, data: Dataset, progress: Progress | None = None) -> Reach:
        tree, positions, fractions = self.routing, np.arange(len(data), dtype=np.int32), np.ones(len(data))
        for parent, child in itertools.pairwise(tree.ancestry(node)):
            if progress:
                progress.check()
            siblings = tree.children(parent)
            branches = row_branches(tree.routes, parent, data.store.table(), data.take(positions).rows)
            if tree.is_for_other_labels(siblings[-1]):
                branches[branches == len(siblings) - 1] = NO_BRANCH  # as in training
            share = tree.weight[child] / tree.weight[parent] if tree.weight[parent] else 1 / len(siblings)
            fractions = fractions * np.where(branches == NO_BRANCH, share, branches == child - siblings[0])
            positions, fractions = positions[fractions > 0], fractions[fractions > 0]
        return Reach(positions, fractions)

    def rows_at(self, node: int, data: Dataset, progress: Progress | None = None) -> Dataset:
        """The rows that reach a node, each with the weight that does."""
        positions, fractions = self.reach(node, data, progress)
        return data.take(positions).with_weights(data.weights[positions] * fractions)

    def path(self, row: Dataset) -> dict[int, float]:
        """Each node that a dataset of one row visits, parents first, with the fraction of it that does."""
        visits = rows_by_node(self.routing.routes, row, np.ones(len(self.tree), bool))
        return dict(sorted((node, float(fractions[0])) for node, _, fractions in visits))

    def before_pruning(self, data: Dataset, progress: Progress) -> Unpruned | None:
        """The tree as it was grown from `data`, the training data; None if nothing was removed."""
        return None

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        """Why a node has its test, or why it is a leaf, given the training data."""
        return []

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return self.why(0, data, progress)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        fractions, costs = self.path(row), cost_sections(self, row, progress)
        leaves = sorted((n for n in fractions if not self.tree.branch_count[n]), key=lambda n: -fractions[n])
        if len(leaves) == 1:
            rows = self.count_text(leaves[0])[1:-1].replace("/", ", of which misclassified: ")
            text = f"{self.rule(leaves[0])}. Training rows there: {rows}."
            return Explanation((Note(text, "The leaf that this row reaches"), *costs))
        shown = leaves[:_MOST_LEAVES_EXPLAINED]
        caption = "A value is missing, so the row is shared among branches as the training rows were."
        if len(shown) < len(leaves):
            caption += f" These are the largest of its {len(leaves):,} parts."
        table = Table(
            "The leaves that this row reaches",
            ("Rule", "Training rows", "Share of the row"),
            tuple((self.rule(n), self.count_text(n)[1:-1], percent(fractions[n])) for n in shown),
            caption=caption,
        )
        return Explanation((table, *costs))

    def __str__(self) -> str:
        sizes = f"Number of Leaves  : \t{self.tree.leaf_count}\n\nSize of the tree : \t{len(self.tree)}"
        return f"{self.heading}\n------------------\n\n{self.outline()}\n\n{sizes}\n"

    def outline(self, indent: str = "|   ") -> str:
        """A line for each branch."""
        return "\n".join(self._lines(indent)) if len(self.tree) > 1 else self._leaf_ending(0)

    def _lines(self, indent: str) -> Iterator[str]:
        tree = self.tree
        parents, depths = tree.parent.tolist(), tree.depth.tolist()
        stack = list(reversed(tree.children(0)))
        while stack:
            node = stack.pop()
            children, level = tree.children(node), depths[node] - 1
            stack += reversed(children)
            # Without a limit, the text would grow with the square of the depth.
            margin = indent * level if level <= _DEEPEST_INDENT else f"{indent * _DEEPEST_INDENT}[{level}] "
            ending = "" if children else self._leaf_ending(node)
            yield f"{margin}{self.test_text(parents[node])} {self._printed_branch(node)}{ending}"

    def _printed_branch(self, node: int) -> str:
        return self.branch_text(node)

    def _branch_in_full(self, node: int) -> str:
        """`branch_text` with every digit of a threshold."""
        test = self.tree.nodes[self.tree.parent[node]]
        branch = node - test["first_child"]
        if self.schema.attributes[test["attribute"]].kind != "numeric" or branch == test["missing_branch"]:
            return self.branch_text(node)
        return exact_cut_words(test["kind"], branch, test["threshold"])

    def _rounded_branch(self, node: int, decimals: int) -> str:
        """`branch_text` with a threshold of few decimals, which may put some rows on the wrong side."""
        test, text = self.tree.nodes[self.tree.parent[node]], self.branch_text(node)
        if self.schema.attributes[test["attribute"]].kind != "numeric":
            return text
        return rounded_cut_words(test["kind"], node - test["first_child"], test["threshold"], decimals)

    def _rounding_notes(self, data: Dataset, decimals: int) -> list[str]:
        """A warning, if a threshold of `_rounded_branch` puts a value of `data` on the wrong side."""
        tests = self.tree.nodes[(self.tree.kind == AT_MOST) | (self.tree.kind == BELOW)]
        for attribute in np.unique(tests["attribute"]).tolist():
            own, values = tests[tests["attribute"] == attribute], np.sort(data.column(attribute))
            rounded = [float(rounded_cut(cut, decimals)) for cut in own["threshold"].tolist()]
            exact, shown = values.searchsorted(
                [own["threshold"], rounded], "left" if own["kind"][0] == BELOW else "right"
            )
            if (exact != shown).any():
                return [
                    f"The text rounds thresholds to {decimals} decimals, as Weka does, which puts some "
                    "rows on the wrong side. The Tree view has the digits that the model uses."
                ]
        return []

    def _leaf_ending(self, node: int) -> str:
        return f": {self.outcome_text(node)} {self.count_text(node)}"

    def validate(self) -> None:
        super().validate()
        self.tree.validate_against(self.schema)
        if self.costs is not None:
            require_shape(self.costs, (self.schema.class_count,) * 2, "a tree's costs")


def survivors(origin: Ints, grown_size: int) -> Ints:
    """`Unpruned.survivors`, from the number that each node of the pruned tree had before."""
    numbers = np.full(grown_size, NO_NODE, np.int32)
    numbers[origin] = np.arange(len(origin))
    return numbers
