"""The score in words, beside the baseline and the score on the training data."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.text.number_format import fixed
from explorer.data.value_format import share_text
from explorer.evaluation.measures import Measures, Summary
from explorer.evaluation.scores.ranking import ACCURACY, AUC
from explorer.learners.base import Size

_ROUNDING_NOISE = 1e-9
_MOST_CLASSES_NAMED = 3
_USEFUL_AUC = 0.6
_RARE = 0.2
"""A class is rare below this share of the rows, and is hardly found below this recall."""
_BASELINES = {
    "auc": "ranks the rows at random",
    "balanced_accuracy": "always predicts the same class",
    "f1": "picks every row",
    "log_loss": "gives every row the same probabilities",
    "precision": "picks every row",
    "recall": "picks as many rows at random",
}


class Headline(NamedTuple):
    """Each part is empty where there is nothing to say."""

    score: str
    """Such as "73.8 % correct"."""
    baseline: str
    training: str
    also: str
    """The accuracy beside another score, or the correlation beside an error."""
    size: str
    warning: str
    target: str
    """The name of the class."""

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.score, self.baseline, self.training, self.also, self.size) if part]

    @property
    def figures(self) -> str:
        return f"Predicting {self.target}: {'    '.join(self.parts)}"

    def __str__(self) -> str:
        return f"{self.figures}\n{self.warning}".rstrip()


def headline(
    tested: Measures, baseline: Summary, training: Summary, size: Size | None, flattered: bool
) -> Headline:
    """`flattered` says that the test rows were the training rows."""
    text, more_digits = tested.criterion.text, tested.criterion.digits_apart(tested.score, baseline.score)
    sentences = [
        _against_baseline(tested, baseline),
        _missed_classes(tested),
        _unclassified(tested),
        "Tested on its own training data: expect a worse score on new rows." if flattered else "",
    ]
    return Headline(
        f"{text(tested.score, more_digits)} {tested.criterion.name}",
        f"baseline {text(baseline.score, more_digits)}",
        "" if flattered or math.isnan(training.score) else f"on training data {text(training.score)}",
        _second_measure(tested),
        str(size or ""),
        " ".join(filter(None, sentences)),
        tested.predictions.target.name,
    )


def misses_rare_class(tested: Measures) -> bool:
    """Whether the class of interest is rare, and the model finds few of its rows or none."""
    if tested.interest is None or not tested.interest.is_scored_alone:
        return False
    counts = tested.class_counts[tested.interest.code]
    return counts.actual < _RARE * counts.total and counts.recall < _RARE


def needs_another_score(tested: Measures, baseline: Summary) -> bool:
    """Whether accuracy loses to the baseline, although the model has real skill at a smaller class."""
    return tested.criterion == ACCURACY and _loses(tested, baseline) and bool(_skill_at_rare_class(tested))


def _loses(tested: Measures, baseline: Summary) -> bool:
    return tested.criterion.advantage(tested.score, baseline.score) < -_ROUNDING_NOISE * abs(baseline.score)


def _second_measure(tested: Measures) -> str:
    if tested.correlation is not None:
        return "" if math.isnan(tested.correlation) else f"correlation {fixed(tested.correlation)}"
    if tested.accuracy is None or tested.criterion == ACCURACY:
        return ""
    return f"{ACCURACY.text(tested.accuracy)} {ACCURACY.name}"


def _against_baseline(tested: Measures, baseline: Summary) -> str:
    criterion = tested.criterion
    if not _loses(tested, baseline):
        return ""
    if needs_another_score(tested, baseline):
        skill = _skill_at_rare_class(tested)
        return f"Less accurate than the baseline, but {skill}. Accuracy misleads when classes are uneven."
    constant = "the same class" if criterion == ACCURACY else "the cheapest class"
    usual = f"always predicts {'the mean' if tested.is_numeric else constant}"
    return f"Worse than the baseline, which {_BASELINES.get(criterion.measure, usual)}."


def _skill_at_rare_class(tested: Measures) -> str:
    """What the model does for the class of interest, if that is clearly better than chance."""
    if tested.interest is None:
        return ""
    predictions, (code, label, _) = tested.predictions, tested.interest
    counts = tested.class_counts[code]
    if not 0 < counts.actual < counts.total / 2 or counts.recall <= counts.predicted / counts.total:
        return ""
    inside = np.count_nonzero(predictions.actual == code) / predictions.repeats
    outside = np.count_nonzero(~np.isnan(predictions.actual)) / predictions.repeats - inside
    # The standard error of the AUC of a random ranking (Mann and Whitney, 1947).
    error = math.sqrt((inside + outside + 1) / (12 * inside * outside))
    auc = tested.per_class[code].roc_area
    if auc < max(_USEFUL_AUC, 0.5 + 2 * error):
        return ""
    return f"it finds {share_text(counts.recall)} of the class {label}, with an AUC of {AUC.text(auc)}"


def _missed_classes(tested: Measures) -> str:
    if tested.confusion is None or not tested.confusion.any():
        return ""
    classes = zip(tested.labels, tested.class_counts, strict=True)
    never = [label for label, counts in classes if counts.actual and not counts.predicted]
    if len(never) > _MOST_CLASSES_NAMED:
        return f"It never predicts {len(never):,} of the {len(tested.labels):,} classes."
    if never:
        return f"It never predicts the class {' or '.join(never)}."
    if tested.interest and misses_rare_class(tested):
        recall = tested.class_counts[tested.interest.code].recall
        share = f"only {share_text(recall)}" if recall else "none"
        return f"It finds {share} of the rare class {tested.interest.label}."
    return ""


def _unclassified(tested: Measures) -> str:
    if not tested.unclassified:
        return ""
    share = share_text(tested.unclassified / tested.total)
    outcome = "the score leaves them out" if tested.is_numeric else "they count as wrong"
    return f"{share} of the test rows are unclassified: {outcome}."
