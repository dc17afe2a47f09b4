"""CART: classification and regression trees.

It grows a binary tree by the Gini index or squared error, and then prunes it by cost-complexity
(`pruning/cost_complexity.py`). Cross-validation chooses how far.
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted, percent
from explorer.data.costs import cost_matrix, least_cost, parse_costs
from explorer.data.dataset import Dataset
from explorer.data.folds import cross_validation_folds
from explorer.data.schema import Schema
from explorer.learners.base import Learner, Model, Stage, Stages
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grower import Grower, depth_parameter, extreme_class
from explorer.learners.trees.combinations.grower import CombinationGrower
from explorer.learners.trees.combinations.working import why_this_sum
from explorer.learners.trees.criteria.gini import GINI_INDEX
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.criteria.squared_error import SQUARED_ERROR
from explorer.learners.trees.growth_params import (
    SURROGATE_SPLITS,
    UNLIMITED,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.pruning.cost_complexity import PruningSequence
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.conditions import number_words
from explorer.learners.trees.structure.model import TreeModel, Unpruned, survivors
from explorer.learners.trees.structure.nodes import AT_MOST, COMBINATION, SUBSET
from explorer.learners.trees.structure.tree import Tree, range_indices
from explorer.learners.trees.text.cart_working import importance_table, sequence_sections, surrogate_table
from explorer.learners.trees.text.split_explanation import why_this_test
from explorer.learners.trees.text.thresholds import with_printed_thresholds

_PRUNED = When(lambda cart: not cart.unpruned, "The tree is not pruned")
_MIN_COST_SHARE = 1e-6


@dataclass(frozen=True)
class CART(Learner):
    """Breiman, Friedman, Olshen and Stone (1984), "Classification and Regression Trees"."""

    title = "Classification and regression tree"
    summary = "Grows a large binary tree, prunes it to a sequence, and chooses one by cross-validation."
    predicts_numbers = True

    min_rows: int = parameter(
        1,
        "minNumObj",
        "-M",
        "Minimum rows per leaf",
        "A test must send at least this many rows each way.",
        low=1,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )
    one_standard_error: bool = parameter(
        False,
        "useOneSE",
        "-A",
        "One-standard-error rule",
        "Choose the smallest tree whose error is within one standard error of the least.",
        main=True,
        applies=_PRUNED,
    )
    unpruned: bool = parameter(
        False, "unpruned", "-U", "Unpruned", "Keep the tree as it was grown.", main=True
    )
    min_split: int = parameter(
        2,
        "minSplit",
        "-min-split",
        "Minimum rows to split",
        "A node with fewer rows is a leaf.",
        low=2,
        slider=(2, 100),
    )
    depth: int = depth_parameter()
    surrogates: int = parameter(
        5,
        "numSurrogates",
        "-surrogates",
        "Surrogates per split",
        "How many stand-in tests are kept for rows that lack a value. They also count towards importance.",
        low=0,
        high=10_000,
        slider=(0, 10),
    )
    costs: str = parameter(
        "",
        "costMatrix",
        "-cost-matrix",
        "Costs of mistakes",
        "A row for each true class, a column for each predicted one: [0 1; 5 0]. If empty, each costs 1.",
        role="costs",
    )
    folds: int = parameter(
        10,
        "numFoldsPruning",
        "-N",
        "Folds for pruning",
        "The folds of the cross-validation, within the training rows, that chooses the subtree.",
        low=2,
        slider=(2, 20),
        applies=_PRUNED,
    )
    as_rpart: bool = parameter(
        False,
        "rpartSequence",
        "-rpart-sequence",
        "Prune as rpart does",
        "Find the pruning sequence by the shortcut of R's rpart, which now and then misses the best subtree.",
        applies=_PRUNED,
    )
    seed: int = seed_parameter(applies=_PRUNED)
    max_terms: int = parameter(
        1,
        "attributesPerTest",
        "-combine",
        "Attributes per test",
        "Above 1, a test may be on a weighted sum of up to so many numeric attributes: a slanted boundary.",
        low=1,
        high=100,
        slider=(1, 5),
        main=True,
    )

    def check_combination(self) -> None:
        if self.costs.strip():
            parse_costs(self.costs)

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data) or extreme_class(data):
            return reason
        try:
            self.cost_matrix(data.schema)
        except UnsuitableData as error:
            return str(error)
        return None

    def cost_matrix(self, schema: Schema) -> Floats:
        """Empty if no costs are given."""
        return cost_matrix(self.costs, schema.class_attribute) if self.costs.strip() else np.empty((0, 0))

    def learn(self, data: Dataset, progress: Progress) -> Model:
        growing, choosing = progress.split([1, 0 if self.unpruned else self.folds])
        grower = self.grower(data, growing)
        grown, risks = self._grown(grower, growing)
        grown = with_printed_thresholds(grown, grower.ranks)
        if self.unpruned:
            return CartModel(data.schema, grown, self)
        sequence = PruningSequence.of(grown, risks, self.as_rpart)
        errors, spreads = self._cross_validated(data.take(data.weights > 0), sequence, choosing)
        slack = ROUNDING * np.abs(errors).max()
        best = np.flatnonzero(errors <= errors.min() + slack)[-1]
        if self.one_standard_error:
            best = np.flatnonzero(errors <= errors[best] + spreads[best] + slack)[-1]
        tree, origin = sequence.subtree(grown, best)
        return PrunedCartModel(data.schema, tree, self, grown, origin, sequence, errors, spreads, int(best))

    def grower(self, data: Dataset, progress: Progress) -> Grower:
        params = GrowthParams(
            SQUARED_ERROR if data.schema.class_attribute.is_numeric else GINI_INDEX,
            SplitKinds(numeric=AT_MOST, nominal=SUBSET),
            MissingValues(SURROGATE_SPLITS, max_surrogates=self.surrogates),
            Stopping(
                max_depth=self.depth or UNLIMITED,
                min_split_rows=max(self.min_split, min(2 * self.min_rows, UNLIMITED)),
                min_leaf_rows=self.min_rows,
                needs_gain=False,  # a test with no gain may prepare for a later one that has some
            ),
        )
        parts = data, ranks_of(data, progress), params, self._class_factors(data)
        return Grower(*parts) if self.max_terms == 1 else CombinationGrower(*parts, self.max_terms)

    def _class_factors(self, data: Dataset) -> Floats | None:
        """Breiman's altered priors: a class weighs in proportion to the cost of misclassifying it."""
        costs = self.cost_matrix(data.schema)
        class_costs = (costs - costs.min(axis=1, keepdims=True, initial=np.inf)).sum(axis=1)
        if not class_costs.any():
            return None
        class_costs = np.maximum(class_costs, _MIN_COST_SHARE * class_costs.max())
        return class_costs / np.average(class_costs, weights=data.class_weights())

    def _grown(self, grower: Grower, progress: Progress) -> tuple[Tree, Floats]:
        """The unpruned tree, and each node's risk: its errors or their cost, if it were a leaf."""
        tree = grower.grow(progress).tree
        progress.report(1)
        costs = self.cost_matrix(grower.data.schema)
        if not len(costs):
            return tree, tree.error
        weights, every = tree.class_weight_table(), np.arange(len(tree))
        cheapest = least_cost(weights / tree.weight[:, None], costs)
        tree.nodes["prediction"] = cheapest
        tree.nodes["error"] = np.maximum(tree.weight - weights[every, cheapest], 0)
        return tree, (weights * costs.T[cheapest]).sum(axis=1)

    def _cross_validated(
        self, data: Dataset, sequence: PruningSequence, progress: Progress
    ) -> tuple[Floats, Floats]:
        """Each subtree's estimated risk, and its standard error."""
        if len(data) < 2:
            return sequence.risks, np.zeros(1)
        folds = cross_validation_folds(data, min(self.folds, len(data)), self.seed, progress)
        parts, alphas = progress.split(len(folds)), sequence.typical_alphas()
        grower, costs = self.grower(data, progress), self.cost_matrix(data.schema)
        if not (grower.ranks.summary.has_missing or grower.ranks.summary.max_labels):
            # Every test can place every row, so the folds need no surrogates.
            params = grower.params._replace(missing=MissingValues(SURROGATE_SPLITS, max_surrogates=0))
            grower = dataclasses.replace(grower, params=params)

        def losses(index: int) -> Floats:
            fold, part = folds[index], parts[index]
            tree, risks = self._grown(
                dataclasses.replace(grower, data=data.take(np.sort(fold.training()))), part
            )
            own = PruningSequence.of(tree, risks, self.as_rpart)
            return own.losses(tree, data.take(fold.test()), costs, alphas, part)

        # Folds forward in time leave the first rows untested.
        tested = data.take(np.sort(np.concatenate([fold.test() for fold in folds])))
        total = tested.weights.sum() or 1.0
        mean, mean_square = np.sum(parallel_map(losses, range(len(folds))), axis=0) / total
        return mean, np.sqrt(np.maximum(mean_square - mean**2, 0) / len(tested))


