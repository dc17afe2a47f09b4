"""What the user can change at one node of a tree that is being edited."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import threshold
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.learners.trees.editing.edit import Path, path_to
from explorer.learners.trees.editing.edited_tree import WITH_THRESHOLD, EditedTreeModel
from explorer.learners.trees.editing.gains import Gains, gains_at
from explorer.learners.trees.structure.nodes import BELOW, COMBINATION


class Cuts(NamedTuple):
    """The places for a node's threshold. Cut i lies between values i and i + 1."""

    attribute: Attribute
    """In a combination, its first."""
    values: Floats
    """The distinct values of the node's rows, in order."""
    threshold: float
    sign: str
    """Either ≤ or <, for the rows that take the first branch."""

    @property
    def current(self) -> int:
        return int(self.values.searchsorted(self.threshold, "right" if self.sign == "≤" else "left")) - 1

    def threshold_of(self, cut: int) -> float:
        """A short number near the middle of the gap."""
        below, above = self.values[cut : cut + 2].tolist()
        return float(threshold(below / 2 + above / 2, below, above, decimals=0))


class NodeOptions(NamedTuple):
    path: Path
    tested: str
    """What the node tests now; empty for a leaf."""
    gains: Gains
    cuts: Cuts | None


def node_options(model: EditedTreeModel, node: int, rows: Dataset, progress: Progress) -> NodeOptions:
    """`rows` are those that reach the node."""
    tree, cuts = model.tree, None
    if tree.kind[node] in WITH_THRESHOLD:
        terms = tree.terms_of(node) if tree.kind[node] == COMBINATION else [(tree.attribute[node], 1.0)]
        column = np.sum([coefficient * rows.column(attribute) for attribute, coefficient in terms], axis=0)
        cuts = Cuts(
            rows.attributes[tree.attribute[node]],
            np.unique(column[np.isfinite(column)]),
            tree.printed_threshold(node),
            "<" if tree.kind[node] == BELOW else "≤",
        )
    return NodeOptions(path_to(tree, node), model.test_text(node), gains_at(rows, model.base, progress), cuts)
