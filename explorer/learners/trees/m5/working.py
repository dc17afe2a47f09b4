"""Why a node of a model tree has its test, why pruning kept it or not, and how its equation was smoothed."""

import itertools
import math

import numpy as np

from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, percent
from explorer.data.dataset import Dataset
from explorer.learners.sections import Cell, Note, Section, Table
from explorer.learners.trees.m5.growing import MIN_DEVIATION, best_cut
from explorer.learners.trees.m5.model import SMOOTHING_ROWS, EquationTree
from explorer.learners.trees.m5.pruning import error_factor
from explorer.learners.trees.structure.conditions import value_words

_MAX_ATTRIBUTES = 200


def why_this_node(
    model: EquationTree, node: int, data: Dataset, min_rows: float, progress: Progress
) -> list[Section]:
    fit, is_leaf = model.fits[node], not model.tree.branch_count[node]
    sections: list[Section] = [Note(_summary(model, node, min_rows))]
    if is_leaf and node and model.is_smoothed:
        sections.append(_smoothing_table(model, node))
    if fit["subtree_parameters"]:
        sections.append(_pruning_table(model, node))
        sections.append(_candidate_table(model, node, model.rows_at(node, data, progress), progress))
    return sections


def _summary(model: EquationTree, node: int, min_rows: float) -> str:
    fit, tree = model.fits[node], model.tree
    if tree.branch_count[node]:
        return f"Of all the attributes, {model.test_text(node)} lowers the spread of the class most."
    if fit["subtree_parameters"]:
        return "This node was split, but that was undone: its own equation is expected to do as well."
    if fit["rows"] < min_rows:
        return "This is a leaf because it has too few rows to split."
    if math.sqrt(tree.error[node] / tree.weight[node]) <= MIN_DEVIATION * model.deviation:
        return f"This is a leaf because its deviation is under {percent(MIN_DEVIATION, 0)} of the root's."
    return "This is a leaf because no cut leaves enough rows on each side."


def _smoothing_table(model: EquationTree, leaf: int) -> Table:
    path, remaining = model.tree.ancestry(leaf), 1.0
    rows: list[tuple[Cell, ...]] = []
    for parent, child in itertools.pairwise(path):
        share = remaining * SMOOTHING_ROWS / (model.fits["rows"][child] + SMOOTHING_ROWS)
        rows.append((_node_words(model, parent), float(share), model.sum_text(model.own_equations[parent])))
        remaining -= share
    rows.append((_node_words(model, leaf), float(remaining), model.sum_text(model.own_equations[leaf])))
    caption = (
        "The leaf's equation is the sum of these shares. On the way up, the equation of a node with n rows "
        f"is mixed with its parent's in the ratio n : {SMOOTHING_ROWS}."
    )
    return Table("Smoothing", ("Node", "Share", "Its own equation"), tuple(rows), caption)


def _node_words(model: EquationTree, node: int) -> str:
    return f"{model.test_text(model.tree.parent[node])} {model.branch_text(node)}" if node else "Root"


def _pruning_table(model: EquationTree, node: int) -> Table:
    fit, size = model.fits[node], model.target.size
    rows: list[tuple[Cell, ...]] = []
    for name, prefix in (("Own equation", ""), ("Subtree", "subtree_")):
        error, parameters = float(fit[f"{prefix}error"]) / size, int(fit[f"{prefix}parameters"])
        factor = error_factor(int(fit["rows"]), parameters)
        rows.append((name, error, parameters, factor, error * factor))
    caption = (
        f"With {counted(fit['rows'], 'row')} (n) and v parameters, the error is multiplied by "
        f"(n + 2v) / (n − v). The own equation is {model.sum_text(model.own_equations[node])}."
    )
    columns = ("", "RMS error", "Parameters", "Factor", "Expected error")
    return Table("Pruning", columns, tuple(rows), caption, marked=(int(model.tree.branch_count[node] > 0),))


def _candidate_table(model: EquationTree, node: int, node_rows: Dataset, progress: Progress) -> Table:
    node_rows = node_rows.with_known_class()
    node_rows = node_rows.take(node_rows.weights > 0)
    y, weights, found = np.array(node_rows.target), np.array(node_rows.weights), []
    winner = model.tree.attribute[node] if model.tree.branch_count[node] else None
    for index in model.schema.predictors:
        progress.check()
        x, attribute = np.array(node_rows.column(index)), model.schema.attributes[index]
        fall, threshold = best_cut(np.argsort(x, kind="stable").astype(np.int32), x, y, weights)
        if fall > -math.inf:
            found.append((index == winner, (attribute.name, f"<= {value_words(attribute, threshold)}", fall)))
    found.sort(key=lambda entry: (not entry[0], -entry[1][2]))
    return Table(
        "Each attribute's best test",
        ("Attribute", "Best test", "Fall in spread"),
        tuple(row for _, row in found[:_MAX_ATTRIBUTES]),
        "Spread is the fifth root of the variance. Each side of a cut has over a fifth of the rows.",
        marked=() if winner is None else (0,),
        bars=2,
    )
