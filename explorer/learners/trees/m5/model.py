"""A tree with a linear equation at each node."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.records import Records
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import short
from explorer.data.dataset import Dataset
from explorer.learners.functions.equation import Equation, Unit
from explorer.learners.sections import Explanation, Note
from explorer.learners.trees.m5.pruning import FIT
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import AT_MOST
from explorer.learners.trees.structure.tree import Tree

_DECIMALS = 3
SMOOTHING_ROWS = 15
"""In smoothing, a parent's equation counts as much as so many rows."""
MAX_INPUT = 1e100
"""Larger inputs are refused in training and limited in new data, so that products and sums stay finite."""


@dataclass(frozen=True, eq=False)
class EquationTree(TreeModel):
    """All its attributes are numeric, and no value is missing."""

    inputs: Ints
    """The attributes that equations use."""
    centres: Floats
    spreads: Floats
    """Each input's mean and standard deviation, which decide how many digits are printed."""
    own_equations: Floats
    """For each node, a slope for each input and then the intercept, as they were fitted to its rows."""
    fits: Annotated[Records, FIT]
    is_smoothed: bool

    @lazy
    def equations(self) -> Floats:
        """The equations that predict. Smoothing makes each a weighted sum of those on the path to it."""
        if not self.is_smoothed:
            return self.own_equations
        tree, own, rows = self.tree, self.own_equations, self.fits["rows"]
        from_above, own_share = np.zeros_like(own), np.ones(len(tree))
        for level in tree.levels[1:]:
            parents = tree.parent[level]
            own_share[level] = own_share[parents] * rows[level] / (rows[level] + SMOOTHING_ROWS)
            parent_share = own_share[parents] - own_share[level]
            from_above[level] = from_above[parents] + parent_share[:, None] * own[parents]
        return from_above + own_share[:, None] * own

    @lazy
    def leaf_numbers(self) -> dict[int, int]:
        """The leaves from left to right, each with its number from 1."""
        numbers, stack = dict[int, int](), [0]
        while stack:
            node = stack.pop()
            stack += reversed(self.tree.children(node))
            if not self.tree.branch_count[node]:
                numbers[node] = len(numbers) + 1
        return numbers

    @lazy
    def _numbered_tree(self) -> Tree:
        """A tree that predicts the number of the node that a row reaches."""
        nodes = self.tree.copy_of_nodes()
        nodes["prediction"] = np.arange(len(nodes))
        return dataclasses.replace(self.tree, nodes=nodes)

    def _leaves(self, data: Dataset, progress: Progress) -> Ints:
        return TreeModel(self.schema, self._numbered_tree).distribution(data, progress)[:, 0].astype(np.int32)

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        leaves = self._leaves(data, progress)
        sums = self.equations[leaves, -1]
        for slopes, attribute in zip(self.equations.T, self.inputs.tolist(), strict=False):
            progress.check()
            sums += slopes[leaves] * data.column(attribute).clip(-MAX_INPUT, MAX_INPUT)
        return sums[:, None]

    @property
    def used_attributes(self) -> set[int]:
        return self.tree.used_attributes | set(self.inputs.tolist())

    @lazy
    def outcomes(self) -> Floats:
        """A leaf whose equation is a constant predicts that. Other nodes show the mean of their rows."""
        is_constant = (self.tree.branch_count == 0) & ~self.equations[:, :-1].any(axis=1)
        return np.where(is_constant, self.equations[:, -1], self.tree.prediction)

    @lazy
    def _units(self) -> list[Unit]:
        attributes = [self.schema.attributes[index] for index in self.inputs]
        return list(map(Unit.of, attributes, self.centres.tolist(), self.spreads.tolist()))

    @lazy
    def deviation(self) -> float:
        """The standard deviation of the class."""
        return math.sqrt(self.tree.error[0] / self.tree.weight[0])

    @lazy
    def target(self) -> Unit:
        return Unit.of(self.schema.class_attribute, self.tree.prediction[0], self.deviation)

    def printed(self, terms: Floats) -> Equation:
        """A row of `equations` or `own_equations`, in the units and digits in which it is shown."""
        slopes, target = terms[:-1], self.target
        at_centre = (terms[-1] + slopes @ self.centres - target.origin) / target.size
        weights = slopes * self.spreads / target.size
        return Equation.of(
            self._units, self.centres, self.spreads, weights, float(at_centre), self.deviation / target.size
        )

    def sum_text(self, terms: Floats) -> str:
        """Such as "0.8 × CACH - 0.0055 × MYCT + 11.1", with the term that matters most first."""
        names, slopes, intercept = self.printed(terms)
        used = sorted(np.flatnonzero(terms[:-1]), key=lambda i: -abs(terms[i] * self.spreads[i]))
        parts = [f"{_signed(slopes[i].text)} × {names[i]}" for i in used]
        return _unsigned(" ".join([*parts, _signed(intercept.text)]))

    def equation_name(self, node: int) -> str:
        has_slopes = node in self.leaf_numbers and self.equations[node, :-1].any()
        return f"LM{self.leaf_numbers[node]}" if has_slopes else ""

    def outcome_text(self, node: int) -> str:
        return self.sum_text(self.equations[node]) if self.equation_name(node) else super().outcome_text(node)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        leaf = int(self._leaves(row, progress)[0])
        values = row.block(self.inputs)[:, 0].clip(-MAX_INPUT, MAX_INPUT).tolist()
        in_units = np.array(
            [(value - u.origin) / u.size for value, u in zip(values, self._units, strict=True)]
        )
        caption = f"The sum predicts {self.target.name}. A missing value counts as the mean or the mode."
        table = self.printed(self.equations[leaf]).term_table(
            f"The equation LM{self.leaf_numbers[leaf]}", in_units, caption
        )
        text = f"{self.rule(leaf)}. Training rows there: {self.fits['rows'][leaf]:,}."
        return Explanation((Note(text, "The leaf that this row reaches"), table))

    def notes(self, data: Dataset) -> list[str]:
        return super().notes(data) + self._rounding_notes(data, _DECIMALS)

    def __str__(self) -> str:
        smoothed = "\n(using smoothed linear models)" if self.is_smoothed else ""
        outline = f"\n{self.outline()}" if len(self.tree) > 1 else self.outline().removeprefix(" : ")
        equations = "\n\n".join(map(self._equation_lines, self.leaf_numbers))
        count = f"Number of Rules : {self.tree.leaf_count}"
        return f"{self.heading}:{smoothed}\n{outline}\n\n{equations}\n\n{count}\n"

    def _printed_branch(self, node: int) -> str:
        return self._rounded_branch(node, _DECIMALS).replace("> ", ">  ") + " : " * bool(
            self.tree.branch_count[node]
        )

    def _leaf_ending(self, node: int) -> str:
        fit = self.fits[node]
        error = f"/{short(100 * fit['error'] / self.deviation, 3)}%" if self.deviation else ""
        return f" : LM{self.leaf_numbers[node]} ({fit['rows']}{error})"

    def _equation_lines(self, leaf: int) -> str:
        names, slopes, intercept = self.printed(self.equations[leaf])
        lines = [
            f"{_signed(slopes[i].text)} * {names[i]} " for i in np.flatnonzero(self.equations[leaf, :-1])
        ]
        lines[:1] = map(_unsigned, lines[:1])
        heading = f"LM num: {self.leaf_numbers[leaf]}\n{self.target.name} = "
        return "\n\t".join([heading, *lines, _signed(intercept.text)])

    def validate(self) -> None:
        super().validate()
        require(self.schema.class_attribute.is_numeric, "a model tree has a nominal class")
        require((self.tree.kind <= AT_MOST).all(), "a model tree has a test that is no threshold")
        require(
            (self.tree.nodes["basis"] == np.arange(len(self.tree))).all(), "a model tree has an empty node"
        )
        require((self.tree.weight > 0).all() and self.tree.error[0] >= 0, "a model tree has an empty node")
        require_within(self.inputs, 0, len(self.schema.attributes), "a model tree's inputs")
        for array in (self.inputs, self.centres, self.spreads):
            require_shape(array, (self.inputs.size,), "the scales of a model tree's inputs")
        require((self.spreads > 0).all(), "an input of a model tree has no spread")
        require_shape(self.own_equations, (len(self.tree), len(self.inputs) + 1), "a model tree's equations")
        require_shape(self.fits, (len(self.tree),), "a model tree's errors")
        require((self.fits["rows"] > 0).all(), "a model tree has an empty node")


def _signed(number: str) -> str:
    return f"- {number[1:]}" if number.startswith("-") else f"+ {number}"


def _unsigned(text: str) -> str:
    """The start of a sum has no plus, and no space after a minus."""
    return text[0].strip("+") + text[2:]
