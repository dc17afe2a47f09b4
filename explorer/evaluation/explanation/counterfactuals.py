"""The smallest changes to a row that change its predicted class (Wachter, Mittelstadt and Russell, 2017).

The size of a change is the share of the rows whose values it passes. Another label counts as a half.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.explanation.shapley.background import joined
from explorer.evaluation.explanation.variants import predict_variants, read_columns, sampled, usual_values
from explorer.evaluation.new_data.batch_predict import needed_part
from explorer.learners.base import UNCLASSIFIED, Model

MOST_ATTRIBUTES = 200
_ROWS = 2000
_VALUES_ALONE, _VALUES_IN_PAIRS = 100, 16
_ATTRIBUTES_IN_PAIRS = 6
_LISTED = 3
_SIZE_OF_A_LABEL = 0.5


class Step(NamedTuple):
    attribute: Attribute
    old: float
    new: float


class Counterfactual(NamedTuple):
    size: float
    steps: tuple[Step, ...]
    label: str
    """The class that is then predicted."""
    probability: float


def counterfactuals(
    model: Model, row: Dataset, data: Dataset, progress: Progress | None = None
) -> list[Counterfactual]:
    """For a dataset of one `row`, the smallest first. Only values that occur in `data` are tried."""
    target, (alone, in_pairs) = model.schema.class_attribute, (progress or Progress()).split(2)
    if target.is_numeric:
        raise UnsuitableData(f"{target.name} is a number, so there is no class to change")
    both = joined(needed_part(row, model), sampled(data, _ROWS))
    row, others = both.take([0]), both.take(slice(1, None))
    columns = [j for j in read_columns(model, row) if row.attributes[j].kind != "string"]
    if len(columns) > MOST_ATTRIBUTES:
        raise UnsuitableData(f"The model reads over {MOST_ATTRIBUTES} attributes, which are too many to try")
    if not columns:
        return []
    own, ordered = (
        {j: float(row.column(j)[0]) for j in columns},
        {j: np.sort(others.column(j)) for j in columns},
    )
    before = predict_variants(model, row, [{}], Progress(alone))[:, 0]
    label = model.decide(before)[0]

    def size_of(j: int, value: float) -> float:
        if math.isnan(own[j]) or not row.attributes[j].is_numeric:
            return _SIZE_OF_A_LABEL
        ends = ordered[j].searchsorted([own[j], value]) + ordered[j].searchsorted([own[j], value], "right")
        return float(abs(ends[1] - ends[0]) / 2 / len(others))

    def smallest(changes: list[dict[int, float]], found: Floats) -> list[Counterfactual]:
        """One for each attribute, or pair, that can change the class."""
        best: dict[tuple[int, ...], Counterfactual] = {}
        for change, chances, now in zip(changes, found, model.decide(found), strict=True):
            if now not in (label, UNCLASSIFIED):
                steps = tuple(Step(row.attributes[j], own[j], value) for j, value in change.items())
                size = sum(itertools.starmap(size_of, change.items()))
                if tuple(change) not in best or size < best[tuple(change)].size:
                    best[tuple(change)] = Counterfactual(size, steps, target.labels[now], float(chances[now]))
        return sorted(best.values(), key=lambda each: each.size)

    def values_of(j: int, count: int) -> list[float]:
        return [value for value in usual_values(others, j, count).tolist() if value != own[j]]

    changes = [{j: value} for j in columns for value in values_of(j, _VALUES_ALONE)]
    found = predict_variants(model, row, changes, alone)[:, 0]
    singles, lowest = smallest(changes, found)[:_LISTED], np.ones(len(row.attributes))
    np.minimum.at(lowest, np.array([min(change) for change in changes], np.intp), found[:, label])
    promising = {
        j: values_of(j, _VALUES_IN_PAIRS)
        for j in sorted(columns, key=lambda j: lowest[j])[:_ATTRIBUTES_IN_PAIRS]
    }
    changes = [
        {j: a, k: b}
        for j, k in itertools.combinations(promising, 2)
        for a in promising[j]
        for b in promising[k]
    ]
    pairs = smallest(changes, predict_variants(model, row, changes, in_pairs)[:, 0])
    return [*(pair for pair in pairs[:1] if not singles or pair.size < singles[0].size), *singles]
