"""OneR: make a rule from each attribute, and keep the one with the fewest errors."""

import math
import threading
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.lazy import lazy
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.text.number_format import full, short
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.learners.base import Learner, Model, Size
from explorer.learners.class_counts import Tally
from explorer.learners.class_ordering import Ordering
from explorer.learners.rules.one_r_intervals import Room, correct_by_intervals, intervals, room_for
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.sections import Cell, Explanation, Note, Section, Table

_MOST_ATTRIBUTES_SHOWN = 100
_MOST_BRANCHES_SHOWN = 50
_NEARLY = 1 - 1e-12
"""Each attribute adds the same weights in its own order, so those that tie differ by rounding."""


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
        candidates = Candidates(data, self.min_bucket, progress)
        winners = candidates.winners()
        if not len(winners):
            return ZeroR().learn(data, progress)
        return OneRModel(data.schema, candidates.rule(int(winners[0])), self.min_bucket)


@dataclass(frozen=True, eq=False)
class Rule(Stored, tag="Rule"):
    """A branch for each label or interval of one attribute, and a last branch for a missing value."""

    attribute: int
    boundaries: Floats
    """Between the intervals of a numeric attribute. A value equal to a boundary goes up."""
    counts: Floats
    """The weight of the training rows in each [branch, class]."""

    @lazy
    def predictions(self) -> Ints:
        """Each branch predicts its commonest class; a branch with no rows, the commonest of all."""
        return _predictions(read_only(self.counts, np.float64))

    @lazy
    def covered(self) -> Floats:
        return self.counts.sum(axis=1)

    @lazy
    def correct(self) -> Floats:
        return self.counts.max(axis=1)

    def is_tied(self, branch: int) -> bool:
        return bool(self.covered[branch] > 0 and (self.counts[branch] == self.correct[branch]).sum() > 1)

    def branches(self, column: Floats, attribute: Attribute) -> Ints:
        return _branches(
            column, read_only(self.boundaries, np.float64), attribute.is_nominal, len(self.counts) - 1
        )

    def conditions(self, attribute: Attribute) -> list[str]:
        """What leads to each branch, without the last if no training row took it."""
        cuts = [attribute.text(cut) if attribute.kind == "date" else full(cut) for cut in self.boundaries]
        intervals = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        return [*(attribute.labels if attribute.is_nominal else intervals), *["?"] * bool(self.covered[-1])]


@kernel
def _predictions(counts: Floats) -> Ints:
    totals, predictions = np.zeros(counts.shape[1]), np.empty(len(counts), np.int32)
    for branch in counts:
        for label in range(len(totals)):
            totals[label] += branch[label]
    commonest_of_all = totals.argmax()
    for index, branch in enumerate(counts):
        commonest = branch.argmax()
        predictions[index] = commonest if branch[commonest] > 0 else commonest_of_all
    return predictions


@kernel
def _branches(column: Floats, boundaries: Floats, is_nominal: bool, missing: int) -> Ints:
    branches = np.empty(len(column), np.int32)
    for row, value in enumerate(column):
        low, high = 0, len(boundaries)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if boundaries[middle] <= value else (low, middle)
        branches[row] = missing if math.isnan(value) else int(value) if is_nominal else low
    return branches


@kernel
def _certainties(votes: Ints, class_count: int) -> Floats:
    certain = np.zeros((len(votes), class_count))
    for row in range(len(votes)):
        certain[row, votes[row]] = 1
    return certain


class Candidates:
    """The rule that each attribute offers."""

    def __init__(self, data: Dataset, min_bucket: int, progress: Progress) -> None:
        self._schema, self._tally, self._min_bucket = data.schema, Tally(data), min_bucket
        nominal, numeric = data.schema.predictors_by_kind
        counting, cutting = progress.split([len(nominal), 5 * len(numeric)])
        self.correct = np.empty(len(data.attributes))
        """The weight of the rows that each attribute's rule gets right; NaN if it has no rule."""
        self.correct.fill(np.nan)
        if len(nominal):
            self._counts = self._tally.label_counts(counting)
            self.correct[nominal] = np.add.reduceat(self._counts.max(axis=1), data.schema.label_starts[:-1])

        def score(attributes: Ints, order: Ordering) -> tuple[Ints, Ordering]:
            correct_by_intervals(self._tally.rows, attributes, order, min_bucket, self._room(), self.correct)
            return attributes, order

        self._rooms: dict[int, Room] = {}
        self._sorted = self._tally.over_sorted(score, cutting)

    def _room(self) -> Room:
        """One for each thread, since fresh memory costs as much as the work."""
        if (thread := threading.get_ident()) not in self._rooms:
            self._rooms[thread] = room_for(self._tally.rows)
        return self._rooms[thread]

    def winners(self) -> Longs:
        """The attributes whose rules get the most right; none if no attribute has a rule."""
        return (self.correct >= np.fmax.reduce(self.correct) * _NEARLY).nonzero()[0]

    def rule(self, attribute: int) -> Rule:
        if self._schema.attributes[attribute].is_nominal:
            place = int(self._schema.predictors_by_kind[0].searchsorted(attribute))
            starts = self._schema.label_starts
            return Rule(attribute, np.empty(0), self._counts[starts[place] : starts[place + 1]].copy())
        attributes, order = next(piece for piece in self._sorted if attribute <= piece[0][-1])
        place, rows = int(attributes.searchsorted(attribute)), self._tally.rows
        return Rule(attribute, *intervals(rows, order, place, self._min_bucket, self._room()))


def accuracies(data: Dataset, progress: Progress, min_bucket: int = 6) -> Floats:
    """The training accuracy of each attribute's rule, as a fraction; NaN if it has no rule."""
    data = data.with_known_class()
    return Candidates(data, min_bucket, progress).correct / (data.weights.sum() or 1)


@dataclass(frozen=True, eq=False)
class OneRModel(Model, tag="OneRModel"):
    rule: Rule
    min_bucket: int

    @property
    def tested(self) -> Attribute:
        return self.schema.attributes[self.rule.attribute]

    @property
    def used_attributes(self) -> set[int]:
        return {self.rule.attribute}

    def votes(self, data: Dataset, progress: Progress) -> Ints:
        return self.rule.predictions.take(self.rule.branches(data.column(self.rule.attribute), self.tested))

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return _certainties(self.votes(data, progress), self.schema.class_count)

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
    total, classes = data.weights.sum(), data.schema.class_attribute.labels
    candidates = Candidates(data, min_bucket, progress)
    correct, winners = candidates.correct.copy(), candidates.winners()
    correct[winners] = correct[winners[0]]
    ranked = np.argsort(-correct, kind="stable")[: np.count_nonzero(~np.isnan(correct))]
    shown = np.sort(ranked[:_MOST_ATTRIBUTES_SHOWN])
    summary: list[tuple[Cell, ...]] = []
    rules: list[tuple[Cell, ...]] = []
    for index in shown.tolist():
        progress.check()
        attribute, rule = data.attributes[index], candidates.rule(index)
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
