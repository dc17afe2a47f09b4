"""One boosted tree in the structure that the tree viewer draws."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import percent
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.boosting.binning import Binning
from explorer.learners.boosting.trees import LEAF, BoostedTrees
from explorer.learners.sections import Note, Section
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import AT_MOST, CELL, NODE, SIDE, SUBSET, SURROGATE
from explorer.learners.trees.structure.tree import Tree, reachable


@dataclass(frozen=True, eq=False)
class ShownTree(TreeModel):
    """It predicts a change of one score, which stands in its schema in place of the class."""

    saw_missing: Bools
    """For each node, whether some training rows lacked the value that it tests."""

    heading = "Boosted tree"

    @classmethod
    def of(cls, trees: BoostedTrees, index: int, binning: Binning, schema: Schema, score: str) -> ShownTree:
        """The tree of this `index`, which adds to the `score` of this name."""
        own = trees.nodes_of(index)
        nodes, sides = np.zeros(len(own), NODE), [np.empty(0, SIDE)]
        for field in ("first_child", "missing_branch", "weight", "gain"):
            nodes[field] = own[field]
        nodes["prediction"], nodes["error"], nodes["basis"] = own["value"], np.nan, np.arange(len(own))
        for number in np.flatnonzero(own["column"] != LEAF):
            test, node = own[number], nodes[number]
            limits = binning.limits_of(test.column)
            node.attribute, node.branch_count = binning.attributes[test.column], 2
            if binning.is_nominal[test.column]:
                node.kind, node.side_start = SUBSET, sum(map(len, sides))
                node.side_end = node.side_start + len(limits)
                sides.append(np.empty(len(limits), SIDE))
                branches = np.unpackbits(trees.label_sets[test.label_set], bitorder="little")
                sides[-1]["label"], sides[-1]["branch"] = limits, branches[1 : len(limits) + 1]
            else:
                node.kind, node.threshold = AT_MOST, limits[test.cut - 1]
        nodes, origin = reachable(nodes)
        all_sides = np.concatenate(sides).view(SIDE)
        tree = Tree(nodes, np.empty(0, SURROGATE), all_sides, np.empty((0, 2)), np.empty(0, CELL), 0)
        tree = dataclasses.replace(tree, printed_thresholds=nodes["threshold"].copy())
        attributes = list(schema.attributes)
        attributes[schema.chosen_class] = Attribute(score)
        return cls(Schema(tuple(attributes), schema.class_index), tree, own["saw_missing"][origin] > 0)

    def branch_text(self, node: int) -> str:
        if node == 0:
            return ""
        parent, text = self.tree.parent[node], super().branch_text(node)
        test = self.tree.nodes[parent]
        takes_missing = node - test["first_child"] == test["missing_branch"]
        if test["kind"] == AT_MOST and test["threshold"] == math.inf:
            return "is missing" if takes_missing else "is known"
        if not (takes_missing and self.saw_missing[parent]):
            return text
        has_all_labels = test["side_end"] - test["side_start"] == self.schema.label_counts[test["attribute"]]
        rest = "missing" if test["kind"] == AT_MOST or has_all_labels else "other or missing"
        return f"is {rest}" if text == "in {}" else f"{text} or {rest}"

    def conditions(self, node: int) -> list[str]:
        """Tests are not joined, since each may send missing values another way."""
        parents = self.tree.parent
        found = [f"{self.test_text(parents[n])} {self.branch_text(n)}" for n in self.tree.ancestry(node)[1:]]
        return [f"({words})" if " or " in words else words for words in found]

    def outcome_text(self, node: int) -> str:
        return f"{self.outcomes[node]:+z.3g}"

    def rule(self, node: int) -> str:
        outcome = f"add {self.outcome_text(node)} to {self.schema.class_attribute.name}"
        return f"If {' and '.join(self.conditions(node))} then {outcome}" if node else f"Always {outcome}"

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        gains = self.tree.nodes["gain"]
        if self.tree.branch_count[node]:
            text = (
                "Of the tests that were tried here, this one lowers the loss most. "
                f"It makes {percent(gains[node] / gains.sum())} of this tree's gain."
            )
            return [Note(text, "Why this test")]
        text = (
            "With G and H for the sums of the gradients and hessians of the rows that were drawn, "
            "the best step is −G / (H + shrinkage). The leaf takes that times the learning rate, "
            "divided by the number of models that are averaged."
        )
        return [Note(text, "Why this value")]

    def validate(self) -> None:
        require(False, "a boosted tree is never saved alone")
