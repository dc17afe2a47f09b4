"""The text of each box in a tree diagram, and its width."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import amount
from explorer.learners.trees.structure.conditions import number_words
from explorer.presentation.tree.source import Source

_MAX_CLASSES_COUNTED = 3
_MAX_SEGMENTS = 12
_LONGEST_LIST = 20
_LONGEST_TEXT = 80
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}


class Card(NamedTuple):
    title: str
    """The tested attribute, or a leaf's prediction."""
    counts: str
    label: str
    """The answer that leads to it."""
    is_leaf: bool
    bar: tuple[tuple[int, float], ...]
    """Classes, each with its share of the rows."""


class LetterWidths(NamedTuple):
    """The widths of a font's letters, so that text can be measured away from the GUI thread."""

    widths: Mapping[str, float]
    widest: float

    def measure(self, text: str) -> float:
        return sum(self.widths.get(letter, self.widest) for letter in text)


class Cards:
    """Makes each card when it is first needed, because a large tree shows few of them."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._written: dict[tuple[int, ...], Card] = {}

    def of(self, nodes: list[int]) -> Card:
        if (key := tuple(nodes)) not in self._written:
            self._written[key] = self._write(nodes)
        return self._written[key]

    def _write(self, nodes: list[int]) -> Card:
        model, node = self.source.resolve(nodes[0])
        test, weight = model.test_text(node), float(self.source.weight[nodes].sum())
        weights = class_weights(self.source, nodes)
        largest = np.sort(np.argsort(-weights, kind="stable")[:_MAX_SEGMENTS]).tolist()
        bar = tuple(
            (label, weights[label] / weight) for label in largest if weights[label] > 0 and weight > 0
        )
        if weight == 0:
            counts = "no rows"
        elif 1 < len(weights) <= _MAX_CLASSES_COUNTED:
            counts = " · ".join(map(amount, weights.tolist()))
        elif len(weights) and not test and not np.isnan(outcome := self.source.outcome[nodes[0]]):
            counts = f"{amount(weights[int(outcome)])} of {amount(weight)}"
        else:
            counts = row_count(weight)
        title = test or self._outcome(nodes[0])
        return Card(_tidied(title), counts, _tidied(self._label(nodes)), not test, bar)

    def _outcome(self, node: int) -> str:
        model, own = self.source.resolve(node)
        value = self.source.outcome[node]
        if name := model.equation_name(own):
            return f"{name}: {model.outcome_text(own)}"
        if model.schema.class_attribute.kind == "numeric" and abs(value) >= 10:
            return number_words(value, 1)
        return model.outcome_text(own)

    def _label(self, nodes: list[int]) -> str:
        source, drawn = self.source, self.source.drawn
        if nodes[0] == 0:
            return ""
        sign, _, value = drawn.branch_text(nodes[0]).partition(" ")
        text = f"{_SIGNS.get(sign, sign)} {value}"
        if len(nodes) > 1:
            for shown, node in enumerate(nodes[1:], 1):
                longer = f"{text}, {drawn.branch_text(node).removeprefix('= ')}"
                if len(longer) > _LONGEST_LIST:
                    text += f", {len(nodes) - shown:,} more"
                    break
                text = longer
        parent = int(source.tree.parent[nodes[0]])
        model, own = source.resolve(parent)
        # A node that pruning made a leaf shows its outcome, so its removed children must name the test.
        return text if model.test_text(own) else f"{drawn.test_text(parent)} {text}"


def class_weights(source: Source, nodes: list[int]) -> Floats:
    total = np.zeros(source.tree.class_count)
    for model, node in map(source.resolve, nodes):
        total += model.tree.class_weights(node)
    return total


def row_count(weight: float) -> str:
    return f"{amount(weight)} {'row' if amount(weight) == '1' else 'rows'}"


def _tidied(text: str) -> str:
    return " ".join(text[:_LONGEST_TEXT].split())
