"""The score in words, beside the baseline and the score on the training data."""

import math
from typing import NamedTuple

from explorer.core.text.number_format import fixed
from explorer.data.value_format import share_text
from explorer.evaluation.measures import ACCURACY, Measures, Summary
from explorer.learners.base import Size

_ROUNDING_NOISE = 1e-9


class Headline(NamedTuple):
    """Each part is empty where there is nothing to say."""

    score: str
    """Such as "73.8 % correct"."""
    baseline: str
    training: str
    also: str
    """The accuracy beside a cost, or the correlation beside an error."""
    size: str
    warning: str

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.score, self.baseline, self.training, self.also, self.size) if part]

    def __str__(self) -> str:
        return f"{'    '.join(self.parts)}\n{self.warning}".rstrip()


def headline(
    tested: Measures, baseline: Summary, training: Summary, size: Size | None, flattered: bool
) -> Headline:
    """`flattered` says that the test rows were the training rows."""
    text, more_digits = tested.criterion.text, tested.criterion.digits_apart(tested.score, baseline.score)
    return Headline(
        f"{text(tested.score, more_digits)} {tested.criterion.name}",
        f"baseline {text(baseline.score, more_digits)}",
        "" if flattered or math.isnan(training.score) else f"on training data {text(training.score)}",
        _second_measure(tested),
        str(size or ""),
        _warning(tested, baseline, flattered),
    )


def _second_measure(tested: Measures) -> str:
    if tested.correlation is not None:
        return "" if math.isnan(tested.correlation) else f"correlation {fixed(tested.correlation)}"
    if tested.accuracy is None or tested.criterion == ACCURACY:
        return ""
    return f"{ACCURACY.text(tested.accuracy)} {ACCURACY.name}"


def _warning(tested: Measures, baseline: Summary, flattered: bool) -> str:
    constant = "the same class" if tested.cost_matrix is None else "the cheapest class"
    constant = "the mean" if tested.is_numeric else constant
    loses = tested.criterion.advantage(tested.score, baseline.score) < -_ROUNDING_NOISE * abs(baseline.score)
    sentences = [f"Worse than the baseline, which always predicts {constant}."] if loses else []
    if tested.unclassified:
        share = share_text(tested.unclassified / tested.total)
        outcome = "the score leaves them out" if tested.is_numeric else "they count as wrong"
        sentences.append(f"{share} of the test rows are unclassified: {outcome}.")
    if flattered:
        sentences.append("Tested on its own training data: expect a worse score on new rows.")
    return " ".join(sentences)
