"""PART: build a partial C4.5 tree, make a rule of its heaviest leaf, remove that rule's rows, and repeat."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.entropy import EPSILON
from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.random import generator, permutation
from explorer.core.text.number_format import cents, full
from explorer.data.dataset import Dataset
from explorer.data.folds import deal
from explorer.learners.base import Learner, Model
from explorer.learners.rules.partial_tree import (
    PESSIMISTIC,
    REDUCED_ERROR,
    UNPRUNED,
    VISIT,
    Pruning,
    Workspace,
    next_rule,
)
from explorer.learners.rules.rule_list import Condition, counted_rules
from explorer.learners.rules.rule_model import CoveringModel, rows_that_count
from explorer.learners.trees.builder.state import TrainingData
from explorer.learners.trees.builder.subtree import allocate_split_buffers
from explorer.learners.trees.j48 import J48
from explorer.learners.trees.pruning.error_estimate import confidence_at
from explorer.learners.trees.splitters.fast.histograms import allocate_histograms
from explorer.learners.trees.structure.nodes import CELL, EACH_LABEL, NODE, ONE_LABEL, bare_routes
from explorer.learners.trees.structure.partition import PART as NODE_ROWS
from explorer.learners.trees.structure.partition import partition_buffers, row_records

_FIRST_NODES = 256


def _as_in_j48(field: str) -> Any:
    """The partial trees are J48's, and so are most options."""
    declared = next(each for each in J48.parameters() if each.field == field)
    return dataclasses.field(default=declared.default, metadata={"parameter": declared})


@dataclass(frozen=True)
class PART(Learner):
    """Frank and Witten (1998), "Generating accurate rule sets without global optimization"."""

    title = "Rules from partial trees"
    summary = (
        "Makes each rule from the best leaf of a partly grown C4.5 tree, and removes the rows it covers."
    )

    confidence: float = _as_in_j48("confidence")
    min_rows: int = _as_in_j48("min_rows")
    unpruned: bool = _as_in_j48("unpruned")
    mdl: bool = _as_in_j48("mdl")
    binary: bool = _as_in_j48("binary")
    midpoints: bool = _as_in_j48("midpoints")
    reduced_error: bool = _as_in_j48("reduced_error")
    folds: int = _as_in_j48("folds")
    seed: int = _as_in_j48("seed")

    @property
    def tree_learner(self) -> J48:
        return J48(**self.values())

    def check_combination(self) -> None:
        try:
            self.tree_learner  # noqa: B018
        except OptionError as error:
            raise OptionError(str(error).removeprefix("J48: ")) from None

    def refusal(self, data: Dataset) -> str | None:
        return super().refusal(data) or self.tree_learner.refusal(self.training_rows(data))

    def training_rows(self, data: Dataset) -> Dataset:
        return rows_that_count(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        growing, held_out = self._divided(data)
        grower = J48(min_rows=self.min_rows, mdl=self.mdl, binary=self.binary).grower(data, progress)
        table = grower.training_data()._replace(presorted_count=0)
        tables = table, _workspace(table, len(growing))
        method = UNPRUNED if self.unpruned else REDUCED_ERROR if self.reduced_error else PESSIMISTIC
        pruning = Pruning(method, confidence_at(self.confidence))
        values_of = functools.cache(lambda attribute: np.unique(data.column(attribute)))

        rows, tests = row_records(growing), row_records(held_out)
        conditions, counts = [], []
        while len(rows):
            path, covered, left, tests_left = next_rule(
                tables, rows, tests, pruning, progress.kernel_progress
            )
            progress.report(1 - (left / len(growing)) ** 2)
            conditions.append(tuple(self._condition(step, values_of) for step in path[::-1].tolist()))
            counts.append(covered)
            rows, tests = rows[:left], tests[:tests_left]
        weights = np.array(counts)
        majorities = np.argmax(weights >= weights.max(axis=1, keepdims=True) * (1 - 1e-9), axis=1)
        return PARTModel(data.schema, counted_rules(conditions, majorities.tolist(), weights), self.binary)

    def _divided(self, data: Dataset) -> tuple[Dataset, Dataset]:
        """The rows that grow the trees, and those that are held out to prune them."""
        if not self.reduced_error:
            return data, data.take([])
        random = generator(self.seed)
        positions = permutation(random, len(data))
        last = deal(data, positions, self.folds, random)[-1]
        return data.take(last.training()), data.take(last.test())

    def _condition(self, step: list[float], values_of: Callable[[int], Floats]) -> Condition:
        attribute, (kind, threshold, branch, share) = int(step[0]), step[1:]
        share = min(share, 1.0)
        if kind == EACH_LABEL:
            return Condition(attribute, "=", branch, share)
        if kind == ONE_LABEL:
            return Condition(attribute, "!=" if branch else "=", threshold, share)
        if not self.midpoints:
            values = values_of(attribute)
            threshold = float(values[values.searchsorted(threshold, side="right") - 1])
        return Condition(attribute, ">" if branch else "<=", threshold, share)


def _workspace(table: TrainingData, row_count: int) -> Workspace:
    summary, class_count = table.ranks.summary, len(table.class_factors)
    buffers = allocate_split_buffers(table, row_count, np.empty((0, row_count), np.int64))
    return Workspace(
        buffers,
        allocate_histograms(summary.max_coded_levels, len(buffers.totals), table.numeric_histograms, False),
        partition_buffers(row_count, summary.max_labels),
        bare_routes(np.empty(_FIRST_NODES, NODE)),
        np.empty(_FIRST_NODES, NODE_ROWS),
        np.empty(_FIRST_NODES, VISIT),
        np.zeros(class_count),
        np.empty(class_count, CELL),
    )


@dataclass(frozen=True, eq=False)
class PARTModel(CoveringModel, tag="PARTModel"):
    prints_in_full: bool
    """With two-way splits, Weka prints 3 as 3.0."""

    def _condition_text(self, condition: Condition) -> str:
        attribute = self.schema.attributes[condition.attribute]
        if self.prints_in_full and attribute.kind == "numeric":
            return f"{attribute.name} {condition.operator} {full(condition.value)}"
        return condition.text(self.schema)

    def __str__(self) -> str:
        paragraphs = []
        for rule in self.listed.rules:
            conditions = " AND\n".join(map(self._condition_text, rule.conditions))
            errors = f"/{cents(rule.errors)}" if rule.errors > EPSILON else ""
            paragraphs.append(f"{conditions}: {self.conclusion_text(rule)} ({cents(rule.cover)}{errors})")
        heading, count = f"PART decision list\n{'-' * 18}", f"Number of Rules  : \t{len(paragraphs)}"
        return "\n\n".join([heading, *paragraphs, count])
