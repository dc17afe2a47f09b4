"""REPTree: a tree that is grown on most of the rows, pruned on the rest, and then fitted to all of them."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.lazy import lazy
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.core.stored import require, require_shape
from explorer.core.text.number_format import short, significant
from explorer.data.dataset import Dataset
from explorer.data.folds import cross_validation_folds
from explorer.learners.base import Learner, Model
from explorer.learners.sections import Note, Section
from explorer.learners.trees.builder.grower import class_variance, extreme_class
from explorer.learners.trees.growth_params import (
    UNLIMITED,
)
from explorer.learners.trees.pruning.backfitting import backfitted
from explorer.learners.trees.pruning.reduced_error import (
    held_out_totals,
    reduced_error_leaves,
)
from explorer.learners.trees.rep.growing import Growth, Limits, grow
from explorer.learners.trees.rep.working import why_this_node
from explorer.learners.trees.structure.model import TreeModel, Unpruned, survivors
from explorer.learners.trees.structure.tree import Tree

_DECIMALS = 2
_PRUNED = When(lambda tree: not tree.unpruned, "The tree is not pruned")


@dataclass(frozen=True)
class REPTree(Learner):
    """Reduced-error pruning is from Quinlan (1987), "Simplifying decision trees"."""

    title = "Tree pruned on held-out rows"
    summary = "Grows a tree for a class or a number, and prunes what does not help on rows that it held out."
    predicts_numbers = True

    min_weight: float = parameter(
        2.0,
        "minNum",
        "-M",
        "Minimum rows per leaf",
        "A node is a leaf unless its best test sends this weight of rows down two branches.",
        low=0,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )
    min_variance: float = parameter(
        0.001,
        "minVarianceProp",
        "-V",
        "Minimum variance to split",
        "For a numeric class, a node with less than this fraction of the whole variance is a leaf.",
        low=0,
    )
    folds: int = parameter(
        3,
        "numFolds",
        "-N",
        "Hold out one part in",
        "One of so many folds is held out.",
        low=2,
        slider=(2, 10),
        applies=_PRUNED,
    )
    seed: int = seed_parameter()
    unpruned: bool = parameter(
        False, "noPruning", "-P", "Unpruned", "Grow on all the rows, and keep the whole tree.", main=True
    )
    depth: int = parameter(
        -1,
        "maxDepth",
        "-L",
        "Maximum depth",
        "No path has more tests than this. -1 means no limit.",
        low=-1,
        slider=(-1, 20),
        main=True,
    )
    initial_count: float = parameter(
        0.0,
        "initialCount",
        "-I",
        "Initial count",
        "Each class's count at a leaf starts from this.",
        low=0,
        slider=(0, 10),
    )
    spreads_count: bool = parameter(
        False,
        "spreadInitialCount",
        "-R",
        "Spread the initial count",
        "Divide the initial count among the classes.",
    )

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or extreme_class(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        grown, shares, _, held_out = self.growth(data, progress)
        leaves = np.empty(0, np.int32)
        if len(held_out):
            leaves = reduced_error_leaves(grown, held_out, progress, shares, tolerance=0.0)
        tree, origin = grown.cut(leaves)
        return self.fitted(tree.compacted(), origin, held_out, progress)

    def growth(self, data: Dataset, progress: Progress) -> Growth:
        rows, held_out = self._divided(data.with_known_class())
        return grow(rows, held_out, self.limits(rows), progress)

    def _divided(self, data: Dataset) -> tuple[Dataset, Dataset]:
        """The rows that grow the tree, and those that prune it. With too few rows, none is held out."""
        if not self.unpruned and len(data) > 1:
            folds = cross_validation_folds(data, min(self.folds, len(data)), self.seed)
            fold = folds[-1] if folds[0].is_forward else folds[0]  # in time order, the latest rows prune
            if (rows := data.take(fold.training())).weights.any():
                return rows, data.take(fold.test())
        return data.take(permutation(generator(self.seed), len(data))), data.take(slice(0))

    def limits(self, data: Dataset) -> Limits:
        is_numeric = data.schema.class_attribute.is_numeric
        variance = class_variance(data) if is_numeric else 0.0
        # Weka wants a fixed fall in squared error, which a class of tiny values could never reach.
        min_gain = min(EPSILON, variance) if is_numeric else EPSILON
        depth = UNLIMITED if self.depth < 0 else min(self.depth, UNLIMITED)
        return Limits(depth, float(self.min_weight), self.min_variance * variance, min_gain)

    def fitted(self, tree: Tree, origin: Ints, held_out: Dataset, progress: Progress) -> REPTreeModel:
        found = held_out_totals(tree, held_out, progress, with_totals=True)
        return REPTreeModel(held_out.schema, backfitted(tree, found), self, tree, found.errors, origin)


@dataclass(frozen=True, eq=False)
class REPTreeModel(TreeModel, tag="REPTreeModel"):
    """`tree` has the statistics of all the training rows."""

    learner: REPTree
    growing: Tree
    """The same tree, with the statistics of the rows that grew it. They decide how a row is shared."""
    held_out_errors: Floats
    origin: Ints
    """For each node, its number before pruning."""

    @property
    def smoothing(self) -> float:
        count, classes = self.learner.initial_count, self.tree.class_count
        return count / (classes if self.learner.spreads_count else 1) if classes else 0.0

    @property
    def routing(self) -> Tree:
        return self.growing

    @lazy
    def _predictor(self) -> Tree:
        """The nodes of `growing`, which share a row. Each has its twin in `tree` as its basis."""
        nodes = np.concatenate([self.growing.nodes, self.tree.nodes], dtype=self.tree.nodes.dtype)
        nodes["basis"][: len(self.tree)] = self.tree.nodes["basis"] + len(self.tree)
        return dataclasses.replace(self.tree, nodes=nodes)

    def before_pruning(self, data: Dataset, progress: Progress) -> Unpruned | None:
        grown, _, _, held_out = self.learner.growth(data, progress)
        if len(grown) == len(self.tree) or not self._was_cut_from(grown):
            return None
        whole = self.learner.fitted(grown, np.arange(len(grown), dtype=np.int32), held_out, progress)
        return Unpruned(dataclasses.replace(whole, costs=self.costs), survivors(self.origin, len(grown)))

    def _was_cut_from(self, grown: Tree) -> bool:
        """An ensemble may give its member's rows in another order, and other rows are then held out."""
        if self.origin.max() >= len(grown):
            return False
        return all(
            np.array_equal(grown.nodes[f][self.origin], self.growing.nodes[f]) for f in ("weight", "error")
        )

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        growth = self.learner.growth(data, progress)
        if not self._was_cut_from(growth.tree):
            return [Note("The rows that this tree held out are not known, so the gains cannot be shown.")]
        is_kept, limits = bool(self.tree.branch_count[node]), self.learner.limits(growth.rows)
        return why_this_node(growth, int(self.origin[node]), is_kept, limits, progress)

    def notes(self, data: Dataset) -> list[str]:
        return super().notes(data) + self._rounding_notes(data, _DECIMALS)

    def __str__(self) -> str:
        outline = "\n" * (len(self.tree) > 1) + self.outline()
        return f"REPTree\n============\n{outline}\n\nSize of the tree : {len(self.tree)}\n"

    def _printed_branch(self, node: int) -> str:
        return self._rounded_branch(node, _DECIMALS)

    def _leaf_ending(self, node: int) -> str:
        """The weight and error of the rows that grew the leaf, and then of those that were held out."""
        weight, outcome = self.growing.weight[node], self.outcomes[node]
        held_out, text = max(self.tree.weight[node] - weight, 0.0), self.outcome_text(node)
        if self.tree.class_count:
            error = weight - self.growing.class_weights(node)[int(outcome)]
            errors = [short(error, 2), short(self.error(node) - error, 2)]
        else:
            sums = (self.growing.error[node], weight), (self.held_out_errors[node], held_out)
            errors = [short(total / count if count else 0.0, 2) for total, count in sums]
            if self.schema.class_attribute.kind == "numeric":
                text = significant(outcome, 2, digits=1)
        return f" : {text} ({short(weight, 2)}/{errors[0]}) [{short(held_out, 2)}/{errors[1]}]"

    def validate(self) -> None:
        super().validate()
        self.growing.validate_against(self.schema)
        require(
            np.array_equal(self.growing.branch_count, self.tree.branch_count), "REPTree's two trees differ"
        )
        require((self.tree.nodes["basis"] >= 0).all(), "a REPTree has a node without a prediction")
        require_shape(self.held_out_errors, (len(self.tree),), "REPTree's held-out errors")
        require_shape(self.origin, (len(self.tree),), "REPTree's map of nodes")
        require((self.origin >= 0).all(), "REPTree's map of nodes is out of range")
