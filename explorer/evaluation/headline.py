"""The score in words, beside the two figures that say whether to believe it."""

import math
from typing import NamedTuple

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
    text = tested.criterion.text
    return Headline(
        tested.score_text,
        f"baseline {text(baseline.score)}",
        "" if flattered or math.isnan(training.score) else f"on training data {text(training.score)}",
        _second_measure(tested),
        str(size or ""),
        _warning(tested, baseline, flattered),
    )


def _second_measure(tested: Measures) -> str:
    if tested.correlation is not None:
        return "" if math.isnan(tested.correlation) else f"correlation {tested.correlation:.3f}"
    if tested.accuracy is None or tested.criterion == ACCURACY:
        return ""
    return f"{ACCURACY.text(tested.accuracy)} {ACCURACY.name}"


def _warning(tested: Measures, baseline: Summary, flattered: bool) -> str:
    habit = "the mean" if tested.is_numeric else "the same class"
    loses = tested.criterion.advantage(tested.score, baseline.score) < -_ROUNDING_NOISE * abs(baseline.score)
    sentences = [f"Worse than the baseline, which always predicts {habit}."] if loses else []
    if flattered:
        sentences.append("Tested on its own training data: expect a worse score on new rows.")
    return " ".join(sentences)
