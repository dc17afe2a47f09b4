"""How often each test of a tree recurs in the trees of resamples.

A test recurs if the other tree tests the same attributes on the way to that place, and then the same
attribute there. Thresholds may differ.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import percent
from explorer.evaluation.stability import Regrown
from explorer.learners.sections import Cell, Note, Section, Table
from explorer.learners.trees.structure.conditions import value_words
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import (
    AT_MOST,
    BELOW,
    COMBINATION,
    EACH_LABEL,
    NO_BRANCH,
    ONE_LABEL,
    SUBSET,
)

_NO_TEST = "(a leaf)"
_ROOTS_NAMED = 4


class Place(NamedTuple):
    """A node of a tree."""

    model: TreeModel
    node: int

    @property
    def tested(self) -> str:
        """Its attribute, or a combination's attributes without their coefficients; empty for a leaf."""
        model, node = self
        if model.tree.kind[node] != COMBINATION:
            return model.test_text(node)
        return " and ".join(model.schema.attributes[a].name for a, _ in sorted(model.tree.terms_of(node)))


@dataclass(frozen=True, eq=False)
class Recurrence:
    regrown: Regrown
    model: TreeModel
    shares: Floats
    """For each node, the share of the resamples in which its test recurs; NaN for a leaf."""
    places: dict[int, list[Place]]
    """For each node, the nodes of the other trees that are reached by the same tests."""

    @classmethod
    def of(cls, model: TreeModel, regrown: Regrown, progress: Progress) -> Recurrence:
        trees = [each.innermost for each in regrown.models]
        places = defaultdict(list, {0: [Place(tree, 0) for tree in trees if isinstance(tree, TreeModel)]})
        shares = np.where(model.tree.branch_count > 0, 0.0, np.nan)
        for node in np.flatnonzero(model.tree.branch_count).tolist():  # parents come before their children
            progress.check()
            own = Place(model, node)
            agreeing = [other for other in places.get(node, ()) if other.tested == own.tested]
            shares[node] = len(agreeing) / len(trees)
            for other in agreeing:
                children, other_children = model.tree.children(node), other.model.tree.children(other.node)
                for branch, other_branch in _matching_branches(own, other).items():
                    places[children[branch]].append(Place(other.model, other_children[other_branch]))
        return cls(regrown, model, shares, dict(places))

    @property
    def roots(self) -> str:
        """Such as "At the root: petalwidth 56 %, petallength 44 %"."""
        total, ranked = (
            len(self.regrown.models),
            Counter(place.tested for place in self.places[0]).most_common(),
        )
        parts = [f"{name or _NO_TEST} {percent(count / total, 0)}" for name, count in ranked[:_ROOTS_NAMED]]
        if others := ranked[_ROOTS_NAMED:]:
            parts.append(f"others {percent(sum(count for _, count in others) / total, 0)}")
        return f"At the root: {', '.join(parts)}"

    def sections(self, node: int) -> list[Section]:
        """What the trees of the resamples test in this node's place."""
        total, places = len(self.regrown.models), self.places.get(node, [])
        if not places:
            return [Note(f"None of the {total} trees of resamples makes the tests that lead here.")]
        by_test = defaultdict(list)
        for place in places:
            by_test[place.tested].append(place)
        ranked = sorted(by_test, key=lambda name: -len(by_test[name]))
        rows: list[tuple[Cell, ...]] = [
            (name or _NO_TEST, len(by_test[name]), _thresholds(by_test[name])) for name in ranked
        ]
        own = Place(self.model, node).tested
        table = Table(
            f"What {total} trees of resamples test here",
            ("Attribute", "Trees", "Thresholds"),
            tuple(rows),
            f"The other {total - len(places)} differ further up." if len(places) < total else "",
            marked=(ranked.index(own),) if own in ranked else (),
            bars=1,
        )
        return [table]


def _matching_branches(own: Place, other: Place) -> dict[int, int]:
    """For each branch of a test, the branch of the other test that takes most of the same labels."""
    mine, theirs = _branch_of_each_label(own), _branch_of_each_label(other)
    if not (mine and len(mine) == len(theirs)):
        count = min(place.model.tree.branch_count[place.node] for place in (own, other))
        return {branch: branch for branch in range(count)}
    pairs = Counter(pair for pair in zip(mine, theirs, strict=True) if NO_BRANCH not in pair)
    return dict(pair for pair, _ in reversed(pairs.most_common()))


def _branch_of_each_label(place: Place) -> list[int]:
    """Empty unless the test is on one nominal attribute."""
    tree = place.model.tree
    test = tree.nodes[place.node]
    if test["kind"] not in (EACH_LABEL, ONE_LABEL, SUBSET):
        return []
    labels = np.arange(len(place.model.schema.attributes[test["attribute"]].labels))
    if test["kind"] != SUBSET:
        return (labels if test["kind"] == EACH_LABEL else (labels != test["threshold"]).astype(int)).tolist()
    sides, branches = tree.sides[test["side_start"] : test["side_end"]], np.full(len(labels), NO_BRANCH)
    branches[sides["label"]] = sides["branch"]
    return branches.tolist()


def _thresholds(places: list[Place]) -> str:
    """The range of the thresholds of some tests on one attribute; empty if they have none."""
    model, node = places[0]
    if model.tree.kind[node] not in (AT_MOST, BELOW):
        return ""
    attribute = model.schema.attributes[model.tree.attribute[node]]
    cuts = [place.model.tree.printed_threshold(place.node) for place in places]
    return " to ".join(dict.fromkeys(value_words(attribute, cut) for cut in (min(cuts), max(cuts))))
