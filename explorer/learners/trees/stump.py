"""DecisionStump: a tree of one test, the usual weak learner for boosting."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from explorer.core.numbers import full
from explorer.core.progress import Progress
from explorer.core.threads import blocks, parallel_map, thread_count
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.trees.dividing import row_records
from explorer.learners.trees.growing import Grower, extreme_class
from explorer.learners.trees.model import TreeModel
from explorer.learners.trees.ranks import ranks_of
from explorer.learners.trees.records import NODE, Record, bare_routes
from explorer.learners.trees.scoring import OFFERED, ROUNDING, STUMP, Rules
from explorer.learners.trees.screening import contenders
from explorer.learners.trees.stump_ties import is_small, plain_entropy, settle_classes
from explorer.learners.trees.weighing import weighed
from explorer.learners.trees.why import why_this_test
from explorer.learners.working import Section
from explorer.learners.zero_r import ZeroR

_MISSING_BRANCH = 2
_MISSING_LEAF = 1 + _MISSING_BRANCH
_MOST_FINALISTS = 8
_FEWEST_VALUES_SHARED = 400_000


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
        best = _best_offer(_grower(data, progress), progress)
        if best is None:
            return StumpModel(data.schema, weighed(bare_routes(np.zeros(1, NODE)), data, progress))
        nodes = np.zeros(_MISSING_LEAF + 1, NODE)
        root, (attribute, offer) = nodes[0], best
        root["kind"], root["attribute"], root["threshold"] = offer["kind"], attribute, offer["threshold"]
        root["first_child"], root["branch_count"], root["missing_branch"] = 1, len(nodes) - 1, _MISSING_BRANCH
        tree = weighed(bare_routes(nodes), data, progress)
        nodes = tree.nodes
        nodes["gain"][0] = offer["gain"] * tree.weight[0]
        if tree.class_count:
            settle_classes(tree, data)
            for field in ("basis", "prediction"):
                nodes[field][tree.weight == 0] = nodes[field][_MISSING_LEAF]
        return StumpModel(data.schema, tree)


def _grower(data: Dataset, progress: Progress) -> Grower:
    rules = Rules(STUMP, squares=data.schema.class_attribute.is_numeric, one_label=True, split_rows=1)
    return Grower(data, ranks_of(data, progress), rules)


def _best_offer(grower: Grower, progress: Progress) -> tuple[int, Record] | None:
    rows, class_count = row_records(grower.data), len(grower.data.schema.class_attribute.labels)
    columns = grower.ranks.columns[contenders(grower.ranks, rows, class_count, grower.rules, progress)]
    threads = thread_count() if len(rows) * len(columns) >= _FEWEST_VALUES_SHARED else 1

    def offers_of(block: slice) -> Record:
        some = grower.ranks._replace(columns=columns[block])
        return dataclasses.replace(grower, ranks=some).offers(rows, progress)

    offers = np.concatenate(parallel_map(offers_of, blocks(len(columns), -(-len(columns) // threads))))
    gains = np.where(offers["status"] == OFFERED, offers["gain"], -np.inf)
    if (top := gains.max()) == -np.inf:
        return None
    tied = np.flatnonzero(gains >= top - ROUNDING * (abs(top) if grower.rules.squares else 1))
    finalists = [(columns["attribute"][index], offers[index]) for index in tied[:_MOST_FINALISTS]]
    if len(finalists) == 1 or grower.rules.squares or not is_small(grower.data):
        return finalists[0]
    return min(finalists, key=lambda best: plain_entropy(grower.data, best[0], best[1]["threshold"]))


@dataclass(frozen=True, eq=False)
class StumpModel(TreeModel):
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
