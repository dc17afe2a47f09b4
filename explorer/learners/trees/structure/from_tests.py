"""Trees whose tests are given, not learned."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.node_stats import weighed
from explorer.learners.trees.structure.nodes import (
    AT_MOST,
    EACH_LABEL,
    NO_BRANCH,
    NODE,
    REGION,
    SIDE,
    SUBSET,
    bare_routes,
)
from explorer.learners.trees.structure.tree import Tree


class Threshold(NamedTuple):
    """Values up to and including `value` take branch 0."""

    attribute: int
    value: float


class EachLabel(NamedTuple):
    attribute: int


class Subset(NamedTuple):
    """These labels take branch 0."""

    attribute: int
    labels: tuple[int, ...]


class Region(NamedTuple):
    """Rows inside the polygon take branch 0. On a nominal axis, a label's coordinate is its code."""

    x_attribute: int
    y_attribute: int
    corners: tuple[tuple[float, float], ...]


Test = Threshold | EachLabel | Subset | Region


def tree_from_tests(tests: Mapping[tuple[int, ...], Test], data: Dataset, progress: Progress) -> Tree:
    """A test's key is the branches that lead to its node; `()` is the root. Other nodes are leaves."""
    paths: list[tuple[int, ...]] = [()]
    sides: list[tuple[int, int]] = []
    corners: list[tuple[float, float]] = []
    records = []
    for path in paths:
        node = np.zeros(1, NODE)
        node["first_child"], node["missing_branch"] = len(paths), NO_BRANCH
        records.append(node)
        if (test := tests.get(path)) is None:
            continue
        node["attribute"], node["branch_count"] = test[0], 2
        label_count = len(data.attributes[test[0]].labels)
        if isinstance(test, Threshold):
            node["kind"], node["threshold"] = AT_MOST, test.value
        elif isinstance(test, EachLabel):
            node["kind"], node["branch_count"] = EACH_LABEL, label_count
        elif isinstance(test, Subset):
            node["kind"], node["side_start"], node["side_end"] = SUBSET, len(sides), len(sides) + label_count
            sides += [(label, int(label not in test.labels)) for label in range(label_count)]
        else:
            node["kind"], node["partner"], node["side_start"] = REGION, test.y_attribute, len(corners)
            corners += test.corners
            node["side_end"] = len(corners)
        paths += [(*path, branch) for branch in range(node["branch_count"][0])]
    routes = bare_routes(np.concatenate(records, dtype=NODE))._replace(
        sides=np.array(sides, SIDE), corners=np.array(corners, np.float64).reshape(-1, 2)
    )
    return weighed(routes, data, progress)
