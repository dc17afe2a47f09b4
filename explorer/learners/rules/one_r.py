"""OneR: make a rule from each attribute, and keep the one with the fewest errors.

This is the example to follow for a learner with options. `OneR` declares them and learns. `OneRModel`
predicts, prints and explains.
"""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.lazy import lazy
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require, require_shape
from explorer.core.text.number_format import full, short
from explorer.data.dataset import Dataset
from explorer.data.parallel_columns import over_columns
from explorer.data.schema import Attribute
from explorer.learners.base import Learner, Model, Size
from explorer.learners.class_counts import label_counts
from explorer.learners.rules.one_r_intervals import intervals
from explorer.learners.rules.rule_list import RuleList, branch_conditions, counted_rules
from explorer.learners.rules.rule_model import RuleModel, rows_that_count
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.sections import Cell, Explanation, Note, Section, Table

_MOST_ATTRIBUTES_SHOWN = 100
_MOST_BRANCHES_SHOWN = 50
_TIE_TOLERANCE = 1e-12
"""Each attribute adds the same weights in its own order, so scores that tie can differ by rounding."""


@dataclass(frozen=True)
class OneR(Learner):
    """Holte (1993), "Very simple classification rules perform well on most commonly used datasets"."""

    title = "One rule"
    summary = "Predicts from the single attribute that makes the fewest errors."
    resampled_when_boosted = True
    weights_equal_repeats = True

    min_bucket: int = parameter(
        6,  # the default
        "minBucketSize",  # the name in Weka
        "-B",  # the flag on the command line
        "Minimum rows per interval",  # the label in the window, and then its help
        "A numeric interval grows until it holds this many rows of one class. Small values overfit.",
        low=1,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )

    def learn(self, data: Dataset, progress: Progress) -> Model:
        data = rows_that_count(data)
        best = _best_attributes(_correct_weights(data, self.min_bucket, progress))
        if not len(best):
            return ZeroR().learn(data, progress)
        return OneRModel(data.schema, _make_rule(data, int(best[0]), self.min_bucket), self.min_bucket)


def _correct_weights(data: Dataset, min_bucket: int, progress: Progress) -> Floats:
    """For each attribute, the weight of the rows that its rule gets right. It is NaN if there is no rule."""
    nominal, numeric = data.schema.predictors_by_kind
    counting, cutting = progress.split([len(nominal), 5 * len(numeric)])
    correct = np.full(len(data.attributes), np.nan)
    # Each label predicts its majority class, so it gets the largest of its class counts right.
    correct_by_label = label_counts(data, counting).max(axis=1)
    correct[nominal] = np.add.reduceat(correct_by_label, data.schema.label_starts[:-1])

    def score(block: slice) -> None:
        attributes = numeric[block]
        correct[attributes] = [weight for _, weight in intervals(data, attributes, min_bucket, cutting)]

    over_columns(score, len(numeric), data.store.column_size, cutting)
    return correct


def _best_attributes(correct: Floats) -> Longs:
    """The attribute whose rule gets the most right, and all that tie with it."""
    return np.flatnonzero(correct >= np.fmax.reduce(correct) * (1 - _TIE_TOLERANCE))


def accuracies(data: Dataset, progress: Progress, min_bucket: int = 6) -> Floats:
    """The training accuracy of each attribute's rule, as a fraction. It is NaN if there is no rule."""
    data = rows_that_count(data)
    return _correct_weights(data, min_bucket, progress) / (data.weights.sum() or 1)


@dataclass(frozen=True, eq=False)
class OneRRule(Stored, tag="Rule"):
    """A branch for each label or interval of one attribute, and a last branch for a missing value."""

    attribute: int
    boundaries: Floats
    """Between the intervals of a numeric attribute. A value equal to a boundary is in the upper interval."""
    counts: Floats
    """The weight of the training rows in each [branch, class]."""

    @lazy
    def predictions(self) -> Ints:
        """Each branch predicts its majority class. A branch with no rows predicts that of all the rows."""
        overall = self.counts.sum(axis=0).argmax()
        return np.where(self.covered > 0, self.counts.argmax(axis=1), overall).astype(np.int32)

    @lazy
    def covered(self) -> Floats:
        return self.counts.sum(axis=1)

    @lazy
    def correct(self) -> Floats:
        return self.counts.max(axis=1)

    def is_tied(self, branch: int) -> bool:
        return bool(self.covered[branch] > 0 and (self.counts[branch] == self.correct[branch]).sum() > 1)

    def branches(self, data: Dataset) -> Longs:
        """The branch that each row takes."""
        values, is_nominal = data.column(self.attribute), data.attributes[self.attribute].is_nominal
        branches = values if is_nominal else self.boundaries.searchsorted(values, side="right")
        return np.where(np.isnan(values), len(self.counts) - 1, branches).astype(np.int64)

    def conditions(self, attribute: Attribute) -> list[str]:
        """The text of each branch. That for a missing value is left out if no training row took it."""
        cuts = [attribute.text(cut) if attribute.kind == "date" else full(cut) for cut in self.boundaries]
        ranges = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        known = list(attribute.labels) if attribute.is_nominal else ranges
        return [*known, "?"] if self.covered[-1] else known


