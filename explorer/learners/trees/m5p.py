"""M5P: a tree with a linear equation in each leaf. Its parts are in the folder `m5`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.data.conform import Conformed
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.summary import moments
from explorer.filters.base import Chain, Transform, require_alike
from explorer.filters.learned.nominal_to_binary import SupervisedNominalToBinary
from explorer.filters.learned.replace_missing import ReplaceMissingValues
from explorer.learners.base import Learner, Model
from explorer.learners.functions.design_matrix import centre_and_spread
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grower import extreme_class
from explorer.learners.trees.m5.growing import MIN_ROWS, grow
from explorer.learners.trees.m5.model import MAX_INPUT, EquationTree
from explorer.learners.trees.m5.pruning import fit_and_prune
from explorer.learners.trees.m5.working import why_this_node
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.model import Unpruned, survivors
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import bare_routes
from explorer.learners.trees.text.thresholds import with_printed_thresholds
from explorer.learners.wrappers.base import WrapperModel

_STEPS = ReplaceMissingValues(), SupervisedNominalToBinary()
_MAX_SLOPES = 200_000_000


@dataclass(frozen=True)
class M5P(Learner):
    """Wang and Witten (1997), "Induction of model trees for predicting continuous classes".

    It rebuilds the M5 of Quinlan (1992), "Learning with continuous classes".
    """

    title = "Model tree"
    summary = "Divides the rows by a tree, and predicts a number with a linear equation in each leaf."
    predicts_labels = False
    predicts_numbers = True
    harmless_options: ClassVar = {"-L": 0}

    min_rows: float = parameter(
        4.0,
        "minNumInstances",
        "-M",
        "Minimum rows to split",
        f"A node with fewer rows is a leaf. So is any node with fewer than {MIN_ROWS}.",
        low=0,
        slider=(MIN_ROWS, 200),
        logarithmic=True,
        main=True,
    )
    regression_tree: bool = parameter(
        False,
        "buildRegressionTree",
        "-R",
        "Constants in the leaves",
        "Build a regression tree, whose leaves each predict one number.",
        main=True,
    )
    unpruned: bool = parameter(
        False, "unpruned", "-N", "Unpruned", "Keep the tree as it was grown.", main=True
    )
    unsmoothed: bool = parameter(
        False,
        "useUnsmoothed",
        "-U",
        "Unsmoothed",
        "Use each leaf's own equation, and do not mix in those of the nodes above it.",
    )

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or extreme_class(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        *preparing, learning = progress.split([1, 1, 18])
        prepared, links = data, []
        for step, part in zip(_STEPS, preparing, strict=True):
            links.append(step.fit(prepared, part))
            prepared = links[-1].apply(prepared, part)
        return M5PModel(data.schema, self.tree(prepared, learning), Chain(tuple(links)))

    def tree(self, data: Dataset, progress: Progress) -> M5Tree:
        """`data` has only numbers, and none is missing."""
        data = data.with_known_class()
        data, predictors = data.take(data.weights > 0), np.array(data.schema.predictors, np.int32)
        x, y, weights = np.array(data.block(predictors)), np.array(data.target), np.array(data.weights)
        if (too_large := ~(np.abs(x) < MAX_INPUT).all(axis=1)).any():
            name = data.attributes[predictors[too_large.argmax()]].name
            raise UnsuitableData(
                f"{name} holds values too large to compute with: remove those rows, or rescale it"
            )
        ranks = ranks_of(data, progress, dense=True)
        orders = np.array(data.orders(predictors.tolist())) if len(x) else np.empty((0, len(y)), np.int32)
        nodes, spans = grow(x, y, weights, orders, float(self.min_rows), progress.kernel_progress)
        progress.report(0.6)

        # Only tested attributes can enter an equation, so the others need no slopes.
        has_slopes = (nodes["branch_count"] > 0) & (not self.regression_tree)
        inputs, tested = np.unique(nodes["attribute"][has_slopes]), np.full(len(nodes), -1, np.int32)
        tested[has_slopes] = np.searchsorted(inputs, nodes["attribute"][has_slopes])
        if len(nodes) * len(inputs) > _MAX_SLOPES:
            raise UnsuitableData(
                "M5P's equations would be too large: raise the minimum rows, or remove attributes"
            )
        nodes["attribute"][nodes["branch_count"] > 0] = predictors[
            nodes["attribute"][nodes["branch_count"] > 0]
        ]
        grown = with_node_stats(bare_routes(nodes), data, progress)
        equations = np.zeros((len(nodes), len(inputs) + 1))
        order = orders[0] if len(x) else np.arange(len(y), dtype=np.int32)
        fits = fit_and_prune(
            grown.nodes,
            spans,
            order,
            tested,
            x[inputs],
            y,
            weights,
            not self.unpruned,
            equations,
            progress.kernel_progress,
        )
        progress.check()

        tree, origin = grown.cut(fits["is_leaf"] > 0)
        is_used = equations[origin, :-1].any(axis=0)
        used = predictors[inputs[is_used]]
        return M5Tree(
            data.schema,
            with_printed_thresholds(tree, ranks),
            used,
            *centre_and_spread(moments(data, used.tolist(), Progress(progress)), "standardize"),
            equations[np.ix_(origin, np.append(is_used, True))],
            fits[origin],
            not self.unsmoothed,
            self,
            origin,
        )


@dataclass(frozen=True, eq=False)
class M5Tree(EquationTree, tag="M5Tree"):
    learner: M5P
    origin: Ints
    """For each node, its number before pruning."""

    @property
    def heading(self) -> str:  # type: ignore[override]
        pruning = "unpruned" if self.learner.unpruned else "pruned"
        return f"M5 {pruning} {'regression' if self.learner.regression_tree else 'model'} tree"

    def before_pruning(self, data: Dataset, progress: Progress) -> Unpruned | None:
        whole = self.learner.replace(unpruned=True).tree(data, progress)
        if len(whole.tree) <= max(len(self.tree), self.origin.max()):
            return None
        return Unpruned(whole, survivors(self.origin, len(whole.tree)))

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        return why_this_node(self, node, data, max(self.learner.min_rows, MIN_ROWS), progress)

    def validate(self) -> None:
        super().validate()
        require_shape(self.origin, (len(self.tree),), "M5P's map of nodes")
        require((self.origin >= 0).all(), "M5P's map of nodes is out of range")


@dataclass(frozen=True, eq=False)
class M5PModel(WrapperModel, tag="M5PModel"):
    steps: Transform
    """They replace missing values, and turn nominal attributes into 0/1 attributes."""

    def unwrap(self) -> tuple[Transform, Model]:
        return self.steps, self.inner

    @property
    def source_schema(self) -> Schema:
        return self.schema

    def conform(self, data: Dataset) -> Conformed:
        return Model.conform(self, data)

    def validate(self) -> None:
        super().validate()
        require_alike(self.steps.output(self.schema), self.inner.schema)
