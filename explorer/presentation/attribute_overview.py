"""What the Preprocess tab says about attributes, as plain data."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.text.number_format import short
from explorer.data.dataset import Dataset
from explorer.data.schema import DAY, Attribute
from explorer.data.summary import counts, label_weights, median, moments
from explorer.data.value_format import difference_text, mean_texts, number_texts, share_text
from explorer.filters.selection.correlation import correlations
from explorer.filters.selection.evaluators import Correlation, GainRatio, InfoGain, Scorer
from explorer.filters.selection.information import information_scores
from explorer.learners.rules.one_r_evaluator import OneRAccuracy


class Statistic(NamedTuple):
    name: str
    text: str


def scorers(data: Dataset) -> list[type[Scorer]]:
    """The attribute evaluators that suit the class."""
    if data.schema.class_index is None or data.schema.class_attribute.kind == "string":
        return []
    return [Correlation] if data.schema.class_attribute.is_numeric else [InfoGain, GainRatio, OneRAccuracy]


def worth(data: Dataset, progress: Progress) -> dict[type[Scorer], Floats]:
    """Each evaluator's scores. Empty if there can be none, as when the class is an ID."""
    if not scorers(data) or not data.with_known_class().weights.any():
        return {}
    if data.schema.class_attribute.is_numeric:
        return {
            Correlation: correlations(
                data.with_known_class(), data.schema.chosen_class, progress, signed=True
            )
        }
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
    names = "Minimum", "Median", "Maximum", "Mean"
    texts = _value_texts(attribute, [low, middle, high, mean])
    if attribute.kind == "date" and not np.isnan(deviation):
        spread = difference_text(attribute, deviation)
    else:
        spread = _number_text(deviation)
    return [*map(Statistic, names, texts), Statistic("Std. deviation", spread), *found]


def _value_texts(attribute: Attribute, values: list[float]) -> list[str]:
    if attribute.kind == "date":
        return mean_texts(attribute, values)
    texts = [_number_text(value) for value in values]
    low, high = min(values), max(values)
    are_close = 0 < high - low < 0.01 * abs(high) and (high - low < 0.01 or abs(high) >= 1e10)
    return number_texts(values, 3) if are_close else texts


def _number_text(value: float) -> str:
    """Use Weka's three decimals, unless that would hide the value."""
    if np.isnan(value):
        return "?"
    return short(value, 3) if 0.1 <= abs(value) < 1e10 else f"{value:z.3g}"


def _share(count: int, whole: int) -> str:
    return f"{count:,} ({share_text(count / whole, 0 if count * 100 >= whole else 1)})" if count else "0"