def _make_rule(data: Dataset, attribute: int, min_bucket: int) -> OneRRule:
    if data.attributes[attribute].is_nominal:
        boundaries, branch_count = np.empty(0), len(data.attributes[attribute].labels) + 1
    else:
        [(boundaries, _)] = intervals(data, np.array([attribute]), min_bucket, Progress())
        branch_count = len(boundaries) + 2
    rule = OneRRule(attribute, boundaries, np.zeros((branch_count, data.schema.class_count)))
    np.add.at(rule.counts, (rule.branches(data), data.classes), data.weights)
    return rule


@dataclass(frozen=True, eq=False)
class OneRModel(RuleModel, tag="OneRModel"):
    rule: OneRRule
    min_bucket: int

    @property
    def tested(self) -> Attribute:
        return self.schema.attributes[self.rule.attribute]

    @property
    def used_attributes(self) -> set[int]:
        return {self.rule.attribute}

    @property
    def rule_list(self) -> RuleList:
        rule = self.rule
        conditions = branch_conditions(self.schema, rule.attribute, rule.boundaries, includes_upper=False)
        rules = counted_rules(conditions, rule.predictions.tolist(), rule.counts).rules
        return RuleList(rules, np.asarray(rule.predictions[:, None] == range(self.schema.class_count), float))

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        probabilities = np.zeros((len(data), self.schema.class_count))
        probabilities[np.arange(len(data)), self.rule.predictions[self.rule.branches(data)]] = 1
        return probabilities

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
        return _error_tables(rows_that_count(data), self.min_bucket, progress)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        rule, value = self.rule, row.column(self.rule.attribute)[0]
        branch = rule.branches(row)[0]
        predicted = self.schema.class_attribute.labels[rule.predictions[branch]]
        if rule.covered[branch] > 0:
            reason = (
                f"The rule {rule.conditions(self.tested)[branch]} → {predicted} applies. "
                f"It is right for {_out_of(rule.correct[branch], rule.covered[branch])} of its training rows."
            )
        else:
            reason = f"No training row was like that, so it gets the commonest class, {predicted}."
        return Explanation((Note(f"{self.tested.name} is {self.tested.text(value)}. {reason}"),))

    def validate(self) -> None:
        super().validate()
        rule = self.rule
        require(self.schema.class_attribute.is_nominal, "OneR's class is not nominal")
        require(rule.attribute in self.schema.predictors, "OneR tests an attribute that is not there")
        require(self.min_bucket > 0 and rule.boundaries.ndim == 1, "OneR's intervals are malformed")
        branches = 1 + (len(self.tested.labels) if self.tested.is_nominal else len(rule.boundaries) + 1)
        require_shape(rule.counts, (branches, self.schema.class_count), "OneR's rule")


def _error_tables(data: Dataset, min_bucket: int, progress: Progress) -> list[Section]:
    """The textbook's two tables: the errors of each attribute, and the rules that make them."""
    total, classes = data.weights.sum(), data.schema.class_attribute.labels
    correct = _correct_weights(data, min_bucket, progress)
    winners = _best_attributes(correct)
    correct[winners] = correct[winners[0]]  # so that rounding does not rank those that tie
    ranked = np.argsort(-correct, kind="stable")[: np.count_nonzero(~np.isnan(correct))]
    shown = np.sort(ranked[:_MOST_ATTRIBUTES_SHOWN])
    summary: list[tuple[Cell, ...]] = []
    rules: list[tuple[Cell, ...]] = []
    for index in shown.tolist():
        progress.check()
        attribute, rule = data.attributes[index], _make_rule(data, index, min_bucket)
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
            marked=tuple(line for line, (name, *_) in enumerate(rules) if name == chosen),
        ),
    ]


def _out_of(part: float, whole: float) -> str:
    return f"{short(max(part, 0), 2)}/{short(whole, 2)}"
