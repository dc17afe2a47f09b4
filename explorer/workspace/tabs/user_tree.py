"""A tree that the user is building by hand, on the rows that are not held out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.user_tree import Path, Split, UserTree
from explorer.presentation.plots.scale import Scale, ViewRange
from explorer.workspace.document import OpenData

_MAX_CORNERS = 60


class Drawing(NamedTuple):
    learner: UserTree
    data: Dataset
    model: TreeModel
    path: Path
    """The node whose rows are shown."""
    positions: Ints

    @classmethod
    def begun(cls, opened: OpenData, earlier: Drawing | None, progress: Progress) -> Drawing:
        """Start drawing. An earlier tree is kept if it was drawn on this file and its attributes remain.

        The recipe is fitted on the shown rows only, or its bins would reveal the other rows' classes.
        """
        editing, preparing, fitting = progress.split(3)
        learner, edited = UserTree.for_drawing_on(opened.source), opened.recipe.edit(opened.source, editing)
        seen = learner.seen_row_ids
        shown = edited.data.take([] if seen is None else Selection(seen).among(edited.data.row_ids))
        if reason := learner.refusal(shown):
            raise UnsuitableData(reason)
        data = edited.remaining.fit(shown, preparing).data
        if earlier and earlier.learner.rows == learner.rows and earlier.applies_to(data):
            learner = earlier.learner
        return cls.of(learner, data, (), fitting)

    @classmethod
    def of(cls, learner: UserTree, data: Dataset, path: Path, progress: Progress) -> Drawing:
        model = learner.fit(data, progress)
        assert isinstance(model, TreeModel)
        return cls(learner, data, model, path, model.reach(node_at(model, path), data, progress).positions)

    def applies_to(self, data: Dataset) -> bool:
        names = {name for split in self.learner.splits.values() for name in (split.x_name, split.y_name)}
        tested = {attribute for attribute in self.data.attributes if attribute.name in names}
        return data.name == self.data.name and tested <= {data.attributes[a] for a in data.schema.predictors}

    def nodes(self) -> Iterator[tuple[Path, int]]:
        """Each node's path and number, depth first."""
        waiting: list[tuple[Path, int]] = [((), 0)]
        while waiting:
            yield (top := waiting.pop())
            waiting += reversed(
                [((*top[0], b), child) for b, child in enumerate(self.model.tree.children(top[1]))]
            )

    @property
    def accuracy(self) -> float | None:
        """On the rows that are shown; None for a numeric class."""
        tree = self.model.tree
        return 1 - tree.error[tree.branch_count == 0].sum() / tree.weight[0] if tree.class_count else None


def node_at(model: TreeModel, path: Path) -> int:
    node = 0
    for branch in path:
        node = model.tree.children(node)[branch]
    return node


def split_from(path: Path, outline: Floats, scales: tuple[Scale, Scale], window: ViewRange) -> Split:
    """Make a split from an outline in plot coordinates, with a limited number of corners and digits."""
    kept = outline[:: math.ceil(len(outline) / _MAX_CORNERS)]
    x, y = (
        scale.rounded(scale.numbers(places), span / 1000)
        for scale, places, span in zip(scales, kept.T, (window.width, window.height), strict=True)
    )
    return Split(path, scales[0].attribute.name, scales[1].attribute.name, tuple(zip(x, y, strict=True)))
