"""Reading a table of links as a graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.core.system.threads import blocks
from explorer.data.conform import recode
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.association.base import BLOCK
from explorer.learners.association.names import coded, column_named

NO_NODE = -1


class Graph(NamedTuple):
    """The arrays have an entry for each row. A row with one end missing names a node, but is no link."""

    nodes: list[str]
    sources: Ints
    targets: Ints
    weights: Floats


@dataclass(frozen=True)
class LinkColumns(Stored, tag="LinkColumns"):
    source: str
    target: str
    weight: str = ""

    def __str__(self) -> str:
        weighted = f", weighted by {self.weight}" if self.weight else ""
        return f"Links lead from {self.source} to {self.target}{weighted}."

    def graph(self, data: Dataset, progress: Progress) -> Graph:
        numbers: dict[str, int] = {}
        sources, targets = (_nodes(data, name, numbers, progress) for name in (self.source, self.target))
        weights = data.weights * _weights(data, self.weight) if self.weight else data.weights
        return Graph(list(numbers), sources, targets, weights)


def find_link_columns(
    schema: Schema, source_name: str, target_name: str, weight_name: str | None
) -> LinkColumns:
    """Columns that are not named are found by their names or places. `weight_name` None means no weights."""
    attributes = schema.attributes
    if len(attributes) < 2:
        raise UnsuitableData("PageRank needs a table of links, with a column of sources and one of targets")
    chosen = [column_named(schema, name, "") for name in (source_name, target_name, weight_name) if name]
    source = column_named(schema, source_name, "source|src|from|origin|citing", chosen)
    target = column_named(schema, target_name, "target|dst|to|dest|destination|cited", [*chosen, source])
    weight = column_named(schema, weight_name or "", "weight|count|strength", [source, target])
    if len(attributes) <= 3:
        free = iter([j for j in range(len(attributes)) if j not in (source, target, weight)])
        source, target, weight = (next(free, None) if j is None else j for j in (source, target, weight))
    if source is None or target is None or source == target:
        raise UnsuitableData(
            "PageRank needs a table of links: choose the column where each starts (-source) "
            "and another where it ends (-target)"
        )
    ends = attributes[source].name, attributes[target].name
    if weight is None or weight_name is None:
        return LinkColumns(*ends)
    if attributes[weight].kind == "numeric" or _numbers(attributes[weight]) is not None:
        return LinkColumns(*ends, attributes[weight].name)
    if weight_name:
        raise UnsuitableData(f"{attributes[weight].name} is not numeric, so it cannot weigh the links")
    return LinkColumns(*ends)


def _numbers(attribute: Attribute) -> Floats | None:
    """The labels as numbers, if they all are. A last column of a few numbers is read as a nominal class."""
    try:
        return np.array(attribute.labels, np.float64) if attribute.labels else None
    except ValueError:
        return None


def _weights(data: Dataset, name: str) -> Floats:
    index = data.schema.index(name)
    numbers = _numbers(data.attributes[index])
    return data.column(index) if numbers is None else recode(data.column(index), numbers)


def _nodes(data: Dataset, name: str, numbers: dict[str, int], progress: Progress) -> Ints:
    """Each row's node. A name that is not yet in `numbers` is added to it."""
    labels, codes = coded(data, data.schema.index(name), progress)
    places = np.nan_to_num(codes, nan=len(labels)).astype(np.intp)
    used = np.flatnonzero(np.bincount(places, minlength=len(labels))[: len(labels)])
    node_of_label = np.full(len(labels) + 1, NO_NODE, np.int32)
    for block in blocks(len(used), BLOCK):
        progress.check()
        node_of_label[used[block]] = [
            numbers.setdefault(labels[k], len(numbers)) for k in used[block].tolist()
        ]
    return node_of_label[places]