@dataclass(frozen=True, eq=False)
class CartModel(TreeModel, tag="CartModel"):
    learner: CART

    heading: ClassVar[str] = "CART unpruned tree"

    @property
    def decision_costs(self) -> Floats | None:
        if self.costs is None and self.learner.costs.strip():
            return self.learner.cost_matrix(self.schema)
        return self.costs

    def importance(self) -> Floats:
        """For each attribute, the gain of its tests, plus part of the gain where it is a surrogate.

        The attributes of a sum share its gain equally.
        """
        nodes, tested = self.tree.tested_attributes()
        gains = self.tree.nodes["gain"][nodes] / np.bincount(nodes)[nodes]
        splits = self.tree.nodes[self.tree.branch_count > 0]
        owners, places = range_indices(splits["surrogate_start"], splits["surrogate_end"])
        surrogates, count = self.tree.surrogates[places], len(self.schema.attributes)
        credit = splits["gain"][owners] * surrogates["adjusted_agreement"]
        credited = np.concatenate([tested, surrogates["attribute"]])
        return np.bincount(credited, np.concatenate([gains, credit]), count).astype(np.float64)

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        grown, origin = self._as_grown(node)
        grower = self.learner.grower(data, progress)
        if grown.tree.kind[origin] == COMBINATION and isinstance(grower, CombinationGrower):
            sections = why_this_sum(self, node, grown, origin, grower, progress)
        else:
            sections = why_this_test(self, node, grown, origin, grower, progress)
        return sections + surrogate_table(grown, origin, grower.ranks)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return importance_table(self, self.importance()) + self.why(0, data, progress)

    def _as_grown(self, node: int) -> tuple[TreeModel, int]:
        return self, node

    def validate(self) -> None:
        super().validate()
        _require_binary(self.tree)
        if self.learner.costs.strip():
            require(
                len(parse_costs(self.learner.costs)) == self.tree.class_count,
                "the costs do not suit the class",
            )


