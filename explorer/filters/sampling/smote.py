"""Oversampling: making new rows of a rare class.

Chawla, Bowyer, Hall and Kegelmeyer (2002), SMOTE: synthetic minority over-sampling technique.
"""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.errors import UnsuitableData
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, next_below, next_real, permutation
from explorer.core.text.number_format import counted, plain
from explorer.data import sparse
from explorer.data.dataset import Dataset
from explorer.filters.attribute_ranges import find_labels
from explorer.filters.base import RowFilter, require_nominal_class, require_size_within_limit
from explorer.filters.sampling.class_neighbours import nearest_in_class

_RAREST = "0"


@dataclass(frozen=True)
class SMOTE(RowFilter):
    title = "Oversample a rare class"
    summary = "Adds training rows of one class, each between a real row and one of its nearest neighbours."

    percent: float = parameter(
        100.0, "percentage", "-P", "New rows, %", "How many rows to add, as a percentage of that class.",
        low=0, slider=(0, 1000), main=True,
    )  # fmt: skip
    neighbours: int = parameter(
        5, "nearestNeighbors", "-K", "Neighbours", "A new row lies towards one of this many nearest rows.",
        low=1, high=1000, slider=(1, 20), main=True,
    )  # fmt: skip
    label: str = parameter(
        _RAREST, "classValue", "-C", "Class",
        "The class's number, from 1, or its label. 0 is the rarest class that has rows.", main=True,
    )  # fmt: skip
    seed: int = seed_parameter()

    def rows(self, data: Dataset, progress: Progress) -> Dataset:
        require_nominal_class(data.schema, self.scheme_name(), "use Resample")
        if not len(data):
            return data
        members = data.take(data.classes == self._class(data))
        total = len(data) + int(min(len(members) * self.percent / 100, 1e18))
        require_size_within_limit("SMOTE", total, len(data.attributes), "add fewer rows")
        random = generator(self.seed)
        parents = self._parents(random, len(members))
        # A fold may hold a single row of a rare class. It is then its own neighbour, and is copied.
        nearest = nearest_in_class(members, data, min(self.neighbours, len(members) - 1), progress)
        return _joined(data, members.take(parents), _new_values(random, members, parents, nearest))

    def describe(self) -> str:
        which = "the rarest class" if self.label == _RAREST else f"class {self.label}"
        return f"SMOTE: {plain(self.percent)} % more rows of {which}"

    def _class(self, data: Dataset) -> int:
        target = data.schema.class_attribute
        counts = np.bincount(data.with_known_class().classes, minlength=len(target.labels))
        if not counts.any():
            raise UnsuitableData(f"SMOTE needs rows that have a value for the class {target.name}")
        if self.label == _RAREST:
            return int(np.where(counts > 0, counts, len(data) + 1).argmin())
        # As in Weka, a number is a place, even if the labels are themselves numbers.
        is_place = self.label.isdecimal() and self.label in map(str, range(1, len(counts) + 1))
        codes = [int(self.label) - 1] if is_place else find_labels(target, [self.label])
        if len(codes) != 1:
            raise UnsuitableData(f"SMOTE takes one class, not {self.label!r}: add a step for each")
        if not counts[codes[0]]:
            label = target.labels[codes[0]]
            raise UnsuitableData(f"SMOTE found no row of the class {label} in {counted(len(data), 'row')}")
        return codes[0]

    def _parents(self, random: Generator, count: int) -> Longs:
        """The member that each new row starts from. At 250 %, all have two, and half have a third."""
        whole, rest = divmod(self.percent, 100)
        children = np.full(count, int(whole))
        if extra := int(count * rest / 100):
            children[permutation(random, count)[:extra]] += 1
        return np.repeat(np.arange(count), children)


def _new_values(random: Generator, members: Dataset, parents: Longs, nearest: Longs) -> Floats:
    """Indexed [attribute, new row]. Free text, and the class, are those of the parent."""
    values = members.values
    nominal, numeric = members.schema.predictors_by_kind
    made = values[:, parents]
    chosen, gaps = _draw(random, len(parents), nearest.shape[1], len(numeric))
    start, end = made[numeric], values[numeric][:, nearest[parents, chosen]]
    with np.errstate(over="ignore", invalid="ignore"):
        between = start + gaps.T * (end - start)
    made[numeric] = np.where(np.isfinite(between), between, start)  # if one end is missing
    for j in nominal:
        made[j] = _commonest(np.column_stack([values[j], values[j][nearest]]))[parents]
    return made


def _commonest(codes: Floats) -> Floats:
    """The most common code in each line, and the lowest of equals. It is missing only if all are."""
    codes = np.sort(codes, axis=1)
    run_lengths = np.ones(codes.shape, np.int32)
    for place in range(1, codes.shape[1]):
        run_lengths[:, place] += run_lengths[:, place - 1] * (codes[:, place] == codes[:, place - 1])
    return codes[np.arange(len(codes)), run_lengths.argmax(axis=1)]


def _joined(data: Dataset, parents: Dataset, values: Floats) -> Dataset:
    """The new rows follow the old. Each has its parent's weight and row id, and so its group and time."""
    if data.store.is_sparse:
        from scipy.sparse import hstack

        old = sparse.sparse_columns(data, range(len(data.attributes)))
        joined = hstack([old, sparse.stacked([values], len(parents))], format="csr")
    else:
        joined = np.hstack([data.values, values])
    weights, row_ids = np.append(data.weights, parents.weights), np.append(data.row_ids, parents.row_ids)
    return Dataset.build(data.schema, joined, weights, row_ids, data.name).with_fold_keys(data.fold_keys)


@kernel
def _draw(random: Generator, rows: int, neighbours: int, attributes: int) -> tuple[Longs, Floats]:
    """For each new row: which neighbour it moves towards, and how far along each numeric attribute."""
    chosen, gaps = np.empty(rows, np.int64), np.empty((rows, attributes))
    for row in range(rows):
        chosen[row] = next_below(random, neighbours)
        for attribute in range(attributes):
            gaps[row, attribute] = next_real(random)
    return chosen, gaps
