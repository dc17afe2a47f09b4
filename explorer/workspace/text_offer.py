"""Data whose only input is text teaches a learner nothing. This finds the steps that turn it into words."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.filters.attribute_ranges import listing
from explorer.filters.base import Filter
from explorer.filters.edits.attributes import ChooseClass, Remove
from explorer.filters.edits.retype import Retype
from explorer.filters.text.string_to_word_vector import StringToWordVector
from explorer.filters.text.text_columns import holds_text
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS

_MOST_ATTRIBUTES = 20
_ROWS_TO_READ = 1000
_FEWEST_ROWS = 6
_MOST_CLASS_CODES = 10
_NEARLY_EMPTY = 0.95
_WORDS_TO_KEEP = 5000


class TextOffer(NamedTuple):
    message: str
    steps: tuple[Filter, ...]
    learner: Learner


def text_offer(data: Dataset) -> TextOffer | None:
    """An offer, if the data has text, one attribute to predict, and otherwise only IDs and empty columns."""
    if len(data.attributes) > _MOST_ATTRIBUTES or len(data) < _FEWEST_ROWS:
        return None
    rows = data.take(slice(None, None, max(len(data) // _ROWS_TO_READ, 1)))
    texts, useless, others = list[Attribute](), list[Attribute](), list[int]()
    for j, attribute in enumerate(data.attributes):
        column = rows.column(j)
        known = column[~np.isnan(column)]
        if len(known) <= (1 - _NEARLY_EMPTY) * len(column):
            useless.append(attribute)
        elif holds_text(rows, j):
            texts.append(attribute)
        elif attribute.kind == "string" or (j != data.schema.class_index and _is_id(known)):
            useless.append(attribute)
        else:
            others.append(j)
    if not texts or len(others) != 1:
        return None
    return _offer(data, texts, useless, others[0])


def _is_id(values: Floats) -> bool:
    return len(set(values)) == len(values) and _are_whole(values)


def _are_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def _offer(data: Dataset, texts: list[Attribute], useless: list[Attribute], class_index: int) -> TextOffer:
    target, values = data.attributes[class_index], data.column(class_index)
    values = np.unique(values[~np.isnan(values)])
    is_coded = target.kind == "numeric" and len(values) <= _MOST_CLASS_CODES and _are_whole(values)
    steps: list[Filter] = []
    if class_index != data.schema.class_index:
        steps.append(ChooseClass(target.name))
    if is_coded:
        steps.append(Retype((target.name,), kind="nominal"))
    if useless:
        steps.append(Remove(_names(useless)))
    if labelled := [text for text in texts if text.is_nominal]:
        steps.append(Retype(_names(labelled), kind="string"))
    steps.append(StringToWordVector(words_to_keep=_WORDS_TO_KEEP, lower_case=True, counts=True))
    message = (
        f"The only input is text ({listing(_names(texts))}). Learners can use it once it is cut into words."
    )
    if class_index != data.schema.class_index:
        message += f" The class will be {target.name}."
    if useless:
        message += f" This will leave out {listing(_names(useless))}."
    learner = "NaiveBayesMultinomial" if target.is_nominal or is_coded else "CART"
    return TextOffer(message, tuple(steps), LEARNERS.parse(learner))


def _names(attributes: list[Attribute]) -> tuple[str, ...]:
    return tuple(attribute.name for attribute in attributes)
