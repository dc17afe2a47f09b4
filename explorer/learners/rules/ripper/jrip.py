"""JRip: learn rules for each class in turn, from the rarest. The commonest class gets the last rule."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, generator, next_signed, permutation, shuffle_tail
from explorer.core.stored import require_shape
from explorer.core.text.number_format import amount, full
from explorer.data.dataset import Dataset
from explorer.data.folds import deal
from explorer.filters.learned.tie_order import quicksort_order
from explorer.learners.base import Learner, Model
from explorer.learners.row_seed import generator_from_row
from explorer.learners.rules.ripper.conditions import (
    AT_MOST,
    Conditions,
    Examples,
    RuleSequence,
    find_takers,
    without_redundant,
)
from explorer.learners.rules.ripper.description_length import (
    COVER,
    LENGTH,
    POSITIVE,
    Coding,
    error_bits,
    rule_bits,
)
from explorer.learners.rules.ripper.rule_set import Parts, RuleSetLearner
from explorer.learners.rules.rule_list import Condition, Operator, counted_rules
from explorer.learners.rules.rule_model import CoveringModel, rows_that_count
from explorer.learners.sections import Cell, Section, Table
from explorer.learners.trees.structure.nodes import int64

_OPERATORS: tuple[Operator, ...] = ("=", "<=", ">=")
"""For each kind of condition."""
_PRUNES = When(lambda jrip: jrip.prunes, "The rules are not pruned")


@dataclass(frozen=True)
class JRip(Learner):
    """Cohen (1995), "Fast effective rule induction"."""

    title = "Rules for each class"
    summary = "Grows and prunes a few rules for each class, from the rarest to the commonest (RIPPER)."
    harmless_options: ClassVar = {"-D": 0}

    min_weight: float = parameter(
        2.0,
        "minNo",
        "-N",
        "Minimum rows per rule",
        "A rule must be right for at least this weight of the rows that it is grown on.",
        low=0,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )
    prunes: bool = parameter(
        True, "usePruning", "-P", "Prune", "Drop the conditions that do not help on held-out rows.", main=True
    )
    optimisations: int = parameter(
        2,
        "optimizations",
        "-O",
        "Optimisation passes",
        "In each pass, every rule competes with a revision of itself and with a fresh rule.",
        low=0,
        slider=(0, 10),
        main=True,
        applies=_PRUNES,
    )
    folds: int = parameter(
        3,
        "folds",
        "-F",
        "Hold out one part in",
        "One of so many folds is held out, to prune each rule.",
        low=2,
        slider=(2, 10),
        applies=_PRUNES,
    )
    checks_errors: bool = parameter(
        True, "checkErrorRate", "-E", "Refuse poor rules", "Refuse a rule that is wrong for half of its rows."
    )
    seed: int = seed_parameter()

    def training_rows(self, data: Dataset) -> Dataset:
        return rows_that_count(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        random = generator_from_row(data, self.seed)
        class_weights = data.class_weights()
        order = _rarest_first(class_weights, random)
        index = data.store.sort_index(data.schema.predictors, progress)
        examples = _examples(data, index.ranks, index.level_counts)
        splitter = _Splitter(data, np.argsort(order).astype(np.int32)[data.classes], self, random)
        possible, optimisations = _possible_conditions(data, examples), self.optimisations * self.prunes

        rows, found = np.arange(len(data), dtype=np.int32), list[tuple[Conditions, int]]()
        bits = np.zeros((len(order), 3))
        for place, label in enumerate(order[:-1]):
            progress.report(place / len(order))
            positives = np.where(data.classes == label, data.weights, 0.0)
            weight, positive = float(data.weights[rows].sum()), float(positives[rows].sum())
            if positive <= EPSILON:
                continue
            share = float(class_weights[label] / class_weights[order[place:]].sum())
            coding = Coding(possible, weight, positive, share, self.checks_errors)
            learner = RuleSetLearner(
                examples._replace(positives=positives), coding, splitter.split, self.min_weight, progress
            )
            rules, left = learner.learn(rows, optimisations)
            tallies, _ = learner.tallies(rules, rows)
            bits[label] = (
                error_bits(coding, 0.0, 0.0),
                sum(rule_bits(coding, length) for length in tallies[:, LENGTH]),
                error_bits(coding, tallies[:, COVER].sum(), tallies[:, POSITIVE].sum()),
            )
            found, rows = found + [(rule, label) for rule in rules], left

        # The rows that no rule takes go to the last rule, which has no conditions.
        takers, rows = np.full(len(data), -1), np.arange(len(data), dtype=np.int32)
        find_takers(examples, RuleSequence.of([rule for rule, _ in found]), 0, rows, takers)
        counts = np.zeros((len(found) + 1, len(order)))
        np.add.at(counts, (takers, data.classes), data.weights)
        conditions = [_in_values(rule, data.schema.predictors, index.levels) for rule, _ in found]
        classes = [label for _, label in found]
        listed = counted_rules([*conditions, ()], [*classes, order[-1]], counts)
        return JRipModel(data.schema, listed, bits)


def _rarest_first(class_weights: Floats, random: Generator) -> list[int]:
    """Classes of equal weight come in a random order."""
    shuffled = permutation(generator(next_signed(random)), len(class_weights))
    return shuffled[quicksort_order(class_weights[shuffled].tolist())].tolist()


def _examples(data: Dataset, ranks: Ints, level_counts: Longs) -> Examples:
    predictors, weights = list(data.schema.predictors), np.array(data.weights)
    is_nominal = np.array([data.attributes[j].is_nominal for j in predictors], bool)
    own_ranks = np.ascontiguousarray(ranks[predictors].take(data.rows, axis=1))
    return Examples(own_ranks, level_counts[predictors], is_nominal, weights, weights)


def _possible_conditions(data: Dataset, examples: Examples) -> float:
    """One for each label, and two for each distinct number."""
    count = int(data.schema.label_counts[list(data.schema.predictors)].sum())
    for column in np.flatnonzero(~examples.is_nominal):
        rows_by_rank = np.bincount(examples.ranks[column])[: examples.level_counts[column]]
        count += 2 * int(np.count_nonzero(rows_by_rank))
    return float(count)


def _in_values(rule: Conditions, predictors: tuple[int, ...], levels: Floats) -> tuple[Condition, ...]:
    conditions = []
    for column, kind, low, high in without_redundant(rule):
        value = levels[predictors[column], high if kind == AT_MOST else low]
        conditions.append(Condition(predictors[column], _OPERATORS[kind], float(value)))
    return tuple(conditions)


@dataclass(frozen=True)
class _Splitter:
    data: Dataset
    class_places: Ints
    """For each row, the place of its class in the order of learning."""
    options: JRip
    random: Generator

    def split(self, rows: Ints) -> Parts:
        folds = min(self.options.folds, max(len(rows), 2))
        if not self.options.prunes:
            return Parts(rows, rows, rows[:0])
        dealt = _stratified(rows, self.class_places, self.data.schema.class_count, folds, self.random)
        if self.data.fold_keys is not None and len(rows) > 1:
            last = deal(self.data, dealt, folds, self.random)[-1]
            return Parts(dealt, last.training(), last.test())
        growing = len(rows) * (folds - 1) // folds
        return Parts(dealt, dealt[:growing], dealt[growing:])


@kernel
def _stratified(rows: Ints, classes: Ints, class_count: int, folds: int, random: Generator) -> Ints:
    """Shuffle each class's rows, and deal them into folds. Weka's JRip draws these unlike its other folds."""
    ends, grouped, dealt = np.zeros(class_count + 1, np.int64), np.empty_like(rows), np.empty_like(rows)
    for row in rows:
        ends[classes[row] + 1] += 1
    for label in range(class_count):
        ends[label + 1] += ends[label]
    for row in rows:
        grouped[ends[classes[row]]] = row
        ends[classes[row]] += 1
    for label in range(class_count):
        shuffle_tail(random, grouped[ends[label - 1] if label else 0 : ends[label]], int64(1))
    count = 0
    for fold in range(folds):
        for place in range(fold, len(rows), folds):
            dealt[count], count = grouped[place], count + 1
    return dealt


@dataclass(frozen=True, eq=False)
class JRipModel(CoveringModel, tag="JRipModel"):
    bits: Floats
    """For each class: the bits of its errors without rules, of its rules, and of its errors with them."""

    def __str__(self) -> str:
        name, lines = self.schema.class_attribute.name, []
        for rule in self.listed.rules:
            conditions = " and ".join(f"({condition.text(self.schema)})" for condition in rule.conditions)
            score = f"({full(rule.cover)}/{full(rule.errors)})"
            lines.append(f"{conditions} => {name}={self.conclusion_text(rule)} {score}")
        return "\n".join(["JRIP rules:", "=" * 11, "", *lines, "", f"Number of Rules : {len(lines)}"])

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        weights, labels = data.class_weights(), self.schema.class_attribute.labels
        conclusions = [int(rule.conclusion) for rule in self.listed.rules]
        turns = {label: place for place, label in enumerate(conclusions)}
        learned = sorted(
            np.flatnonzero(self.bits[:, 0]).tolist(), key=lambda c: (weights[c], turns.get(c, 0))
        )
        lines: tuple[tuple[Cell, ...], ...] = tuple(
            (labels[label], amount(weights[label]), conclusions.count(label), *self.bits[label].tolist())
            for label in learned
        )
        columns = (
            "Class",
            "Rows",
            "Rules",
            "Bits with no rules",
            "Bits of the rules",
            "Bits of their errors",
        )
        caption = (
            "Classes take turns, from the rarest, and the commonest gets what is left. A rule is kept if "
            "it takes fewer bits to write down than the errors that it saves."
        )
        table = Table("Description length", columns, lines, caption, decimals=1)
        return [*super().working(data, progress), *([table] if lines else [])]

    def validate(self) -> None:
        super().validate()
        require_shape(self.bits, (self.schema.class_count, 3), "JRip's description lengths")
