"""Tests and rules in words."""

import math
from collections.abc import Callable

from explorer.core.numbers import short
from explorer.data.schema import Attribute, Schema
from explorer.learners.trees.records import (
    ABOVE,
    AT_MOST,
    BELOW,
    EACH_LABEL,
    ONE_LABEL,
    REGION,
    SUBSET,
    Record,
)
from explorer.learners.trees.tree import Tree

Style = Callable[[float], str]

_SIGNS = {AT_MOST: ("<=", ">"), BELOW: ("<", ">="), ABOVE: (">", "<="), ONE_LABEL: ("=", "!=")}


def number_words(value: float, decimals: int = 6) -> str:
    """To so many decimals, as Weka prints it, unless that hides a tiny number or spells out a huge one."""
    if value == 0 or 10.0 ** (2 - decimals) <= abs(value) < 1e21:
        return short(value, decimals)
    return f"{value:.6g}"


def value_words(attribute: Attribute, value: float, style: Style = number_words) -> str:
    return style(value) if attribute.kind == "numeric" else attribute.text(value)


def subject_words(test: Record, schema: Schema) -> str:
    name = schema.attributes[test["attribute"]].name
    return f"({name}, {schema.attributes[test['partner']].name})" if test["kind"] == REGION else name


def branch_words(tree: Tree, test: Record, branch: int, schema: Schema, style: Style = number_words) -> str:
    kind, attribute = test["kind"], schema.attributes[test["attribute"]]
    if kind == EACH_LABEL:
        return f"= {attribute.labels[branch]}"
    if branch == 2 and kind != SUBSET:
        return "is missing"
    if kind == REGION:
        return ("inside the region", "outside the region")[branch]
    if kind == SUBSET:
        sides = tree.routes.sides[test["side_start"] : test["side_end"]]
        return labels_words(attribute, sides["label"][sides["branch"] == branch].tolist())
    return f"{_SIGNS[kind][branch]} {value_words(attribute, test['threshold'], style)}"


def labels_words(attribute: Attribute, codes: list[int]) -> str:
    labels = [attribute.labels[code] for code in codes]
    return f"= {labels[0]}" if len(labels) == 1 else f"in {{{', '.join(labels)}}}"


def conditions(tree: Tree, node: int, schema: Schema) -> list[str]:
    """The tests on the way to a node. Of several bounds on one side of an attribute, the tightest stays."""
    found: dict[object, tuple[float, str]] = {}
    for child in tree.ancestry(node)[1:]:
        test = tree.nodes[tree.parent[child]]
        branch = child - int(test["first_child"])
        key: object = child
        looseness = 0.0
        if test["kind"] in (AT_MOST, BELOW) and branch < 2:
            key, looseness = (test["attribute"], branch), test["threshold"] * (-1 if branch else 1)
        if looseness <= found.get(key, (math.inf,))[0]:
            found[key] = (
                looseness,
                f"{subject_words(test, schema)} {branch_words(tree, test, branch, schema)}",
            )
    return [words for _, words in found.values()]
