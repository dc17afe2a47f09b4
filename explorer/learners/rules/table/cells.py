"""The cells of a decision table: the groups of rows that agree on every chosen attribute."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.data.dataset import Dataset
from explorer.learners.trees.structure.nodes import int64


class Cells(NamedTuple):
    of_rows: Ints
    number: int


class Targets(NamedTuple):
    """Each row adds its amount to one column of its cell: its weight to its class, or its weighted number."""

    columns: Ints
    amounts: Floats
    weights: Floats
    column_count: int
    start: float
    """Each class's count starts from 1 (Laplace's correction). A sum of numbers starts from 0."""

    @staticmethod
    def of(data: Dataset) -> "Targets":
        weights = np.array(data.weights)
        if data.schema.class_attribute.is_numeric:
            return Targets(np.zeros(len(data), np.int32), weights * data.target, weights, 1, 0.0)
        return Targets(np.array(data.classes), weights, weights, data.schema.class_count, 1.0)


def label_codes(column: Floats) -> Ints:
    """-1 for a missing value, which a table treats as one more label."""
    return np.asarray(np.fmax(column, -1), np.int32)


class CellFinder:
    def __init__(self, binned: Dataset) -> None:
        self._data, self._sorted = binned, dict[int, tuple[Ints, Ints]]()

    def cells(self, attributes: Iterable[int]) -> Cells:
        whole = Cells(np.zeros(len(self._data), np.int32), 1)
        return functools.reduce(self.divided, attributes, whole)

    def divided(self, cells: Cells, attribute: int) -> Cells:
        if attribute not in self._sorted:
            codes = label_codes(self._data.column(attribute))
            order = np.argsort(codes, kind="stable").astype(np.int32)
            self._sorted[attribute] = order, codes[order]
        return Cells(*_divide(cells.of_rows, cells.number, *self._sorted[attribute]))


@kernel
def _divide(old: Ints, old_count: int, order: Ints, codes: Ints) -> tuple[Ints, int]:
    """The rows come label by label, so an old cell gets a new part whenever it meets a new label."""
    new, number = np.empty_like(old), 0
    latest_code, latest_part = np.full(old_count, -2, np.int32), np.empty(old_count, np.int32)
    for place in range(len(order)):
        cell = old[order[place]]
        if latest_code[cell] != codes[place]:
            latest_code[cell], latest_part[cell] = codes[place], number
            number += 1
        new[order[place]] = latest_part[cell]
    return new, number


@kernel
def count(cells: Cells, targets: Targets, rows: Ints, order: Ints) -> tuple[Floats, Floats]:
    """Each cell's sums, indexed [cell, column], and their divisor. One more cell holds all the rows.

    As in Weka, the class of a cell's first row in `order` does not get Laplace's correction.
    """
    sums = np.full((cells.number + 1, targets.column_count), targets.start)
    divisors = np.full(cells.number + 1, targets.start * targets.column_count)
    is_seen = np.zeros(cells.number, np.bool_)
    for row in order:
        cell = cells.of_rows[row]
        if not is_seen[cell]:
            is_seen[cell], sums[cell, targets.columns[row]] = True, 0.0
            divisors[cell] -= targets.start
    for row in rows:
        for cell in (int64(cells.of_rows[row]), cells.number):
            sums[cell, targets.columns[row]] += targets.amounts[row]
            divisors[cell] += targets.weights[row]
    return sums, divisors


@kernel
def predict(
    cells: Cells, targets: Targets, counts: tuple[Floats, Floats], test: Ints, leaves_out: bool, out: Floats
) -> None:
    """Write the test rows' predictions into `out`. If a row's cell says nothing, all the rows predict it.

    With `leaves_out`, the test rows were counted, and each is taken out for its own test.
    """
    sums, divisors = counts
    for row in test:
        cell, own, part = int64(cells.of_rows[row]), targets.columns[row], 1.0 if leaves_out else 0.0
        evidence = divisors[cell] - part * targets.weights[row]
        if targets.start:
            evidence = sums[cell, own] - part * targets.amounts[row]
            for column in range(targets.column_count):
                evidence = max(evidence, sums[cell, column] if column != own else 0.0)
        if evidence < targets.start + EPSILON:
            cell, part = cells.number, part * targets.start  # Weka leaves a number in the overall mean
        divisor = divisors[cell] - part * targets.weights[row]
        for column in range(targets.column_count):
            out[row, column] = sums[cell, column] / divisor
        out[row, own] = (sums[cell, own] - part * targets.amounts[row]) / divisor
