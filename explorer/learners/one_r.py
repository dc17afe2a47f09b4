"""OneR: make a rule from each attribute, and keep the one with the fewest errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.numbers import full, short
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.learners.base import Learner, Model, Size
from explorer.learners.intervals import correct_by_intervals, intervals
from explorer.learners.tally import Tally, label_starts
from explorer.learners.working import Cell, Explanation, Note, Section, Table
from explorer.learners.zero_r import ZeroR

_MOST_ATTRIBUTES_SHOWN = 100
_MOST_BRANCHES_SHOWN = 50


@dataclass(frozen=True)
class OneR(Learner):
    """Holte (1993), "Very simple classification rules perform well on most commonly used datasets"."""

    title = "One rule"
    summary = "Predicts from the single attribute that makes the fewest errors."
    resampled_when_boosted = True
    weights_equal_repeats = True
    fewest_values_shared = 20_000

    min_bucket: int = parameter(
        6,
        "minBucketSize",
        "-B",
        "Fewest rows an interval",
        "A numeric interval grows until it holds this many rows of one class. Small values overfit.",
        low=1,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )

    def learn(self, data: Dataset, progress: Progress) -> Model:
        tally = Tally(data)
        correct = correct_by_attribute(data, tally, self.min_bucket, progress)
        if np.isnan(correct).all():
            return ZeroR().learn(data, progress)
        best = int(np.nanargmax(correct))
        return OneRModel(data.schema, make_rule(data, tally, best, self.min_bucket), self.min_bucket)


@dataclass(frozen=True, eq=False)
class Rule(Stored):
    """A branch for each label or interval of one attribute, and a last branch for a missing value."""

    attribute: int
    boundaries: Floats
    """Between the intervals of a numeric attribute. A value equal to a boundary goes up."""
    counts: Floats
    """The weight of the training rows in each [branch, class]."""

    @cached_property
    def predictions(self) -> Ints:
        """Each branch predicts its commonest class; a branch with no rows, the commonest of all."""
        commonest_of_all = self.counts.sum(axis=0).argmax()
        return np.where(self.covered > 0, self.counts.argmax(axis=1), commonest_of_all).astype(np.int32)

    @cached_property
    def covered(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def correct(self) -> Floats:
        return self.counts.max(axis=1)

    def is_tied(self, branch: int) -> bool:
        return bool(self.covered[branch] > 0 and (self.counts[branch] == self.correct[branch]).sum() > 1)

    def branches(self, column: Floats, attribute: Attribute) -> Ints:
        known = column if attribute.is_nominal else np.searchsorted(self.boundaries, column, side="right")
        return np.where(np.isnan(column), len(self.predictions) - 1, known).astype(np.int32)

    def conditions(self, attribute: Attribute) -> list[str]:
        """What leads to each branch, without the last if no training row took it."""
        cuts = [attribute.text(cut) if attribute.kind == "date" else full(cut) for cut in self.boundaries]
        intervals = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        return [*(attribute.labels if attribute.is_nominal else intervals), *["?"] * bool(self.covered[-1])]


def correct_by_attribute(data: Dataset, tally: Tally, min_bucket: int, progress: Progress) -> Floats:
    """The weight of the rows that each attribute's rule gets right; NaN if it has no rule."""
    nominal, numeric = data.schema.predictors_by_kind
    counting, cutting = progress.split([len(nominal), 5 * len(numeric)])
    correct = np.full(len(data.attributes), np.nan)
    if len(nominal):
        majorities = tally.label_counts(nominal, counting).max(axis=1)
        correct[nominal] = np.add.reduceat(majorities, label_starts(data.schema, nominal)[:-1])

    def score(attributes: Ints, orders: Ints) -> None:
        correct[attributes] = correct_by_intervals(tally.rows, attributes, orders, min_bucket)

    tally.over_sorted(score, numeric, cutting)
    return correct


def accuracies(data: Dataset, progress: Progress, min_bucket: int = 6) -> Floats:
    """The training accuracy of each attribute's rule, as a fraction; NaN if it has no rule."""
    data = data.with_known_class()
    return correct_by_attribute(data, Tally(data), min_bucket, progress) / (data.weights.sum() or 1)


def make_rule(data: Dataset, tally: Tally, attribute: int, min_bucket: int) -> Rule:
    only = np.array([attribute], np.int32)
    if data.attributes[attribute].is_nominal:
        return Rule(attribute, np.empty(0), tally.label_counts(only, Progress()))
    return Rule(attribute, *intervals(tally.rows, attribute, tally.orders(only)[0], min_bucket))


