"""Why a node of REPTree has its test, and why pruning kept it or not."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import amount
from explorer.data.dataset import Dataset
from explorer.learners.sections import Note, Section, Table
from explorer.learners.trees.builder.grower import class_variance
from explorer.learners.trees.pruning.reduced_error import held_out_totals, subtree_errors
from explorer.learners.trees.rep.growing import Growth, Limits, columns_of
from explorer.learners.trees.rep.scoring import Rows, best_test
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.conditions import cut_words
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import BELOW
from explorer.learners.trees.text.thresholds import printed_threshold

_MAX_ATTRIBUTES = 200


class _Candidate(NamedTuple):
    attribute: str
    test: str
    gain: float


def why_this_node(
    growth: Growth, node: int, is_kept: bool, limits: Limits, progress: Progress
) -> list[Section]:
    """`node` is one of the tree before pruning. `is_kept` says whether pruning left it its test."""
    grown = TreeModel(growth.rows.schema, growth.tree)
    rows, name = grown.rows_at(node, growth.rows, progress), grown.test_text(node)
    if not rows.weights.any():
        return [Note("None of the rows that grew the tree reaches this node.")]
    if not np.ptp(rows.target[rows.weights > 0]):
        return [
            Note(f"This is a leaf: the rows that grew it have the same {rows.schema.class_attribute.name}.")
        ]
    is_numeric = not growth.tree.class_count
    candidates = sorted(_candidates(rows, progress), key=lambda c: (c.attribute != name, -c.gain))
    table = Table(
        "Each attribute's best test",
        ("Attribute", "Best test", "Fall in variance" if is_numeric else "Gain (bits)"),
        tuple(candidates[:_MAX_ATTRIBUTES]),
        "On the rows that grew the tree. A row that lacks the value is shared among the branches.",
        marked=(0,) if name else (),
        bars=2,
    )
    if not name:
        reason = _reason_to_stop(growth.tree.depth[node], rows, candidates, limits)
        return [Note(f"This is a leaf because {reason}."), *([table] if candidates else [])]
    summary = f"Of all the attributes, {name} lowers the {'variance' if is_numeric else 'entropy'} most."
    if not is_kept:
        summary = f"This node was split on {name}, but that was undone: it did not help on the held-out rows."
    pruning = [_pruning_table(growth, node, is_kept, progress)] if len(growth.held_out) else []
    return [Note(summary), *pruning, table]


def _candidates(rows: Dataset, progress: Progress) -> list[_Candidate]:
    data, ranks, found = columns_of(rows), ranks_of(rows, progress, dense=True), []
    observed, width = Rows(data.y, data.weights, not data.class_count), data.class_count or 3
    unit = 1.0 if data.class_count else float(data.weights.sum())
    for place, index in enumerate(rows.schema.predictors):
        progress.check()
        attribute = rows.attributes[index]
        table: Floats = np.empty((2 if attribute.is_numeric else len(attribute.labels), width))
        order, shares = data.orders[data.list_of[place]], np.empty(len(table))
        gain, threshold = best_test(
            order,
            data.x[place],
            not attribute.is_numeric,
            observed,
            table[:0],
            table,
            np.empty((3, width)),
            shares,
        )
        if gain > -np.inf:
            test = "each label"
            if attribute.is_numeric:
                test = cut_words(BELOW, 0, attribute, printed_threshold(BELOW, index, threshold, ranks))
            found.append(_Candidate(attribute.name, test, max(gain, 0.0) / unit))
    return found


def _reason_to_stop(depth: int, rows: Dataset, candidates: list[_Candidate], limits: Limits) -> str:
    weight, is_numeric = rows.weights.sum(), rows.schema.class_attribute.is_numeric
    if depth >= limits.max_depth:
        return "the tree may grow no deeper"
    if weight < 2 * limits.min_weight:
        return "it has too few rows to split"
    if is_numeric and class_variance(rows) < limits.min_variance:
        return "its rows differ too little to be worth splitting"
    if not candidates or candidates[0].gain * (weight if is_numeric else 1) <= limits.min_gain:
        return "no test gains enough"
    return f"the best test, on {candidates[0].attribute}, does not leave enough rows in two branches"


def _pruning_table(growth: Growth, node: int, is_kept: bool, progress: Progress) -> Table:
    tree = growth.tree
    found = held_out_totals(tree, growth.held_out, progress, growth.shares)
    return Table(
        "Pruning",
        ("", "Weight misclassified" if tree.class_count else "Sum of squared errors"),
        (
            ("As a leaf", float(found.errors[node])),
            ("With its subtree", float(subtree_errors(tree, found.errors)[node])),
        ),
        f"Of the rows here, {amount(tree.weight[node])} chose the test and {amount(found.weights[node])} "
        "were held out. The subtree stays only if it does better on those.",
        marked=(int(is_kept),),
        decimals=2,
    )
