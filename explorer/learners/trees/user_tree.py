"""A tree whose splits are regions that the user drew.

M. Ware, E. Frank, G. Holmes, M. Hall and I. H. Witten (2001). Interactive machine learning: letting users
build classifiers. International Journal of Human-Computer Studies 55(3), 281–292.
"""

from __future__ import annotations

import functools
import math
import re
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import OptionError
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import plain
from explorer.core.text.option_strings import join_words, split_words
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner
from explorer.learners.trees.shown_rows import rows_of_file, rows_parameter, shown_row_ids
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.node_stats import with_node_stats
from explorer.learners.trees.structure.nodes import NO_BRANCH, NODE, REGION, bare_routes

Path = tuple[int, ...]
"""The branches from the root to a node: 0 for inside a region, 1 for outside."""

_BRANCHES = ("in", "out")


class Split(NamedTuple):
    """Rows inside the polygon take branch 0. On a nominal axis, a label's coordinate is its code."""

    path: Path
    x_name: str
    y_name: str
    corners: tuple[tuple[float, float], ...]

    def __str__(self) -> str:
        place = ".".join(["root", *(_BRANCHES[branch] for branch in self.path)])
        corners = [f"{plain(x)},{plain(y)}" for x, y in self.corners]
        return join_words([place, self.x_name, self.y_name, *corners])

    @classmethod
    def parse(cls, text: str) -> Split:
        words = split_words(text)
        try:
            corners = tuple((float(x), float(y)) for x, y in (word.split(",") for word in words[3:]))
        except ValueError:
            corners = ()
        is_polygon = len(corners) >= 3 and all(math.isfinite(x) and math.isfinite(y) for x, y in corners)
        if not (is_polygon and re.fullmatch(r"root(\.in|\.out)*", words[0])):
            raise OptionError(
                "a region (-R) is a node, two attributes and three or more corners, "
                f"such as 'root.out age mass 20,30 60,30 60,50', not {text[:60]!r}"
            )
        return cls(tuple(map(_BRANCHES.index, words[0].split(".")[1:])), words[1], words[2], corners)


@dataclass(frozen=True, eq=False)
class UserTreeModel(TreeModel, tag="UserTreeModel"):
    heading = "Hand-built tree"


@dataclass(frozen=True)
class UserTree(Learner):
    title = "Hand-built tree"
    summary = "Splits by regions drawn in the Visualize tab, and learns only what each leaf predicts."
    listed = False
    predicts_numbers = True
    weights_equal_repeats = True

    regions: tuple[str, ...] = parameter(
        (),
        "regions",
        "-R",
        "Regions",
        "Each is a node, two attributes and the corners of a polygon.",
        main=True,
    )
    rows: int = rows_parameter()

    @classmethod
    def for_drawing_on(cls, source: Dataset) -> Self:
        return cls(rows=rows_of_file(source))

    @functools.cached_property
    def splits(self) -> dict[Path, Split]:
        return {split.path: split for split in map(Split.parse, self.regions)}

    @property
    def seen_row_ids(self) -> Ints | None:
        return shown_row_ids(self.rows)

    def pruned(self, path: Path) -> Self:
        """A copy in which this node is a leaf."""
        return self.replace(
            regions=tuple(str(s) for s in self.splits.values() if s.path[: len(path)] != path)
        )

    def with_split(self, split: Split) -> Self:
        return self.replace(regions=(*self.pruned(split.path).regions, str(split)))

    def check_combination(self) -> None:
        if len(self.splits) < len(self.regions):
            raise OptionError("a node has two regions (-R): keep one")

    def refusal(self, data: Dataset) -> str | None:
        names = (name for split in self.splits.values() for name in (split.x_name, split.y_name))
        for name in names:
            if data.schema.find(name) not in data.schema.predictors:
                return (
                    f"The tree was drawn on {name}, which is not among this data's predictors: draw another"
                )
        return super().refusal(data)

    def learn(self, data: Dataset, progress: Progress) -> UserTreeModel:
        nodes = np.zeros(2 * len(self.splits) + 1, NODE)
        paths: list[Path] = [()]
        corners: list[tuple[float, float]] = []
        for node, path in zip(nodes, paths, strict=False):  # `paths` grows, in breadth-first order
            node["first_child"], node["missing_branch"] = len(paths), NO_BRANCH
            if split := self.splits.get(path):
                node["kind"], node["branch_count"] = REGION, 2
                node["attribute"], node["partner"] = map(data.schema.index, (split.x_name, split.y_name))
                node["side_start"], node["side_end"] = len(corners), len(corners) + len(split.corners)
                corners += split.corners
                paths += [(*path, 0), (*path, 1)]
        routes = bare_routes(nodes[: len(paths)])._replace(corners=np.array(corners, float).reshape(-1, 2))
        return UserTreeModel(data.schema, with_node_stats(routes, data, progress))
