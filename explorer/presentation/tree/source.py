"""Finding the tree to draw in a model, and following rows and nodes through it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.base import Transform
from explorer.learners.base import Model
from explorer.learners.meta.base import CombinedModel
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import NO_NODE
from explorer.learners.trees.structure.tree import Tree
from explorer.presentation.shown_model import ShownModel, stage_number, stage_of


class Choice(NamedTuple):
    """Which tree of a model to draw."""

    shown: ShownModel
    stage: int | None = None
    inner_member: int = 0
    """For an ensemble whose members are themselves ensembles, or for a model such as a vote."""
    with_removed: bool = False


@dataclass(frozen=True, eq=False)
class Source:
    """The tree to draw. Node numbers are those of `drawn`, which is `model` unless pruned nodes are shown."""

    choice: Choice
    model: TreeModel
    drawn: TreeModel
    survivors: Ints
    """Each node's number in `model`, or NO_NODE if pruning removed it."""
    data: Dataset | None
    """The rows and weights that `model` was trained on."""
    transforms: tuple[Transform, ...] = ()
    """They take the shown model's rows into the schema of `model`."""
    caption: str = ""
    inner_members: int = 0
    member_names: tuple[str, ...] = ()
    """The names of those members, if they have names."""

    @property
    def tree(self) -> Tree:
        return self.drawn.tree

    @cached_property
    def is_removed(self) -> Bools:
        return self.survivors == NO_NODE

    @cached_property
    def descendants(self) -> Ints:
        counts = np.zeros(len(self.tree), np.int32)
        for level in self.tree.levels[:0:-1]:
            np.add.at(counts, self.tree.parent[level], counts[level] + 1)
        return counts

    @cached_property
    def outcome(self) -> Floats:
        """The class or number that each node predicts; NaN for none."""
        return np.where(self.is_removed, self.drawn.outcomes, self.model.outcomes[self.survivors])

    @cached_property
    def weight(self) -> Floats:
        return np.where(self.is_removed, self.tree.weight, self.model.tree.weight[self.survivors])

    def resolve(self, node: int) -> tuple[TreeModel, int]:
        """The model that describes a node, and the node's number there."""
        return (self.drawn, node) if self.is_removed[node] else (self.model, int(self.survivors[node]))

    def prepared(self, rows: Dataset, progress: Progress) -> Dataset:
        for transform in self.transforms:
            rows = transform.apply(rows, Progress(progress))
        return rows

    def counterpart(self, other: Source, node: int) -> int | None:
        """The node here that is reached by the same tests as this node of another tree."""
        if other.drawn is self.drawn:
            return node
        if other.model is self.model:
            matches = np.flatnonzero(self.survivors == other.survivors[node])
            return None if other.is_removed[node] else int(matches[0])
        if other.drawn.schema != self.drawn.schema:
            return None
        here = 0
        for step in other.tree.ancestry(node)[1:]:
            parent = other.tree.parent[step]
            if self.drawn.test_text(here) != other.drawn.test_text(parent):
                return None
            branches, branch = self.tree.children(here), step - other.tree.first_child[parent]
            if branch >= len(branches):
                return None
            here = branches[branch]
        return here


def has_tree(model: Model) -> bool:
    """Whether the model is a tree or an ensemble of trees, inside any wrappers."""
    model = model.innermost
    if isinstance(model, CombinedModel):
        return any(map(has_tree, model.members))
    return has_tree(model.members[0]) if model.members else isinstance(model, TreeModel)


def find_tree(choice: Choice, earlier: Source | None, progress: Progress) -> Source | None:
    """None if the chosen member is no tree."""
    if earlier and earlier.choice == choice:
        return earlier
    model, data = choice.shown.model, choice.shown.data
    transforms: list[Transform] = []
    captions: list[str] = []
    inner_members, index = 0, choice.stage
    names: tuple[str, ...] = ()
    while (inside := model.unwrap()) or model.members:
        if isinstance(model, CombinedModel):
            if not (trees := [member for member in model.named_members if has_tree(member.model)]):
                return None
            # One control chooses among the members. Any deeper list shows its first tree.
            member = trees[0 if inner_members else min(choice.inner_member, len(trees) - 1)]
            if not inner_members:
                inner_members, names = len(trees), tuple(each.name for each in trees)
            captions.append(f"{member.name}.")
            inside, index = (member.transform, member.model), 0
        if inside:
            transform, model = inside
            transforms.append(transform)
            data = None if data is None else transform.apply_to_training(data, Progress(progress))
            continue
        if captions:
            inner_members = inner_members or len(model.members)
        model, data, caption = _member(model, index, data, Progress(progress))
        captions.append(caption)
        index = 0 if names else choice.inner_member
    if not captions and model.stages and data is not None:
        stage = stage_of(model, choice.stage, data, Progress(progress))
        model, captions = (model if choice.stage is None else stage.model), [stage.caption]
    if not isinstance(model, TreeModel):
        return None
    grown = model.before_pruning(data, progress) if choice.with_removed and data is not None else None
    drawn, survivors = grown or (model, np.arange(len(model.tree), dtype=np.int32))
    caption = " ".join(captions).strip()
    return Source(choice, model, drawn, survivors, data, tuple(transforms), caption, inner_members, names)


def _member(
    ensemble: Model, index: int | None, data: Dataset | None, progress: Progress
) -> tuple[Model, Dataset | None, str]:
    """A member, the rows that it was trained on, and a caption."""
    number = stage_number(ensemble.stages, index) if ensemble.stages else 0
    if data is None or not ensemble.stages:
        return ensemble.members[number], None, ""
    stage = ensemble.stage(number, data, progress)
    if stage.row_weights is not None:
        data = data.with_weights(stage.row_weights).take(stage.row_weights > 0)
    return ensemble.members[number], data, stage.caption
