"""RandomForest: bagged random trees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, read_only
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.core.stored import require
from explorer.core.system.threads import blocks, parallel_map, thread_count
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, most_probable
from explorer.learners.ensembles.bagging import Average, BaggedLearner, BaggingModel, Bags
from explorer.learners.ensembles.base import members_parameter
from explorer.learners.sections import Section, Table
from explorer.learners.trees.random_tree import RandomTree, RandomTreeOptions
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.tree import Tree

_MAX_ROWS_SHUFFLED = 1000
"""Per tree. That is enough over a whole forest, and it limits the time."""
_MAX_ATTRIBUTES_LISTED = 200
_BLOCK_ROWS = 25_000


@dataclass(frozen=True, eq=False)
class ForestModel(BaggingModel, tag="ForestModel"):
    member_noun: ClassVar[str] = "tree"

    @property
    def trees(self) -> list[Tree]:
        return [member.tree for member in self.models if isinstance(member, TreeModel)]

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        """Bagging's average. The trees add straight to its sums, which is faster with many classes."""
        average, trees, values = Average(data), self.trees, data.store.table()
        average.counts[:] = len(trees)

        def add(block: slice) -> None:
            for tree in trees:
                tree.add_predictions(values, data.rows[block], average.sums[block], progress.kernel_progress)
            progress.report(block.stop / len(data))

        parallel_map(add, blocks(len(data), min(max(-(-len(data) // thread_count()), 500), _BLOCK_ROWS)))
        return average.result()

    def impurity_importance(self) -> Floats:
        """For each attribute, its share of all the impurity that the trees' tests remove."""
        count = len(self.schema.attributes)
        gains = np.zeros(count)
        for tree in self.trees:
            gains += np.bincount(tree.attribute, tree.nodes["gain"], count)
        return gains / (gains.sum() or 1.0)

    def permutation_importance(self, data: Dataset, progress: Progress) -> Floats:
        """For each attribute, the mean rise in a tree's out-of-bag error when its values are shuffled.

        The error is the fraction misclassified, or the mean squared error.
        """
        data = self.learner.training_rows(data)
        bags, trees = Bags(self.learner, data), self.trees

        def rises(index: int, part: Progress) -> Floats | None:
            random, left_out = generator(self.learner.seed - 1 - index), bags.left_out(index)
            unseen = data.take(left_out[permutation(random, len(left_out))[:_MAX_ROWS_SHUFFLED]])
            if not unseen.weights.any():
                return None
            values, tree = unseen.values.copy(), trees[index]
            base_error, found = _error(tree, values, unseen, part), np.zeros(len(values))
            for attribute in np.unique(tree.attribute[tree.branch_count > 0]):
                column = values[attribute].copy()
                values[attribute] = column[permutation(random, len(column))]
                found[attribute] = _error(tree, values, unseen, part) - base_error
                values[attribute] = column
            return found

        total, tree_count = np.zeros(len(self.schema.attributes)), 0
        for found in self.each_member(rises, len(total), progress):
            if found is not None:
                total, tree_count = total + found, tree_count + 1
        return total / max(tree_count, 1)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        shuffling, charting = progress.split(2)
        nominal, predictors = self.schema.class_attribute.is_nominal, list(self.schema.predictors)
        rises = self.permutation_importance(data, shuffling) * (100 if nominal else 1)
        shares = 100 * self.impurity_importance()
        ranked = sorted(predictors, key=lambda index: (-rises[index], -shares[index]))
        caption = (
            "The rise is how much worse a tree does on rows that it never saw when the attribute's values "
            "are shuffled. The share of gain comes from the training rows, and favours attributes with many "
            "values."
        )
        if len(ranked) > _MAX_ATTRIBUTES_LISTED:
            ranked = ranked[:_MAX_ATTRIBUTES_LISTED]
            caption += f" These are the top {len(ranked)} of {len(predictors):,}."
        rise = "Rise in error (points)" if nominal else "Rise in squared error"
        rows = tuple((self.schema.attributes[a].name, float(rises[a]), float(shares[a])) for a in ranked)
        columns = ("Attribute", rise, "Share of gain (%)")
        table = Table("Attribute importance", columns, rows, caption, bars=1, decimals=2)
        return [table, *super().working(data, charting)]

    def __str__(self) -> str:
        nodes = sum(len(tree) for tree in self.trees) / len(self.models)
        parts = ["RandomForest", super().__str__(), f"A tree has {counted(round(nodes), 'node')} on average."]
        if isinstance(self.learner, RandomForest) and self.learner.prints_importance:
            shares = self.impurity_importance()
            ranked = sorted(self.schema.predictors, key=lambda index: -shares[index])
            lines = [
                f"{100 * shares[index]:6.2f} %  {self.schema.attributes[index].name}" for index in ranked
            ]
            parts += ["Attribute importance, as a share of the gain of all tests", "\n".join(lines)]
        return "\n\n".join(parts)

    def validate(self) -> None:
        super().validate()
        require(len(self.trees) == len(self.models), "a forest has a member that is not a tree")


def _error(tree: Tree, values: Floats, rows: Dataset, progress: Progress) -> float:
    """The tree's error on `rows`, with `values` in place of their own values."""
    sums, places = np.zeros((len(rows), rows.schema.class_count)), read_only(np.arange(len(rows)), np.int32)
    tree.add_predictions(read_only(values, np.float64), places, sums, progress.kernel_progress)
    progress.check()
    losses = most_probable(sums) != rows.classes if tree.class_count else (sums[:, 0] - rows.target) ** 2
    return float(np.average(losses, weights=rows.weights))


@dataclass(frozen=True)
class RandomForest(RandomTreeOptions, BaggedLearner):
    """Breiman (2001), "Random forests", Machine Learning 45."""

    title = "Random forest"
    summary = "Averages many unpruned trees, each grown on a random sample with random attributes."
    model_class = ForestModel

    iterations: int = members_parameter(100, "Trees", "More trees give a steadier forest, and never overfit.")
    prints_importance: bool = parameter(
        False,
        "computeAttributeImportance",
        "-attribute-importance",
        "Print importance",
        "Print each attribute's share of the gain with the model.",
    )

    def member(self) -> Learner:
        return RandomTree(**{p.field: getattr(self, p.field) for p in RandomTreeOptions.parameters()})

    def repeats_as_weights(self) -> bool:
        return True
