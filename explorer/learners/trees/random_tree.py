"""RandomTree: an unpruned tree that sees only a few attributes at each node."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import short
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.sections import Section
from explorer.learners.trees.builder.depth_first import child_seed
from explorer.learners.trees.builder.grower import Grower, class_variance, depth_parameter, extreme_class
from explorer.learners.trees.criteria.entropy import INFORMATION_GAIN
from explorer.learners.trees.criteria.squared_error import SQUARED_ERROR
from explorer.learners.trees.growth_params import (
    BEST_BRANCH,
    FRACTIONAL_ROWS,
    UNLIMITED,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.conditions import number_words
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import BELOW, EACH_LABEL, NO_NODE, NODE
from explorer.learners.trees.structure.tree import Tree, reachable
from explorer.learners.trees.text.split_explanation import why_this_test
from explorer.learners.trees.text.thresholds import with_printed_thresholds

_MAX_BRANCHES_SHARED = 256
_MAX_LABELS_WITH_EMPTY_BRANCHES = 32
"""With more, most of a forest's memory would go to empty leaves."""
_MAX_ROWS_SHARED = 5000
"""In a larger tree, rows with missing values would break into millions of tiny fractions."""


@dataclass(frozen=True)
class RandomTreeOptions(Learner):
    """What a forest passes on to each of its trees."""

    predicts_numbers = True
    assumed_options: ClassVar = {"-N": "0"}

    tried: int = parameter(
        0,
        "numFeatures",
        "-K",
        "Attributes per split",
        "How many attributes are drawn at each node. 0 means 1 + log₂ of their number.",
        low=0,
        slider=(0, 30),
        main=True,
    )
    depth: int = depth_parameter()
    min_weight: float = parameter(
        1.0,
        "minNum",
        "-M",
        "Half the minimum rows to split",
        "A node is not split unless its rows weigh twice this.",
        low=0,
        exclusive=True,
        slider=(1, 100),
        logarithmic=True,
    )
    min_variance: float = parameter(
        0.001,
        "minVarianceProp",
        "-V",
        "Minimum variance to split",
        "For a numeric class, a node with no more than this fraction of the whole variance is a leaf.",
        low=0,
    )
    random_cuts: bool = parameter(
        False,
        "randomCuts",
        "-random-cuts",
        "Random cuts",
        "Try one random threshold of each drawn attribute. This gives extremely randomised trees.",
    )


@dataclass(frozen=True)
class RandomTree(RandomTreeOptions):
    """Breiman (2001), "Random forests", Machine Learning 45, with Weka's scores and many-way splits."""

    title = "Random tree"
    summary = "One tree of a random forest: unpruned, with each test chosen from a few random attributes."

    seed: int = seed_parameter()

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or extreme_class(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        grower = self.grower(data, progress)
        tree = _with_branches_for_other_labels(grower.grow(progress, child_seed(self.seed, 0)).tree)
        return RandomTreeModel(data.schema, with_printed_thresholds(tree, grower.ranks), self)

    def grower(self, data: Dataset, progress: Progress) -> Grower:
        numeric = data.schema.class_attribute.is_numeric
        variance = class_variance(data) if numeric else 0.0
        params = GrowthParams(
            SQUARED_ERROR if numeric else INFORMATION_GAIN,
            SplitKinds(
                numeric=BELOW,
                nominal=EACH_LABEL,
                max_features=self.tried or len(data.schema.predictors).bit_length(),
                max_labels_with_empty_branches=_MAX_LABELS_WITH_EMPTY_BRANCHES,
                random_cuts=self.random_cuts,
            ),
            MissingValues(BEST_BRANCH if len(data) > _MAX_ROWS_SHARED else FRACTIONAL_ROWS),
            Stopping(
                max_depth=self.depth or UNLIMITED,
                min_split_weight=2.0 * self.min_weight,
                min_variance=self.min_variance * variance,
            ),
        )
        return Grower(data, ranks_of(data, progress), params)


def _with_branches_for_other_labels(tree: Tree) -> Tree:
    """Give each very wide test an empty last branch, for a row whose label is missing or has no branch.

    That row is then predicted from all the node's rows. Sharing it would take a step for every branch.
    """
    wide = np.flatnonzero(tree.branch_count > _MAX_BRANCHES_SHARED)
    if not len(wide):
        return tree
    places = tree.first_child[wide] + tree.branch_count[wide]
    nodes, leaves = tree.copy_of_nodes(), np.zeros(len(wide), NODE)
    for field in ("first_child", "basis"):  # the new leaves push later nodes back
        nodes[field] += np.searchsorted(places, nodes[field], side="right").astype(np.int32)
    nodes["missing_branch"][wide] = nodes["branch_count"][wide]
    nodes["branch_count"][wide] += 1
    leaves["basis"] = NO_NODE
    nodes, _ = reachable(np.insert(nodes, places, leaves))
    return dataclasses.replace(tree, nodes=nodes)


@dataclass(frozen=True, eq=False)
class RandomTreeModel(TreeModel, tag="RandomTreeModel"):
    learner: RandomTree

    def __str__(self) -> str:
        limit = f"\nMax depth of tree: {self.learner.depth}" if self.learner.depth else ""
        return f"RandomTree\n==========\n\n{self.outline()}\n\nSize of the tree : {len(self.tree)}{limit}\n"

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        seed = child_seed(self.learner.seed, 0)
        for child in self.tree.ancestry(node)[1:]:
            seed = child_seed(seed, child - int(self.tree.first_child[self.tree.parent[child]]))
        grower = self.learner.grower(data.with_known_class(), progress)
        return why_this_test(self, node, self, node, grower, progress, seed)

    def _leaf_ending(self, node: int) -> str:
        weight, error = self.tree.weight[node], self.error(node)
        spread = short(error, 2) if self.tree.class_count or not weight else number_words(error / weight, 2)
        return f" : {self.outcome_text(node)} ({short(weight, 2)}/{spread})"