@dataclass(frozen=True, eq=False)
class OneRModel(Model):
    rule: Rule
    min_bucket: int

    @property
    def tested(self) -> Attribute:
        return self.schema.attributes[self.rule.attribute]

    def votes(self, data: Dataset, progress: Progress) -> Ints:
        return self.rule.predictions[self.rule.branches(data.column(self.rule.attribute), self.tested)]

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        certain = np.zeros((len(data), self.schema.class_count))
        certain[np.arange(len(data)), self.votes(data, progress)] = 1
        return certain

    def __str__(self) -> str:
        rule, classes = self.rule, self.schema.class_attribute.labels
        branches = zip(rule.conditions(self.tested), rule.predictions, strict=False)
        lines = [f"\t{condition}\t-> {classes[prediction]}" for condition, prediction in branches]
        score = f"({_out_of(rule.correct.sum(), rule.covered.sum())} instances correct)"
        return "\n".join([f"{self.tested.name}:", *lines, score])

    @property
    def size(self) -> Size:
        return Size(len(self.rule.predictions) - int(self.rule.covered[-1] == 0), "rule")

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return _working(data.with_known_class(), self.min_bucket, progress)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        rule, column = self.rule, row.column(self.rule.attribute)
        branch = rule.branches(column, self.tested)[0]
        predicted = self.schema.class_attribute.labels[rule.predictions[branch]]
        if rule.covered[branch] > 0:
            reason = (
                f"The rule {rule.conditions(self.tested)[branch]} → {predicted} applies. "
                f"It is right for {_out_of(rule.correct[branch], rule.covered[branch])} of its training rows."
            )
        else:
            reason = f"No training row was like that, so it gets the commonest class, {predicted}."
        return Explanation((Note(f"{self.tested.name} is {self.tested.text(column[0])}. {reason}"),))

    def validate(self) -> None:
        super().validate()
        rule = self.rule
        require(self.schema.class_attribute.is_nominal, "OneR's class is not nominal")
        require(rule.attribute in self.schema.predictors, "OneR tests an attribute that is not there")
        require(self.min_bucket > 0 and rule.boundaries.ndim == 1, "OneR's intervals are malformed")
        branches = 1 + (len(self.tested.labels) if self.tested.is_nominal else len(rule.boundaries) + 1)
        require_shape(rule.counts, (branches, self.schema.class_count), "OneR's rule")


def _working(data: Dataset, min_bucket: int, progress: Progress) -> list[Section]:
    """The textbook's two tables: the errors of each attribute, and the rules that make them."""
    tally, total, classes = Tally(data), data.weights.sum(), data.schema.class_attribute.labels
    correct = correct_by_attribute(data, tally, min_bucket, progress)
    ranked = np.argsort(-correct, kind="stable")[: np.count_nonzero(~np.isnan(correct))]
    winners, shown = ranked[correct[ranked] == correct[ranked[0]]], np.sort(ranked[:_MOST_ATTRIBUTES_SHOWN])
    summary: list[tuple[Cell, ...]] = []
    rules: list[tuple[Cell, ...]] = []
    for index in shown.tolist():
        progress.check()
        attribute, rule = data.attributes[index], make_rule(data, tally, index, min_bucket)
        errors, conditions = total - correct[index], rule.conditions(attribute)
        verdict = "chosen" if index == winners[0] else "ties" if index in winners else ""
        summary.append((attribute.name, _out_of(errors, total), float(errors / total), verdict))
        for branch, condition in enumerate(conditions[:_MOST_BRANCHES_SHOWN]):
            right, covered = rule.correct[branch], rule.covered[branch]
            text = f"{condition} → {classes[rule.predictions[branch]]}{'*' * rule.is_tied(branch)}"
            rules.append((attribute.name, text, _out_of(covered - right, covered)))
        if len(conditions) > _MOST_BRANCHES_SHOWN:
            rules.append((attribute.name, f"and {len(conditions) - _MOST_BRANCHES_SHOWN:,} more", ""))
    caption = "The attribute with the fewest errors wins; of those that tie, the first."
    if len(ranked) > len(shown):
        caption += f" These are the best {len(shown)} of {len(ranked):,}."
    chosen = data.attributes[winners[0]].name
    return [
        Table(
            "Errors by attribute",
            ("Attribute", "Errors", "Error rate", ""),
            tuple(summary),
            caption,
            marked=tuple(np.flatnonzero(np.isin(shown, winners)).tolist()),
            bars=2,
        ),
        Table(
            "Every attribute's rules",
            ("Attribute", "Rule", "Errors"),
            tuple(rules),
            "Each rule predicts the commonest class of its rows. * marks a tie, which the first class wins.",
            marked=tuple(place for place, (name, *_) in enumerate(rules) if name == chosen),
        ),
    ]


def _out_of(part: float, whole: float) -> str:
    return f"{short(max(part, 0), 2)}/{short(whole, 2)}"
