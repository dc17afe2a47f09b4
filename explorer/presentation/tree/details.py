"""The details of a selected node: its rule, its rows, and why it has its test."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.text.number_format import amount, counted, percent
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.learners.sections import Note, Section, Table
from explorer.learners.trees.editing.edited_tree import EditedTreeModel
from explorer.learners.trees.structure.conditions import labels_words, number_words
from explorer.presentation.tree.cards import class_weights, row_count
from explorer.presentation.tree.node_options import NodeOptions, node_options
from explorer.presentation.tree.recurrence import Recurrence
from explorer.presentation.tree.source import Source

_MAX_CLASSES = 8
_MAX_ROWS = 1000
_MAX_COLUMNS = 12


class Details(NamedTuple):
    sections: list[Section]
    row_ids: Ints = Selection().row_ids
    options: NodeOptions | None = None
    """While the tree is edited, what can be changed at the node."""
    remark: str = ""
    """Why nothing can."""


def rule_text(source: Source, nodes: list[int]) -> str:
    """A leaf's rule. An inner node predicts nothing, so it only says which rows it tests."""
    model, node = source.resolve(nodes[0])
    if test := model.test_text(node):
        rows = f"Rows with {' and '.join(model.conditions(node))}" if node else "All rows"
        return f"{rows} are tested here on {test}"
    if len(nodes) == 1:
        return model.rule(node)
    parent = int(model.tree.parent[node])
    codes = model.tree.labels_to([source.resolve(each)[1] for each in nodes])
    tested = model.schema.attributes[model.tree.attribute[parent]]
    conditions = " and ".join([*model.conditions(parent), f"{tested.name} {labels_words(tested, codes)}"])
    return f"If {conditions} then {model.schema.class_attribute.name} = {model.outcome_text(node)}"


def rows_text(source: Source, nodes: list[int]) -> str:
    (model, node), weight = source.resolve(nodes[0]), float(source.weight[nodes].sum())
    target, weights = model.schema.class_attribute, class_weights(source, nodes)
    if weight == 0:
        return "No training row comes here."
    if target.kind == "numeric":
        deviation = number_words(np.sqrt(max(model.tree.error[node], 0) / weight), 4)
        mean = number_words(model.tree.prediction[node], 4)
        return f"{row_count(weight)}, with mean {mean} and standard deviation {deviation}."
    present = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist()
    parts = [
        f"{amount(weights[c])} {target.labels[c]} ({percent(weights[c] / weight)})"
        for c in present[:_MAX_CLASSES]
    ]
    if len(present) > len(parts):
        parts.append(f"and {counted(len(present) - len(parts), 'other class', 'other classes')}")
    return f"{row_count(weight)}{': ' if parts else ''}{', '.join(parts)}.".replace(
        " %", "\N{NO-BREAK SPACE}%"
    )


def details(
    source: Source, nodes: list[int], progress: Progress, recurrence: Recurrence | None = None
) -> Details:
    """`nodes` is one node, or leaves with the same outcome that share a box."""
    model, node = source.resolve(nodes[0])
    sections: list[Section] = [Note(f"{rule_text(source, nodes)}.\n{rows_text(source, nodes)}")]
    if source.is_removed[nodes[0]]:
        sections.append(Note("Pruning removed this, so it takes no part in predictions."))
    if recurrence:
        sections += recurrence.sections(nodes[0])
    if source.data is None:
        return Details([*sections, Note("A model file has no training rows, so the gains cannot be shown.")])
    reaching, explaining = progress.split(2)
    if len(nodes) == 1:
        rows = source.data.take(model.reach(node, source.data, reaching).positions)
        sections += model.why(node, source.data, explaining)
    else:
        parent = int(model.tree.parent[node])
        rows = source.data.take(model.reach(parent, source.data, reaching).positions)
        values = rows.column(model.tree.attribute[parent])
        codes = model.tree.labels_to([source.resolve(each)[1] for each in nodes])
        rows = rows.take(np.isin(values, codes) | (np.isnan(values) & source.weight[nodes].any()))
        sections.append(Note(f"{len(nodes):,} similar leaves share this box. Double-click to separate them."))
    tested = model.tree.attribute[model.tree.ancestry(node)].tolist()[: None if model.test_text(node) else -1]
    return Details([*sections, _rows_table(rows, tested)] if len(rows) else sections, _distinct_ids(rows))


def editing_details(source: Source, nodes: list[int], progress: Progress) -> Details:
    if not isinstance(source.model, EditedTreeModel) or source.data is None:
        return Details([], remark="This is not the tree that is being edited.")
    if len(nodes) > 1:
        return Details([], remark="Several leaves share this box. Double-click to separate them.")
    rows = source.model.rows_at(nodes[0], source.data.with_known_class(), progress)
    return Details([], _distinct_ids(rows), node_options(source.model, nodes[0], rows, progress))


def _distinct_ids(rows: Dataset) -> Ints:
    """A sample may hold a row twice."""
    return np.flatnonzero(np.bincount(rows.row_ids)).astype(np.int32)


def _rows_table(rows: Dataset, tested: list[int]) -> Table:
    """With the class first, and then the attributes that were tested on the way."""
    schema, first = rows.schema, rows.take(slice(_MAX_ROWS))
    indices = list(dict.fromkeys([schema.chosen_class, *tested]))[:_MAX_COLUMNS]
    columns = [map(schema.attributes[index].text, first.column(index).tolist()) for index in indices]
    ids = first.row_ids.tolist()
    return Table(
        "Its rows",
        ("Row", *(schema.attributes[index].name for index in indices)),
        tuple(zip((each + 1 for each in ids), *columns, strict=True)),
        f"The first {len(first):,} of {len(rows):,}." if len(first) < len(rows) else "",
        row_ids=tuple(ids),
    )
