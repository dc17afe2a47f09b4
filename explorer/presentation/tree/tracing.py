"""Following rows through the drawn tree, and searching it for words."""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import loose
from explorer.learners.trees.structure.nodes import NO_NODE
from explorer.learners.trees.structure.routing import rows_by_node
from explorer.presentation.tree.outline import Outline
from explorer.presentation.tree.source import Source


def path_nodes(source: Source, row: Dataset) -> list[int]:
    """The nodes that one row visits, with any removed ones between. The leaf that gets most of it is last."""
    path, tree = source.model.path(row), source.model.tree
    visited = sorted(path, key=lambda node: (not tree.branch_count[node], path[node]))
    drawn = _drawn_numbers(source)[visited].tolist()
    if source.drawn is source.model:
        return drawn
    return [*(above for node in drawn for above in source.tree.ancestry(node)[:-1]), *drawn]


def flow(source: Source, shown: Outline, rows: Dataset, progress: Progress) -> Floats:
    """How many of these rows reach each item. One that lacks a value is shared among branches."""
    items, arrivals = shown.node_items[_drawn_numbers(source)], np.zeros(len(shown))
    for node, _, fractions in rows_by_node(source.model.tree.routes, rows, items != NO_NODE):
        progress.check()
        arrivals[items[node]] += fractions.sum()
    return arrivals


def search(source: Source, words: str, progress: Progress) -> Ints:
    """The nodes whose test, outcome or condition holds these words, shallowest first."""
    wanted = loose(words.replace("≤", "<=").replace("≥", ">=").replace("≠", "!="))
    tree, found = source.tree, []
    for node, parent in enumerate(tree.parent.tolist()):
        progress.report(node / len(tree))
        model, own = source.resolve(node)
        asked = loose(source.drawn.test_text(parent)) if node else ""
        answer = loose(source.drawn.branch_text(node))
        # An attribute's name alone finds the nodes that test it, and not all their children too.
        condition = answer if wanted in asked else f"{asked} {answer}"
        if wanted in condition or wanted in loose(model.test_text(own) or model.outcome_text(own)):
            found.append(node)
    return np.array(found, np.int32)


def _drawn_numbers(source: Source) -> Ints:
    """For each node of the model, its number in the drawn tree."""
    numbers = np.zeros(len(source.model.tree), np.int32)
    numbers[source.survivors[~source.is_removed]] = np.flatnonzero(~source.is_removed)
    return numbers
