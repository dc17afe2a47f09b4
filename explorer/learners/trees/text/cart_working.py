"""The tables and chart that show how CART chose its tree."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import counted
from explorer.learners.sections import Chart, Note, Section, Series, Table
from explorer.learners.trees.pruning.cost_complexity import PruningSequence
from explorer.learners.trees.splitters.columns import Ranks
from explorer.learners.trees.structure.conditions import attribute_words, branch_words
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import COMBINATION
from explorer.learners.trees.text.thresholds import printed_threshold

_MAX_ROWS = 200
_MAX_LEAVES_ON_A_LINEAR_AXIS = 20


def sequence_sections(
    sequence: PruningSequence,
    errors: Floats,
    standard_errors: Floats,
    chosen: int,
    risk_name: str,
    scale: float,
) -> list[Section]:
    """A chart and a table of each subtree's risk. Every risk is multiplied by `scale`."""
    leaves = sequence.leaf_counts.astype(np.float64)
    risks = np.maximum(sequence.risks, 0)  # rounding can leave a perfect tree just below 0
    chart = Chart(
        "Error against the size of the tree",
        "Leaves",
        risk_name.capitalize(),
        (
            Series("By cross-validation", leaves, scale * errors, "line and points", scale * standard_errors),
            Series("On the training rows", leaves, scale * risks, "dashed"),
        ),
        caption=f"The chosen tree has {counted(leaves[chosen], 'leaf', 'leaves')}. "
        "The bars are one standard error. "
        "These errors served to choose it, so the least of them is a little optimistic.",
        marked_x=leaves[chosen],
        logarithmic_x=bool(leaves[0] > _MAX_LEAVES_ON_A_LINEAR_AXIS),
        of_stages=True,
    )
    listed = sorted({chosen, *range(len(leaves))[-_MAX_ROWS:]}, reverse=True)
    figures = scale * np.column_stack([sequence.alphas, risks, errors, standard_errors])
    table = Table(
        f"The pruning sequence: {risk_name}",
        ("Leaves", "Alpha", "Training", "Cross-validation", "Standard error"),
        tuple((int(leaves[index]), *figures[index].tolist()) for index in listed),
        caption="Each subtree is the best once every leaf adds this cost, alpha, to the training error."
        + (f" These are the smallest of {len(leaves):,}." if len(listed) < len(leaves) else ""),
        marked=(listed.index(chosen),),
    )
    return [chart, table]


def importance_table(model: TreeModel, importance: Floats) -> list[Section]:
    if not importance.max() > 0:
        return []
    tests = np.bincount(model.tree.tested_attributes()[1], minlength=len(importance))
    ranked = sorted(model.schema.predictors, key=lambda index: -importance[index])[:_MAX_ROWS]
    scores = 100 * importance / importance.max()
    return [
        Table(
            "Attribute importance",
            ("Attribute", "Importance", "Tests in the tree"),
            tuple((model.schema.attributes[a].name, float(scores[a]), int(tests[a])) for a in ranked),
            caption="An attribute is credited with the gain of its own tests, and with part of the gain of "
            "those that it can stand in for. So one that another masks can matter though it is never tested.",
            bars=1,
            decimals=1,
        )
    ]


def surrogate_table(model: TreeModel, node: int, ranks: Ranks) -> list[Section]:
    tree, schema = model.tree, model.schema
    if not tree.branch_count[node]:
        return []
    first = tree.first_child[node]
    usual = f"{model.test_text(node)} {model.branch_text(first + tree.nodes['missing_branch'][node])}"
    fallback = f"A row that no test can place goes with the majority, as if {usual}."
    if not len(tree.surrogates_of(node)):
        return [Note(f"This test has none. {fallback}", "Surrogates")]
    lacked = "a value of the sum" if tree.kind[node] == COMBINATION else model.test_text(node)
    rows = []
    for test in tree.surrogates_of(node):
        cut = printed_threshold(test["kind"], test["attribute"], test["threshold"], ranks)
        words = f"{attribute_words(test, schema)} {branch_words(tree, test, 0, schema, cut)}"
        rows.append((words, float(test["agreement"]), float(test["adjusted_agreement"])))
    return [
        Table(
            f"Surrogates for {model.test_text(node)} {model.branch_text(first)}",
            ("Test", "Agreement", "Beyond the majority"),
            tuple(rows),
            caption=f"A row that lacks {lacked} follows the first of these that it can. " + fallback,
            bars=1,
        )
    ]
