"""Ranking attributes by their own scores, and keeping the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import When, parameter
from explorer.core.text.number_format import aligned
from explorer.data.schema import Schema
from explorer.filters.learned.tie_order import quicksort_order
from explorer.filters.selection.subset_search import Search, predictors_named

NO_THRESHOLD = -1.0


def count_parameter(applies: When | None = None) -> Any:
    help = "The most attributes to keep, besides the class. −1 keeps all that pass the threshold."
    details = {"low": -1, "slider": (1, 30), "main": applies is None, "applies": applies}
    return parameter(-1, "numToSelect", "-N", "How many", help, **details)


def threshold_parameter(applies: When | None = None) -> Any:
    help = "Keeps only attributes that score more than this. −1 keeps all."
    return parameter(NO_THRESHOLD, "threshold", "-T", "Score above", help, applies=applies)


def ignored_parameter(applies: When | None = None) -> Any:
    help = "Attributes that are neither ranked nor kept."
    return parameter((), "startSet", "-P", "Leave out", help, role="attribute", applies=applies)


def without_wekas_threshold(words: list[str]) -> list[str]:
    """Weka writes "no threshold" as the lowest number that there is."""
    return [str(NO_THRESHOLD) if word == "-1.7976931348623157E308" else word for word in words]


def number_kept(merits: Sequence[float] | Floats, count: int, threshold: float) -> int:
    passing = len(merits) if threshold == NO_THRESHOLD else sum(merit > threshold for merit in merits)
    return int(passing if count < 0 else min(count, passing))


def threshold_line(threshold: float) -> str:
    line = f"\tThreshold for discarding attributes: {aligned(threshold, 8, 4)}\n"
    return "" if threshold == NO_THRESHOLD else line


@dataclass(frozen=True)
class Ranker(Search):
    title = "Ranking"
    summary = "Orders the attributes by their own scores, and keeps the best."

    count: int = count_parameter()
    threshold: float = threshold_parameter()
    ignored: tuple[str, ...] = ignored_parameter()

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        return without_wekas_threshold(words)

    def rank(self, scores: Floats, schema: Schema) -> list[int]:
        """The attributes that have a score, best first. Equal scores are in Weka's order."""
        left_out = predictors_named(schema, self.ignored)
        scored = [j for j in np.flatnonzero(~np.isnan(scores)).tolist() if j not in left_out]
        keys = scores[scored].round(12).tolist()  # so that rounding errors do not break ties
        return [scored[place] for place in reversed(quicksort_order(keys))]

    def text(self) -> str:
        ignored = f"\tIgnored attributes: {','.join(self.ignored)}\n" if any(self.ignored) else ""
        return f"\tAttribute ranking.\n{ignored}{threshold_line(self.threshold)}"
