"""Which columns give the class away, singly or by a sum.

A good attribute is not a leak. Petal width leaves 6 % of ZeroR's errors on iris, and the best attribute of
vote leaves 11 %, so the limits here are below those.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Bools, Floats, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.checks.columns import ranks

_FEWEST_ROWS, _FEWEST_ERRORS = 12, 5
"""With fewer rows, or fewer errors by ZeroR, a column may fit the class by chance."""
_FEW_VALUES, _MANY_CLASSES = 10, 50
_ERRORS_LEFT_BY_LABELS, _ERRORS_LEFT_BY_ORDER = 0.08, 0.05
_VARIANCE_LEFT_BY_ONE = 0.005
_VARIANCE_LEFT_BY_SUM, _VARIANCE_LEFT_BY_WEIGHTED_SUM = 1e-3, 1e-6
_MOST_TERMS, _MOST_ATTRIBUTES_FITTED = 12, 100


def gives_class_away(attribute: Attribute, values: Floats, rows: Dataset) -> bool:
    """Whether the class follows from these values almost without error. The rows are in a random order."""
    if len(rows) < _FEWEST_ROWS:
        return False
    if rows.schema.class_attribute.is_numeric:
        return attribute.is_numeric and _variance_left(values, rows.target) < _VARIANCE_LEFT_BY_ONE
    classes = np.unique(rows.classes, return_inverse=True)[1]
    usual_errors = len(rows) - np.bincount(classes).max()
    if usual_errors < _FEWEST_ERRORS:
        return False
    levels, codes = np.unique(values, return_inverse=True)  # missing is one more value
    if not attribute.is_numeric or len(levels) <= _FEW_VALUES or classes.max() >= _MANY_CLASSES:
        return _errors_by_label(codes, classes) <= _ERRORS_LEFT_BY_LABELS * usual_errors
    return _errors_by_order(codes, np.isnan(values), classes) <= _ERRORS_LEFT_BY_ORDER * usual_errors


def _errors_by_label(codes: Longs, classes: Longs) -> int:
    """Each value predicts its commonest class. A value that only one row has predicts nothing."""
    class_count = classes.max() + 1
    cells, counts = np.unique(codes * class_count + classes, return_counts=True)
    commonest = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(commonest, cells // class_count, counts)
    return int(len(classes) - commonest[commonest > 1].sum())


def _errors_by_order(codes: Longs, is_missing: Bools, classes: Longs) -> int:
    """Each class takes one interval, in the order of their means. Missing values predict their commonest."""
    right_if_missing = np.bincount(classes[is_missing]).max(initial=0)
    known_codes, known = codes[~is_missing], classes[~is_missing]
    means = np.bincount(known, known_codes) / np.maximum(np.bincount(known), 1)
    # `right[cut]` is the most rows below that cut that the classes so far can get right.
    right = np.zeros(codes.max() + 2, np.int64)
    for label in np.argsort(means):
        below = np.bincount(known_codes[known == label] + 1, minlength=len(right)).cumsum()
        right = below + np.maximum.accumulate(right - below)
    return int(len(classes) - right[-1] - right_if_missing)


def _variance_left(values: Floats, target: Floats) -> float:
    """1 less the square of Spearman's rank correlation, which also finds a logarithm of the class."""
    is_known = ~np.isnan(values)
    if is_known.sum() < max(_FEWEST_ROWS, len(values) / 2):
        return 1.0
    pair = np.array([ranks(values[is_known]), ranks(target[is_known])])
    return 1.0 if (pair.std(axis=1) == 0).any() else float(1 - np.corrcoef(pair)[0, 1] ** 2)


def terms_of_sum(rows: Dataset, attributes: list[int], progress: Progress) -> list[int]:
    """The few attributes whose sum, difference or exact weighted sum is the numeric class, if any."""
    if not rows.schema.class_attribute.is_numeric or len(rows) < _FEWEST_ROWS:
        return []
    terms = _usable_terms(rows, attributes)
    fit = _least_squares(rows, terms)
    if fit.variance_left > _VARIANCE_LEFT_BY_SUM:
        return []
    # Backward elimination, from the term that matters least.
    limit = max(2 * fit.variance_left, _VARIANCE_LEFT_BY_WEIGHTED_SUM / 1000)
    for term in [terms[place] for place in np.argsort(np.abs(fit.standard_weights))]:
        progress.check()
        rest = [other for other in terms if other != term]
        if (without := _least_squares(rows, rest)).variance_left <= limit:
            terms, fit = rest, without
    is_plain = np.allclose(np.abs(fit.weights), 1, atol=0.02)
    is_sum = fit.variance_left < (_VARIANCE_LEFT_BY_SUM if is_plain else _VARIANCE_LEFT_BY_WEIGHTED_SUM)
    return sorted(terms) if is_sum and len(terms) <= _MOST_TERMS else []


@np.errstate(all="ignore")  # a column of huge values has no finite spread, and is left out
def _usable_terms(rows: Dataset, attributes: list[int]) -> list[int]:
    """As many numeric attributes as leave enough complete rows to fit. Those with fewest gaps come first."""
    columns = {j: rows.column(j) for j in attributes if rows.attributes[j].is_numeric}
    terms, is_complete = list[int](), np.ones(len(rows), bool)
    for j in sorted(columns, key=lambda j: np.isnan(columns[j]).sum())[:_MOST_ATTRIBUTES_FITTED]:
        is_known = is_complete & ~np.isnan(columns[j])
        has_enough_rows = is_known.sum() >= max(_FEWEST_ROWS, 3 * (len(terms) + 1))
        if has_enough_rows and 0 < columns[j][is_known].std() < np.inf:
            terms, is_complete = [*terms, j], is_known
    return terms


class _Fit(NamedTuple):
    weights: Floats
    standard_weights: Floats
    """For attributes and a class that are scaled to variance 1."""
    variance_left: float
    """As a share of the class's."""


@np.errstate(all="ignore")
def _least_squares(rows: Dataset, terms: list[int]) -> _Fit:
    """The class as a weighted sum of these attributes, in the rows that have them all."""
    table = np.array([*(rows.column(j) for j in terms), rows.target])
    table = table[:, ~np.isnan(table).any(axis=0)]
    spreads = table.std(axis=1)
    standard = (table.T - table.mean(axis=1)) / np.where(spreads > 0, spreads, 1)
    if not (terms and 0 < spreads[-1] < np.inf and np.isfinite(standard).all()):
        return _Fit(np.zeros(len(terms)), np.zeros(len(terms)), 1.0)
    inputs, target = standard[:, :-1], standard[:, -1]
    weights = np.linalg.lstsq(inputs, target, rcond=None)[0]
    return _Fit(
        weights * spreads[-1] / spreads[:-1], weights, float(((target - inputs @ weights) ** 2).mean())
    )