@dataclass(frozen=True, eq=False)
class PrunedCartModel(CartModel, tag="PrunedCartModel"):
    grown: Tree
    origin: Ints
    """For each node, its number in `grown`."""
    sequence: PruningSequence
    errors: Floats
    """Each subtree's risk by cross-validation."""
    standard_errors: Floats
    chosen: int

    heading: ClassVar[str] = "CART pruned tree"

    def __str__(self) -> str:
        choice = f"Subtree {self.chosen + 1} of {len(self.errors)} in the pruning sequence"
        return f"{super().__str__()}\n{choice}: {self._error_words(self.chosen)}.\n"

    def _error_words(self, index: int) -> str:
        error, spread = self.errors[index], self.standard_errors[index]
        figures = (percent(x) if self._counts_mistakes else number_words(x, 4) for x in (error, spread))
        return f"{self._risk_name} by cross-validation {' ± '.join(figures)}"

    @property
    def _counts_mistakes(self) -> bool:
        return self._risk_name == "error"

    @property
    def _risk_name(self) -> str:
        if not self.tree.class_count:
            return "mean squared error"
        return "mean cost" if self.learner.costs.strip() else "error"

    def for_prediction(self) -> Model:
        tree, origin = self.tree.compacted(), np.arange(len(self.tree), dtype=np.int32)
        sequence = dataclasses.replace(self.sequence, node_alphas=self.sequence.node_alphas[self.origin])
        return dataclasses.replace(self, tree=tree, grown=tree, origin=origin, sequence=sequence)

    @property
    def stages(self) -> Stages | None:
        """None once `for_prediction` has dropped the larger subtrees."""
        has_all = self.grown.leaf_count >= self.sequence.leaf_counts[0]
        return Stages("subtree", len(self.errors), self.chosen) if has_all else None

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        tree, origin = self.sequence.subtree(self.grown, index)
        caption = f"{counted(tree.leaf_count, 'leaf', 'leaves')}: {self._error_words(index)}."
        return Stage(dataclasses.replace(self, tree=tree, origin=origin, chosen=index), caption)

    def before_pruning(self, data: Dataset, progress: Progress) -> Unpruned | None:
        if len(self.grown) == len(self.tree):
            return None
        whole = CartModel(self.schema, self.grown, self.learner, costs=self.costs)
        return Unpruned(whole, survivors(self.origin, len(self.grown)))

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        name, scale = (self._risk_name + " (%)", 100) if self._counts_mistakes else (self._risk_name, 1)
        sections = sequence_sections(
            self.sequence, self.errors, self.standard_errors, self.chosen, name, scale
        )
        return sections + super().working(data, progress)

    def _as_grown(self, node: int) -> tuple[TreeModel, int]:
        return TreeModel(self.schema, self.grown), int(self.origin[node])

    def validate(self) -> None:
        super().validate()
        self.grown.validate_against(self.schema)
        _require_binary(self.grown)
        require_shape(self.origin, (len(self.tree),), "CART's map of nodes")
        require_within(self.origin, 0, len(self.grown), "CART's map of nodes")
        require_shape(self.sequence.node_alphas, (len(self.grown),), "CART's alphas")
        require_shape(self.errors, self.sequence.alphas.shape, "CART's errors")
        require_shape(self.standard_errors, self.errors.shape, "CART's standard errors")
        require(0 <= self.chosen < len(self.errors), "CART's choice is not in its sequence")


def _require_binary(tree: Tree) -> None:
    require(np.isin(tree.branch_count, (0, 2)).all(), "a CART test does not have two branches")
