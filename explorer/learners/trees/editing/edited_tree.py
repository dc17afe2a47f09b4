"""A learned tree with the user's changes.

The base learner grows a tree on the rows that the user may see, and the edits are then made one by one.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model
from explorer.learners.fit_cache import CacheSlot
from explorer.learners.registry import LEARNERS
from explorer.learners.sections import Section
from explorer.learners.trees.builder.grafting import grafted
from explorer.learners.trees.editing.edit import Edit, node_at
from explorer.learners.trees.editing.gains import gains_at, split_on
from explorer.learners.trees.j48 import J48
from explorer.learners.trees.m5.model import EquationTree
from explorer.learners.trees.shown_rows import rows_of_file, rows_parameter, shown_row_ids
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import AT_MOST, BELOW, COMBINATION, Routes
from explorer.learners.trees.structure.routing import rows_by_node
from explorer.learners.trees.structure.tree import Tree
from explorer.learners.trees.text.thresholds import with_printed_thresholds

WITH_THRESHOLD = (AT_MOST, BELOW, COMBINATION)
"""The kinds of test whose threshold can be moved."""
_BYTES_OF_OBJECTS = 4000


@dataclass(frozen=True)
class EditedTree(Learner):
    title = "Edited tree"
    summary = "A learned tree with the changes that were made under Edit this tree, in the Tree view."
    listed = False
    predicts_numbers = True

    edits: tuple[str, ...] = parameter(
        (), "edits", "-E", "Edits", "Each is a node and a change. They are made in order.", main=True
    )
    base: Learner = parameter(
        J48(),
        "classifier",
        "-W",
        "Tree learner",
        "The learner that grows the tree to start from.",
        family=lambda: LEARNERS,
    )
    rows: int = rows_parameter()

    @classmethod
    def starting_from(cls, base: Learner, source: Dataset) -> Self:
        return cls(base=base, rows=rows_of_file(source))

    @functools.cached_property
    def changes(self) -> tuple[Edit, ...]:
        return tuple(map(Edit.parse, self.edits))

    @property
    def seen_row_ids(self) -> Ints | None:
        return shown_row_ids(self.rows)

    @property
    def learns_only_from_seen_rows(self) -> bool:
        return self.rows > 0

    def check_combination(self) -> None:
        _ = self.changes  # reading them finds any mistake

    def training_rows(self, data: Dataset) -> Dataset:
        """Rows without a class are kept, since the base learner may use them."""
        return self.rows_to_learn_from(data)

    def refusal(self, data: Dataset) -> str | None:
        for name in (edit.attribute for edit in self.changes if edit.action in ("split", "threshold")):
            if data.schema.find(name) not in data.schema.predictors:
                return f"An edit names {name}, which is not among this data's predictors: remove that edit"
        return self.base.refusal(self.rows_to_learn_from(data))

    def learn(self, data: Dataset, progress: Progress) -> EditedTreeModel:
        """The tree after each edit is cached, so that one more edit does not repeat all the others."""
        weights = hashlib.sha256(data.weights.data).digest()

        def slot(count: int) -> CacheSlot:
            return CacheSlot(
                data, (EditedTree, data.schema, weights, data.fold_keys, self.base, self.edits[:count])
            )

        total, model = len(self.edits), None
        done = next((n for n in range(total, -1, -1) if (model := slot(n).get())), -1)
        for count, part in zip(range(done + 1, total + 1), progress.split(total - done), strict=True):
            if model is None:
                model = self._unedited(data, part)
            else:
                model = model.edited(self.changes[count - 1], data.with_known_class(), part)
            tables = model.tree.nodes, model.tree.cells, model.tree.surrogates
            slot(count).put(model, _BYTES_OF_OBJECTS + sum(table.nbytes for table in tables))
        assert model
        return model

    def _unedited(self, data: Dataset, progress: Progress) -> EditedTreeModel:
        learned = _learned_tree(self.base, data, progress)
        model = EditedTreeModel(
            data.schema, learned.tree, self.base, learned.smoothing, costs=learned.decision_costs
        )
        return model.with_tests(grafted(learned.tree, {}), data, progress)


def is_editable(model: Model) -> bool:
    """Whether the model is one tree, with a class or a number in each leaf."""
    return isinstance(model, TreeModel) and not isinstance(model, EquationTree)


def _learned_tree(base: Learner, data: Dataset, progress: Progress) -> TreeModel:
    model = base.fit(data, progress)
    if not is_editable(model):
        raise UnsuitableData(
            f"{base.scheme_name()} does not give a single tree that can be edited: choose one such as J48"
        )
    assert isinstance(model, TreeModel)
    return model


@dataclass(frozen=True, eq=False)
class EditedTreeModel(TreeModel, tag="EditedTreeModel"):
    base: Learner
    initial_count: float
    """The smoothing of the base learner's tree."""
    idle_edits: tuple[str, ...] = ()
    """The edits that could not be made, or changed nothing."""

    heading: ClassVar[str] = "Edited tree"

    @property
    def smoothing(self) -> float:
        return self.initial_count

    def edited(self, edit: Edit, data: Dataset, progress: Progress) -> EditedTreeModel:
        """The tree after one more edit. `data` is its training data."""
        node = node_at(self.tree, edit.path)
        routes = None if node is None else self._tests_after(edit, node, data, progress)
        if routes is None:
            return dataclasses.replace(self, idle_edits=(*self.idle_edits, str(edit)))
        return self.with_tests(routes, data, progress)

    def with_tests(self, routes: Routes, data: Dataset, progress: Progress) -> EditedTreeModel:
        tree = with_printed_thresholds(with_node_stats(routes, data, progress), ranks_of(data, progress))
        return dataclasses.replace(self, tree=tree)

    def _tests_after(self, edit: Edit, node: int, data: Dataset, progress: Progress) -> Routes | None:
        """None if the edit changes nothing."""
        tree = self.tree
        if edit.action == "leaf":
            return tree.cut(np.array([node], np.int32)).tree.routes if tree.branch_count[node] else None
        if edit.action == "threshold":
            if tree.kind[node] not in WITH_THRESHOLD or tree.attribute[node] != data.schema.index(
                edit.attribute
            ):
                return None
            nodes = tree.copy_of_nodes()
            nodes["threshold"][node] = edit.threshold
            return tree.routes._replace(nodes=nodes)
        if edit.action == "grow":
            subtrees = self._grown_from_leaves(node, data, progress)
        elif (node_rows := self.rows_at(node, data, progress)).weights.any():
            subtrees = {node: split_on(data.schema.index(edit.attribute), node_rows, self.base, progress)}
        else:
            return None
        subtrees = {place: subtree for place, subtree in subtrees.items() if len(subtree) > 1}
        return grafted(tree, subtrees) if subtrees else None

    def _grown_from_leaves(self, top: int, data: Dataset, progress: Progress) -> dict[int, Tree]:
        """For each leaf at or under `top`, the tree that the base learner grows on that leaf's rows."""
        tree, subtrees = self.tree, {}
        for node, positions, fractions in rows_by_node(tree.routes, data, np.ones(len(tree), bool)):
            progress.check()
            if not tree.branch_count[node] and top in tree.ancestry(node):
                rows = data.take(positions).with_weights(data.weights[positions] * fractions)
                with contextlib.suppress(UnsuitableData):  # a leaf may have too few rows for the learner
                    subtrees[node] = _learned_tree(self.base, rows, Progress(progress)).tree
        return subtrees

    def notes(self, data: Dataset) -> list[str]:
        if not self.idle_edits:
            return super().notes(data)
        idle = f"{counted(len(self.idle_edits), 'edit')} changed nothing: {', '.join(self.idle_edits)}."
        return [*super().notes(data), " ".join(idle.split())]

    def why(self, node: int, data: Dataset, progress: Progress) -> list[Section]:
        gains = gains_at(self.rows_at(node, data.with_known_class(), progress), self.base, progress)
        return [gains.table] if gains.tests else []

    def for_prediction(self) -> Model:
        return dataclasses.replace(self, tree=self.tree.compacted())

    def validate(self) -> None:
        super().validate()
        require(0 <= self.initial_count < np.inf, "a tree has an impossible smoothing")
