"""An optimal tree, with the worse ones that the search found before it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import percent, short
from explorer.data.dataset import Dataset
from explorer.learners.base import Stage, Stages
from explorer.learners.sections import Chart, Note, Section, Series, Table
from explorer.learners.trees.optimal.search import Gap
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.tree import Tree


@dataclass(frozen=True, eq=False)
class OptimalTreeModel(TreeModel, tag="OptimalTreeModel"):
    earlier: tuple[Tree, ...]
    """The greedy tree, and each better one but the last."""
    price: float
    lower_bound: float | None
    """On the cost of any tree. None if this tree is proved to be the best."""
    incomplete: Ints
    """The attributes that had missing values."""

    heading: ClassVar[str] = "Optimal tree"

    @classmethod
    def of(cls, data: Dataset, trees: list[Tree], price: float, gap: Gap | None) -> OptimalTreeModel:
        incomplete = np.array([j for j in data.schema.predictors if data.store.has_missing(j)], np.int32)
        return cls(data.schema, trees[-1], tuple(trees[:-1]), price, gap and gap.lower_bound, incomplete)

    @property
    def trees(self) -> tuple[Tree, ...]:
        return (*self.earlier, self.tree)

    @property
    def is_proved(self) -> bool:
        return self.lower_bound is None

    @property
    def verdict(self) -> str:
        errors, cost = _errors(self.tree), _errors(self.tree) + self.price * self.tree.leaf_count
        greedy = short(_errors(self.trees[0]), 2)
        counts = f"{short(errors, 2)} training errors, against {greedy} for the greedy tree."
        counts += f" With the price of its leaves, it costs {short(cost, 2)}." if self.price else ""
        if self.lower_bound is None:
            return f"{counts} Proved: no tree of this depth {'costs less' if self.price else 'has fewer'}."
        bound, gap = short(self.lower_bound, 2), short(cost - self.lower_bound, 2)
        return f"{counts} Unproved: the best tree has at least {bound}, which leaves a gap of {gap}."

    def so_far(self) -> list[Section]:
        """What is shown while the search goes on."""
        return [
            Note(self.verdict, f"Tree {len(self.trees):,}: the best so far"),
            Note(self.outline(), verbatim=True),
        ]

    def branch_text(self, node: int) -> str:
        text, test = super().branch_text(node), self.tree.nodes[self.tree.parent[node]]
        takes_missing = node and node - test["first_child"] == test["missing_branch"]
        is_worth_saying = test["attribute"] in self.incomplete and test["threshold"] < np.inf
        return f"{text} or missing" if takes_missing and is_worth_saying else text

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.verdict}\n"

    def notes(self, data: Dataset) -> list[str]:
        unproved = "The search ended early, so the tree is the best that it found, and is unproved."
        return [*super().notes(data), *([] if self.is_proved else [unproved])]

    def for_prediction(self) -> OptimalTreeModel:
        return replace(self, earlier=self.earlier[:1])

    @property
    def stages(self) -> Stages | None:
        return Stages("tree", len(self.trees), len(self.earlier)) if self.earlier else None

    def stage(self, index: int, data: Dataset, progress: Progress) -> Stage:
        tree, name = self.trees[index], f"Improvement {index:,}" if index else "The greedy tree"
        bound = self.lower_bound if index == len(self.earlier) else self.price
        model = replace(self, tree=tree, earlier=self.earlier[:index], lower_bound=bound)
        return Stage(model, f"{name}: {short(_errors(tree), 2)} training errors.")

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        tree, here = self.tree, short(self.tree.error[node], 2)
        if not tree.branch_count[node]:
            return [
                Note(f"It has {here} training errors. The search found no test within the limits that pays.")
            ]
        below = [
            leaf for leaf in np.flatnonzero(tree.branch_count == 0).tolist() if node in tree.ancestry(leaf)
        ]
        alone, whole = short(tree.error[tree.children(node)].sum(), 2), short(tree.error[below].sum(), 2)
        text = f"A leaf here would make {here} errors. This test alone makes {alone}, "
        text += f"and {whole} with those below it."
        return [
            Note(f"{text} It was chosen for that last figure, and not for its own gain.", "Why this test")
        ]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        greedy = replace(self, tree=self.trees[0])
        rows = tuple(
            (
                name,
                each.test_text(0),
                each.tree.leaf_count,
                _errors(each.tree),
                percent(_errors(each.tree) / each.tree.weight[0]),
            )
            for name, each in (("Greedy", greedy), ("Optimal" if self.is_proved else "Best found", self))
        )
        columns = ("Tree", "Root", "Leaves", "Training errors", "Error rate")
        errors = Series(
            "Errors",
            np.arange(float(len(self.trees))),
            np.array([*map(_errors, self.trees)]),
            "line and points",
        )
        caption = (
            "Fewer training errors need not mean fewer on new rows: compare the test's score with CART's."
        )
        return [
            Table("Greedy against optimal", columns, rows, self.verdict, marked=(1,), decimals=1),
            Chart(
                "Each better tree",
                "Improvement",
                "Training errors",
                (errors,),
                caption,
                of_stages=bool(self.earlier),
            ),
            Note(greedy.outline(), "The greedy tree, whose every test has the best Gini gain", verbatim=True),
            Note(self.outline(), "The tree that the search found", verbatim=True),
        ]

    def validate(self) -> None:
        super().validate()
        require(self.incomplete.ndim == 1, "the attributes with missing values are not a list")
        for tree in self.earlier:
            tree.validate_against(self.schema)


def _errors(tree: Tree) -> float:
    return float(tree.error[tree.branch_count == 0].sum())
