"""Tests and rules in words."""

import math

from explorer.core.jit.records import Record
from explorer.core.text.number_format import full, plain, short
from explorer.data.schema import Attribute, Schema
from explorer.learners.trees.structure.nodes import (
    ABOVE,
    AT_MOST,
    BELOW,
    COMBINATION,
    EACH_LABEL,
    NODE,
    ONE_LABEL,
    REGION,
    SUBSET,
)
from explorer.learners.trees.structure.tree import Tree

_SIGNS = {AT_MOST: ("<=", ">"), BELOW: ("<", ">="), ABOVE: (">", "<="), ONE_LABEL: ("=", "!=")}
_SIGNS[COMBINATION] = _SIGNS[AT_MOST]
_OTHER_SIGN = {"<=": "<", "<": "<=", ">": ">=", ">=": ">"}
_DIGITS_WORTH_SAVING = 5


def number_words(value: float, decimals: int = 6) -> str:
    """Rounded as Weka prints it. A tiny or huge number gets six significant digits instead."""
    if value == 0 or 10.0 ** (2 - decimals) <= abs(value) < 1e21:
        return short(value, decimals)
    return f"{value:.6g}"


def value_words(attribute: Attribute, value: float) -> str:
    return number_words(value) if attribute.kind == "numeric" else attribute.text(value)


def cut_words(kind: int, branch: int, attribute: Attribute, cut: float) -> str:
    """A condition that holds for exactly the values that take this branch, such as "<= 75" or "!= red"."""
    sign = _SIGNS[kind][branch]
    if attribute.kind == "date" and math.isfinite(cut):  # dates are shown in whole milliseconds
        cut = math.ceil(cut) if kind == BELOW else math.floor(cut)
    if attribute.kind != "numeric":
        return f"{sign} {attribute.text(cut)}"
    # "<= 26.299999999999997" says the same as "< 26.3".
    text, beside = plain(cut), plain(math.nextafter(cut, -math.inf if kind == BELOW else math.inf))
    if len(text) - len(beside) >= _DIGITS_WORTH_SAVING:
        return f"{_OTHER_SIGN[sign]} {beside}"
    return f"{sign} {text}"


def exact_cut_words(kind: int, branch: int, cut: float) -> str:
    """With every digit, as Weka prints a stump."""
    return f"{_SIGNS[kind][branch]} {full(cut)}"


def rounded_cut(cut: float, decimals: int) -> str:
    """With so many decimals, as Weka prints REPTree and M5P, unless that would show a small number as 0."""
    text = short(cut, decimals)
    return number_words(cut) if text == "0" or abs(cut) >= 1e21 else text


def rounded_cut_words(kind: int, branch: int, cut: float, decimals: int) -> str:
    return f"{_SIGNS[kind][branch]} {rounded_cut(cut, decimals)}"


def attribute_words(test: Record, schema: Schema) -> str:
    """The attribute that a test reads, or the pair of a region."""
    name = schema.attributes[test["attribute"]].name
    return f"({name}, {schema.attributes[test['partner']].name})" if test["kind"] == REGION else name


def sum_words(terms: list[tuple[int, float]], schema: Schema) -> str:
    """Such as "length - 0.8 × width", from each term's attribute and coefficient."""
    parts = []
    for attribute, coefficient in terms:
        factor = "" if abs(coefficient) == 1 else f"{plain(abs(coefficient))} × "
        parts.append(f"{'-' if coefficient < 0 else '+'} {factor}{schema.attributes[attribute].name}")
    return " ".join(parts).removeprefix("+ ")


def tested_words(tree: Tree, node: int, schema: Schema) -> str:
    """What a node tests: an attribute, the pair of a region, or a weighted sum."""
    if tree.kind[node] == COMBINATION:
        return sum_words(tree.terms_of(node), schema)
    return attribute_words(tree.nodes[node], schema)


def branch_words(tree: Tree, test: Record, branch: int, schema: Schema, cut: float) -> str:
    """`cut` is the test's threshold as it is to be printed."""
    kind, attribute = test["kind"], schema.attributes[test["attribute"]]
    if kind == EACH_LABEL:
        return f"= {attribute.labels[branch]}"
    if branch == 2 and kind != SUBSET:
        return "is missing"
    if kind == AT_MOST and cut == math.inf:
        return ("is not missing", "is missing")[branch]
    if kind == REGION:
        return ("inside the region", "outside the region")[branch]
    if kind == SUBSET:
        sides = tree.sides[test["side_start"] : test["side_end"]]
        if test.dtype == NODE and test["branch_count"] > 2:  # a branch for each listed label, in order
            return (
                labels_words(attribute, [sides["label"][branch]])
                if branch < len(sides)
                else "is other or missing"
            )
        return labels_words(attribute, sides["label"][sides["branch"] == branch].tolist())
    return cut_words(kind, branch, attribute, cut if attribute.is_numeric else test["threshold"])


def labels_words(attribute: Attribute, codes: list[int]) -> str:
    labels = [attribute.labels[code] for code in codes]
    return f"= {labels[0]}" if len(labels) == 1 else f"in {{{', '.join(labels)}}}"


def conditions(tree: Tree, node: int, schema: Schema) -> list[str]:
    """The tests on the way to a node. Only an attribute's tightest upper and lower bounds are kept."""
    found: dict[object, tuple[float, str]] = {}
    for child in tree.ancestry(node)[1:]:
        test = tree.nodes[tree.parent[child]]
        branch = child - int(test["first_child"])
        key: object = child
        looseness = 0.0
        if test["kind"] in (AT_MOST, BELOW) and branch < 2:
            key, looseness = (test["attribute"], branch), test["threshold"] * (-1 if branch else 1)
        if looseness <= found.get(key, (math.inf,))[0]:
            words = branch_words(tree, test, branch, schema, tree.printed_threshold(tree.parent[child]))
            found[key] = looseness, f"{tested_words(tree, tree.parent[child], schema)} {words}"
    return [words for _, words in found.values()]
