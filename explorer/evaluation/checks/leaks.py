"""Which columns give the class away, singly or by a sum.

A good attribute is not a leak. Petal width leaves 6 % of ZeroR's errors on iris, and the best attribute of
vote leaves 11 %, so the limits here are below those.
"""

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
_MOST_TERMS = 12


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


@np.errstate(all="ignore")  # a column of huge values has no finite spread, and is left out
def terms_of_sum(rows: Dataset, attributes: list[int], progress: Progress) -> list[int]:
    """The few attributes whose sum, difference or exact weighted sum is the numeric class, if any."""
    columns = {j: rows.column(j) for j in attributes if rows.attributes[j].is_numeric}
    usable = [j for j, column in columns.items() if np.isfinite(column).mean() > 0.5]
    if not (rows.schema.class_attribute.is_numeric and len(usable) > 1 and len(rows) >= _FEWEST_ROWS):
        return []
    table = np.array([*(columns[j] for j in usable), rows.target])
    chosen: list[int] = []
    # Forward selection. Each round fits only the rows that have every chosen value.
    while len(chosen) < min(_MOST_TERMS, len(usable), len(rows) // 4):
        progress.check()
        chosen.append(_best_next_term(table, chosen))
        if _fit(table, chosen)[1] < _VARIANCE_LEFT_BY_WEIGHTED_SUM:
            break
    # A term may have been of use only until the true ones were found.
    limit = max(2 * _fit(table, chosen)[1], _VARIANCE_LEFT_BY_WEIGHTED_SUM / 1000)
    for term in list(chosen):
        if _fit(table, rest := [other for other in chosen if other != term])[1] <= limit:
            chosen = rest
    weights, variance_left = _fit(table, chosen)
    is_plain = np.allclose(np.abs(weights), 1, atol=0.02)
    is_sum = variance_left < (_VARIANCE_LEFT_BY_SUM if is_plain else _VARIANCE_LEFT_BY_WEIGHTED_SUM)
    return sorted(usable[term] for term in chosen) if is_sum else []


def _complete_rows(table: Floats, chosen: list[int]) -> Floats:
    """The rows with a value for the class and each chosen term, centred. Other gaps are given the mean."""
    part = table[:, np.isfinite(table[[*chosen, -1]]).all(axis=0)]
    is_known = np.isfinite(part)
    means = part.sum(axis=1, where=is_known, keepdims=True) / is_known.sum(axis=1, keepdims=True)
    return np.where(np.isfinite((part - means) ** 2), part - means, 0)


def _best_next_term(table: Floats, chosen: list[int]) -> int:
    """The one most correlated with the class, once the chosen terms' part is taken out of both."""
    part = _complete_rows(table, chosen)
    basis = np.linalg.qr(part[chosen].T)[0]
    residuals = part - part @ basis @ basis.T
    squares = (residuals[:-1] ** 2).sum(axis=1)
    is_new = squares > 1e-12 * (part[:-1] ** 2).sum(axis=1)
    gains = np.nan_to_num(np.where(is_new, (residuals[:-1] @ residuals[-1]) ** 2 / squares, 0))
    gains[chosen] = -1
    return int(gains.argmax())


def _fit(table: Floats, chosen: list[int]) -> tuple[Floats, float]:
    """The least-squares weights of these terms, and the share of the class's variance that they leave."""
    part = _complete_rows(table[[*chosen, -1]], list(range(len(chosen))))
    terms, target = part[:-1].T, part[-1]
    if len(target) < max(_FEWEST_ROWS, 4 * len(chosen)) or not 0 < target @ target < np.inf:
        return np.zeros(len(chosen)), 1.0
    weights = np.linalg.lstsq(terms, target, rcond=None)[0]
    return weights, float(((target - terms @ weights) ** 2).sum() / (target @ target))
