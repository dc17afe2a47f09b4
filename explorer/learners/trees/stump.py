"""DecisionStump: a tree of one test, the usual weak learner for boosting."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.jit.records import Record, Records
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.system.threads import parallel_map, thread_count
from explorer.core.text.number_format import full
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grower import Grower, extreme_class
from explorer.learners.trees.criteria.entropy import INFORMATION_GAIN
from explorer.learners.trees.criteria.scoring import ROUNDING
from explorer.learners.trees.criteria.squared_error import SQUARED_ERROR
from explorer.learners.trees.growth_params import (
    OWN_BRANCH,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.splitters.buffers import VALID
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.splitters.fast.binned_stump import promising_columns
from explorer.learners.trees.splitters.stump_ties import is_small, plain_entropy, settle_classes
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import AT_MOST, NODE, ONE_LABEL, bare_routes
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.trees.text.split_explanation import why_this_test
from explorer.learners.trees.text.thresholds import with_printed_thresholds

_BRANCHES, _MISSING_BRANCH = 3, 2
_MAX_TIES_COMPARED = 8
_MIN_VALUES_FOR_THREADS = 400_000


@dataclass(frozen=True)
class DecisionStump(Learner):
    """Iba and Langley (1992), "Induction of one-level decision trees", ICML."""

    title = "Decision stump"
    summary = "Makes the one best two-way test, with a third branch for missing values."
    predicts_numbers = True
    weights_equal_repeats = True

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or extreme_class(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        if not data.schema.predictors:
            return ZeroR().learn(data, progress)
        grower = _grower(data, progress)
        best = _best_test(grower, progress)
        if best is None:
            return StumpModel(data.schema, with_node_stats(bare_routes(np.zeros(1, NODE)), data, progress))
        tree = _stump(*best, data, progress)
        if data.schema.class_attribute.is_nominal and is_small(data):
            settle_classes(tree, data)
        return StumpModel(data.schema, with_printed_thresholds(tree, grower.ranks))


def _grower(data: Dataset, progress: Progress) -> Grower:
    params = GrowthParams(
        SQUARED_ERROR if data.schema.class_attribute.is_numeric else INFORMATION_GAIN,
        SplitKinds(numeric=AT_MOST, nominal=ONE_LABEL),
        MissingValues(OWN_BRANCH),
        Stopping(max_depth=1, min_split_rows=1, needs_gain=False, stops_at_one_class=False),
    )
    return Grower(data, ranks_of(data, progress), params)


def _best_test(grower: Grower, progress: Progress) -> tuple[int, Record] | None:
    """The attribute with the greatest gain and its candidate, or None if no attribute has a test."""
    data, rows = grower.data, grower.rows(grower.data)
    class_count = len(data.schema.class_attribute.labels)
    columns = grower.ranks.columns[promising_columns(grower.ranks, rows, class_count, progress)]
    threads = thread_count() if len(rows) * len(columns) >= _MIN_VALUES_FOR_THREADS else 1

    def search(some: Records) -> Records:
        return dataclasses.replace(grower, ranks=grower.ranks._replace(columns=some)).candidates(
            rows, progress
        )

    candidates = np.concatenate(parallel_map(search, np.array_split(columns, min(threads, len(columns)))))
    gains = np.where(candidates["status"] == VALID, candidates["gain"], -np.inf)
    if gains.max() == -np.inf:
        return None
    tied = np.flatnonzero(gains >= gains.max() - ROUNDING * (1 if class_count else abs(gains.max())))
    tests = [(int(columns["attribute"][index]), candidates[index]) for index in tied[:_MAX_TIES_COMPARED]]
    if len(tests) > 1 and class_count and is_small(data):
        return min(tests, key=lambda test: plain_entropy(data, test[0], test[1]["threshold"]))
    return tests[0]


def _stump(attribute: int, candidate: Record, data: Dataset, progress: Progress) -> Tree:
    nodes = np.zeros(1 + _BRANCHES, NODE)
    root = nodes[0]
    root.kind, root.attribute, root.threshold = candidate["kind"], attribute, candidate["threshold"]
    root.first_child, root.branch_count, root.missing_branch = 1, _BRANCHES, _MISSING_BRANCH
    tree = with_node_stats(bare_routes(nodes), data, progress)
    tree.nodes["gain"][0] = candidate["gain"] * tree.weight[0]
    if tree.class_count:  # as in Weka, an empty leaf predicts as the leaf for missing values does
        for field in ("basis", "prediction"):
            tree.nodes[field][tree.weight == 0] = tree.nodes[field][1 + _MISSING_BRANCH]
    return tree


@dataclass(frozen=True, eq=False)
class StumpModel(TreeModel, tag="StumpModel"):
    def __str__(self) -> str:
        leaves = self.tree.children(0) or range(1)
        tests = [f"{self.test_text(0)} {self._branch_in_full(leaf)}" if leaf else "always" for leaf in leaves]
        target = self.schema.class_attribute
        outcomes = [
            self.outcome_text(n) if target.kind != "numeric" else full(self.tree.prediction[n])
            for n in leaves
        ]
        lines = [
            "Decision Stump",
            "",
            "Classifications",
            "",
            *map(" : ".join, zip(tests, outcomes, strict=True)),
        ]
        if target.is_nominal:
            lines += ["", "Class distributions", ""]
            for test, leaf in zip(tests, leaves, strict=True):
                weights = self.tree.class_weights(self.tree.nodes["basis"][leaf])
                lines += [test, "\t".join(target.labels), "\t".join(map(full, weights / weights.sum()))]
        return "\n".join(lines) + "\n"

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        return why_this_test(self, node, self, node, _grower(data, progress), progress)

    def validate(self) -> None:
        super().validate()
        tree = self.tree
        has_one_test = (
            tree.kind[0] in (AT_MOST, ONE_LABEL) and tree.branch_count[0] == len(tree) - 1 == _BRANCHES
        )
        require(len(tree) == 1 or has_one_test, "a stump has another shape")
