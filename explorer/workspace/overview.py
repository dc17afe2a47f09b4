"""What the Preprocess tab says about attributes, as plain data."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.numbers import percent, short
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import DAY, Attribute
from explorer.data.summary import counts, label_weights, median, moments
from explorer.filters.evaluators import Correlation, GainRatio, InfoGain, Scorer
from explorer.filters.information import information_scores
from explorer.learners.one_r_score import OneRAccuracy


class Statistic(NamedTuple):
    name: str
    text: str


def scorers(data: Dataset) -> list[type[Scorer]]:
    """The measures of worth that suit the class."""
    if data.schema.class_index is None or data.schema.class_attribute.kind == "string":
        return []
    return [Correlation] if data.schema.class_attribute.is_numeric else [InfoGain, GainRatio, OneRAccuracy]


def worth(data: Dataset, progress: Progress) -> dict[type[Scorer], Floats]:
    """Empty if the attributes cannot be scored, as when the class is an ID."""
    if not scorers(data) or not data.with_known_class().weights.any():
        return {}
    if data.schema.class_attribute.is_numeric:
        return {Correlation: Correlation().scores(data, progress)}
    informing, ruling = progress.split(2)
    try:
        information = information_scores(data, informing)
        accuracies = OneRAccuracy().scores(data, ruling)
    except UnsuitableData:
        return {}
    return {InfoGain: information.gain, GainRatio: information.gain_ratio, OneRAccuracy: accuracies}


def statistics(data: Dataset, index: int, progress: Progress) -> list[Statistic]:
    alone, attribute = data.select([index]), data.attributes[index]
    missing, distinct, unique = (int(count[0]) for count in counts(alone, progress))
    found = [
        Statistic("Missing", _share(missing, len(data))),
        Statistic("Distinct", f"{distinct:,}"),
        Statistic("Unique", _share(unique, len(data))),
    ]
    if not attribute.is_numeric:
        weights = label_weights(alone, 0)
        commonest = attribute.labels[weights.argmax()] if weights.any() else "?"
        return [*found, Statistic("Commonest", commonest)]
    low, high, mean, deviation = (float(moment[0]) for moment in moments(alone, [0], progress))
    middle = median(alone, 0)
    if attribute.kind == "date" and deviation > 7 * DAY:  # the time of day would say nothing
        mean, middle = mean // DAY * DAY, middle // DAY * DAY
    spread = f"{short(deviation / DAY, 2)} days" if attribute.kind == "date" else brief(attribute, deviation)
    return [
        Statistic("Minimum", brief(attribute, low)),
        Statistic("Median", brief(attribute, middle)),
        Statistic("Maximum", brief(attribute, high)),
        Statistic("Mean", brief(attribute, mean)),
        Statistic("Std. deviation", "?" if np.isnan(deviation) else spread),
        *found,
    ]


def brief(attribute: Attribute, value: float) -> str:
    """To Weka's three decimals, unless that would hide the value."""
    if attribute.kind == "date" or np.isnan(value):
        return attribute.text(round(value, -3) if np.isfinite(value) else value)
    return short(value, 3) if 0.1 <= abs(value) < 1e10 else f"{value + 0.0:.3g}"


def _share(count: int, whole: int) -> str:
    return f"{count:,} ({percent(count / whole, 0 if count * 100 >= whole else 1)})" if count else "0"
