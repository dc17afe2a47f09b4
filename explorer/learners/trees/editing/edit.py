"""One change to a tree, and how it is written in an option string."""

from __future__ import annotations

import math
import re
from typing import Literal, NamedTuple

from explorer.core.errors import OptionError
from explorer.core.text.number_format import plain
from explorer.core.text.option_strings import join_words, split_words
from explorer.learners.trees.structure.tree import Tree

Path = tuple[int, ...]
"""The branches from the root to a node, counted from 0. In text they count from 1, as in `root.2.1`."""
Action = Literal["split", "threshold", "leaf", "grow"]


class Edit(NamedTuple):
    path: Path
    action: Action
    attribute: str = ""
    """The one to split on, or the one whose threshold is moved: in a combination, its first."""
    threshold: float = 0.0

    def __str__(self) -> str:
        place = ".".join(["root", *(str(branch + 1) for branch in self.path)])
        values = {"split": [self.attribute], "threshold": [self.attribute, plain(self.threshold)]}
        return join_words([place, self.action, *values.get(self.action, [])])

    @classmethod
    def parse(cls, text: str) -> Edit:
        place, *words = split_words(text) or [""]
        if re.fullmatch(r"root(\.[1-9][0-9]{0,8})*", place):
            path = tuple(int(branch) - 1 for branch in place.split(".")[1:])
            match words:
                case ["leaf"]:
                    return cls(path, "leaf")
                case ["grow"]:
                    return cls(path, "grow")
                case ["split", attribute]:
                    return cls(path, "split", attribute)
                case ["threshold", attribute, number] if (value := finite_number(number)) is not None:
                    return cls(path, "threshold", attribute, value)
        raise OptionError(
            "an edit (-E) is a node and a change, such as 'root.2 split age', 'root.2 threshold age 30', "
            f"'root.2.1 leaf' or 'root.2.1 grow', not {text[:60]!r}"
        )


def finite_number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def path_to(tree: Tree, node: int) -> Path:
    return tuple(step - int(tree.first_child[tree.parent[step]]) for step in tree.ancestry(node)[1:])


def node_at(tree: Tree, path: Path) -> int | None:
    """None if the tree has no such node."""
    node = 0
    for branch in path:
        if branch >= tree.branch_count[node]:
            return None
        node = tree.children(node)[branch]
    return node
