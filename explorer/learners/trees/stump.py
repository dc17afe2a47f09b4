"""DecisionStump: a tree of one test, the usual weak learner for boosting."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Records
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.system.threads import blocks, parallel_map, thread_count
from explorer.core.text.number_format import full
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grower import Grower, extreme_class
from explorer.learners.trees.criteria.scoring import OFFERED, ROUNDING, STUMP, Rules
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.splitters.fast.binned_stump import GAIN, THRESHOLD, contenders, exact_offers
from explorer.learners.trees.splitters.fast.stump_nodes import BRANCHES, stump_nodes, stump_votes
from explorer.learners.trees.splitters.stump_ties import is_small, plain_entropy, settle_classes
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.node_stats import weighed
from explorer.learners.trees.structure.nodes import AT_MOST, NODE, ONE_LABEL, bare_routes
from explorer.learners.trees.structure.partition import row_records
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.trees.text.split_explanation import why_this_test
from explorer.learners.trees.text.thresholds import with_printed_thresholds

_MOST_FINALISTS = 8
_FEWEST_VALUES_SHARED = 400_000


@dataclass(frozen=True)
class DecisionStump(Learner):
    """Iba and Langley (1992), "Induction of one-level decision trees", ICML."""

    title = "Decision stump"
    summary = "Makes the one best two-way test, with a third branch for missing values."
    predicts_numbers = True
    weights_equal_repeats = True
    fewest_values_shared = 25_000

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or extreme_class(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        if not data.schema.predictors:
            return ZeroR().learn(data, progress)
        schema, rows = data.schema, row_records(data)
        class_count = len(schema.class_attribute.labels)
        best = _best_offer(data, rows, class_count, progress)
        if best is None:
            return StumpModel(schema, weighed(bare_routes(np.zeros(1, NODE)), data, progress))
        kind = ONE_LABEL if data.attributes[best.attribute].is_nominal else AT_MOST
        nodes, cells, has_tie = stump_nodes(
            kind, *best, rows, data.store.dense(), schema.chosen_class, class_count
        )
        tree = Tree.of(bare_routes(nodes), cells, class_count)
        if has_tie and is_small(data):
            settle_classes(tree, data)
        return StumpModel(schema, with_printed_thresholds(tree, ranks_of(data, progress)))


class _Offer(NamedTuple):
    attribute: int
    threshold: float
    gain: float


def _grower(data: Dataset, progress: Progress) -> Grower:
    rules = Rules(STUMP, squares=data.schema.class_attribute.is_numeric, one_label=True, split_rows=1)
    return Grower(data, ranks_of(data, progress), rules)


def _best_offer(data: Dataset, rows: Records, class_count: int, progress: Progress) -> _Offer | None:
    offers = exact_offers(ranks_of(data, progress), rows, class_count, progress.kernel_progress)
    progress.check()
    if not len(offers):
        offers = _searched_offers(_grower(data, progress), rows, class_count, progress)
    finalists = [
        _Offer(data.schema.predictors[index], offers[index, THRESHOLD], offers[index, GAIN])
        for index in _finalists(offers, class_count == 0).tolist()
    ]
    if len(finalists) < 2 or not class_count or not is_small(data):
        return finalists[0] if finalists else None
    return min(finalists, key=lambda best: plain_entropy(data, best.attribute, best.threshold))


def _searched_offers(grower: Grower, rows: Records, class_count: int, progress: Progress) -> Floats:
    """As `exact_offers`, by the search that grows trees, and only for the columns that may be best."""
    kept = contenders(grower.ranks, rows, class_count, progress)
    columns = grower.ranks.columns[kept]
    threads = thread_count() if len(rows) * len(columns) >= _FEWEST_VALUES_SHARED else 1

    def offers_of(block: slice) -> Records:
        some = grower.ranks._replace(columns=columns[block])
        return dataclasses.replace(grower, ranks=some).offers(rows, progress)

    found = np.concatenate(parallel_map(offers_of, blocks(len(columns), -(-len(columns) // threads))))
    offers = np.full((len(kept), 2), -np.inf)
    offers[kept, GAIN] = np.where(found["status"] == OFFERED, found["gain"], -np.inf)
    offers[kept, THRESHOLD] = found["threshold"]
    return offers


@kernel
def _finalists(offers: Floats, is_relative: bool) -> Longs:
    """The first few columns whose gains tie for the greatest."""
    top, tied, count = -np.inf, np.empty(_MOST_FINALISTS, np.int64), 0
    for offer in offers:
        top = max(top, offer[GAIN])
    for index in range(len(offers) if top > -np.inf else 0):
        if count < len(tied) and offers[index, GAIN] >= top - ROUNDING * (abs(top) if is_relative else 1):
            tied[count] = index
            count += 1
    return tied[:count]


@dataclass(frozen=True, eq=False)
class StumpModel(TreeModel, tag="StumpModel"):
    def votes(self, data: Dataset, progress: Progress) -> Ints:
        tree = self.tree
        has_no_test = len(tree) == 1
        if has_no_test or self.costs is not None:
            return super().votes(data, progress)
        return stump_votes(tree.nodes, tree.cells, data.store.dense(), data.rows)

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
            tree.kind[0] in (AT_MOST, ONE_LABEL) and tree.branch_count[0] == len(tree) - 1 == BRANCHES
        )
        require(len(tree) == 1 or has_one_test, "a stump has another shape")
