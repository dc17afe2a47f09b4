"""Which columns say when each row happened, and whether the class changes with them."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.checks.columns import Candidate, ranks, sample
from explorer.evaluation.checks.leaks import gives_class_away

_TIME_WORDS = frozenset({"date", "datetime", "timestamp"})
_CYCLES = {"hour": 24, "day": 31, "week": 53, "month": 12, "quarter": 4}
"""Up to these numbers of values, the column may go round and round."""
_VAGUE_WORDS = frozenset({"t", "time", "step", "year", "yr", "period", *_CYCLES})
"""`time` may be how long something took. It counts only if the file is in its order."""
_NOT_OF_THE_ROW = frozenset({"birth", "birthdate", "birthday", "born", "dob", "built", "founded", "per"})

_EARLIEST_YEAR = 1500
_FEWEST_TIMES = 4
_MOST_MISSING = 0.1
_PERIODS, _MOST_ROWS_PER_PERIOD, _MOST_ATTRIBUTES = 10, 500, 30
_CHI_SQUARED_LIMIT, _Z_LIMIT = 30, 3.3
"""Chance passes each of these about once in 2,000 times."""


def time_columns(columns: list[Candidate], data: Dataset, progress: Progress) -> list[Candidate]:
    """The likeliest is first: one by which the file is sorted, then a date, then one of many values."""
    found, some_rows = [], sample(data)
    for column in columns:
        progress.check()
        if not column.attribute.is_numeric or _NOT_OF_THE_ROW.intersection(column.words):
            continue
        sampled = column.values(some_rows)
        times = len(np.unique(sampled[~np.isnan(sampled)]))
        if times < _FEWEST_TIMES or np.isnan(sampled).mean() > _MOST_MISSING:
            continue
        values = column.values(data)
        if _has_time_name(column, values, times):
            found.append(((is_sorted(values), column.attribute.kind == "date", times), column))
        # A file that is sorted by its class has row numbers too, but they are no time.
        elif _counts_rows(values) and not gives_class_away(column.attribute, sampled, some_rows):
            found.append(((False, False, 0), column))
    return [column for _, column in sorted(found, key=lambda pair: pair[0], reverse=True)]


def changes_with_time(times: Floats, data: Dataset) -> bool:
    """Whether the class, or its relation to an attribute, differs by period or is alike in neighbours."""
    known = np.flatnonzero(~np.isnan(times) & ~np.isnan(data.target))
    periods = np.array_split(known[np.argsort(times[known], kind="stable")], _PERIODS)
    periods = [period[:_MOST_ROWS_PER_PERIOD] for period in periods]
    rows, sizes = data.take(np.concatenate(periods)), np.array([len(period) for period in periods])
    if not sizes.all():
        return False
    target = _standard_scores(rows, rows.schema.chosen_class)
    products = [target * _standard_scores(rows, j) for j in rows.schema.predictors[:_MOST_ATTRIBUTES]]
    for series in map(_standardized, (target, *products)):
        chi_squared = (np.add.reduceat(series, sizes.cumsum() - sizes) ** 2 / sizes).sum()
        autocorrelation = (series[1:] * series[:-1]).mean()
        if chi_squared > _CHI_SQUARED_LIMIT or autocorrelation * np.sqrt(len(rows)) > _Z_LIMIT:
            return True
    return False


def _standard_scores(rows: Dataset, attribute: int) -> Floats:
    """Of the ranks, so that outliers do not count. Labels are ranked by their codes."""
    return _standardized(ranks(rows.column(attribute)))


def _standardized(values: Floats) -> Floats:
    """With mean 0 and variance 1, or all 0. A missing value becomes 0."""
    is_known = ~np.isnan(values)
    centred = np.where(is_known, values - values[is_known].sum() / max(is_known.sum(), 1), 0)
    return centred / (centred.std() or 1)


@np.errstate(invalid="ignore", over="ignore")
def is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return not (steps < 0).any() or not (steps > 0).any()


def _has_time_name(column: Candidate, values: Floats, times: int) -> bool:
    if column.attribute.kind == "date" or _TIME_WORDS.intersection(column.words):
        return True
    if "year" in column.words and np.nanmin(values) > _EARLIEST_YEAR:
        return True
    if any(times > _CYCLES.get(word, times) for word in column.words):
        return True
    return bool(_VAGUE_WORDS.intersection(column.words)) and is_sorted(values)


def _counts_rows(values: Floats) -> bool:
    return bool((values[1:] == values[:-1] + 1).all())
