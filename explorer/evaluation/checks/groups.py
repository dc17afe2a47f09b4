"""Which columns name a subject, such as a patient, who has several rows.

A mere category, such as a colour, is not a subject: new rows will have the same colours. A subject shows
itself by the column's name, or by rows that are alike in their other attributes too.
"""

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.checks.columns import SAMPLED_ROWS, Candidate, ranks, shuffled

_SUBJECTS = frozenset({
    "account", "animal", "author", "client", "customer", "device", "donor", "driver", "employee", "household",
    "machine", "member", "participant", "patient", "person", "player", "respondent", "session", "speaker",
    "student", "subject", "user", "writer",
})  # fmt: skip
_ID_WORDS = frozenset({"id", "uuid", "guid", "key"})
_NUMBER_WORDS = frozenset({"no", "nr", "num", "number", "code", "name"})

_FEWEST_NAMED_GROUPS, _FEWEST_GROUPS, _MANY_GROUPS = 5, 10, 20
_LEAST_SHARE_IN_GROUPS = 0.1
_LARGEST_GROUP_SHARE = 0.25
_LARGE_GROUP = 50
"""A few groups of more rows than this are categories."""
_MOST_COLUMNS_COMPARED = 30
_FEWEST_PAIRS = 20
_ALIKE, _NEARLY_EQUAL = 0.3, 0.9


def subject_columns(
    columns: list[Candidate], data: Dataset, first_copies: Ints, progress: Progress
) -> list[tuple[Candidate, int]]:
    """The columns and their numbers of groups. Those with a telling name are first."""
    named = [column for column in columns if _has_subject_name(column)]
    unnamed = [column for column in columns if column not in named][:_MOST_COLUMNS_COMPARED]
    head, found = data.take(slice(SAMPLED_ROWS)), []
    for column in (*named, *unnamed):
        progress.check()
        if not _may_hold_codes(column, head):
            continue
        values = column.values(data)
        sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
        if sizes[sizes > 1].sum() < _LEAST_SHARE_IN_GROUPS * len(data):
            continue
        if column in named:
            is_subject = len(sizes) >= _FEWEST_NAMED_GROUPS
        else:
            is_subject = _has_alike_rows(column, data, values, sizes, first_copies)
        if is_subject:
            found.append((column, len(sizes)))
    return found


def _has_subject_name(column: Candidate) -> bool:
    """Such as `patient`, `shop_id` or `customerNo`, but not `patient_age`."""
    *before, last = column.words
    if last in _NUMBER_WORDS:
        return bool(before) and before[-1] in _SUBJECTS
    return last in _ID_WORDS or (last in _SUBJECTS and before[-1:] != ["per"])


def _may_hold_codes(column: Candidate, rows: Dataset) -> bool:
    if column.attribute.kind == "numeric":
        values = column.values(rows)
        return not (values > np.floor(values)).any()
    return len(column.attribute.labels) >= _FEWEST_NAMED_GROUPS


def _has_alike_rows(
    column: Candidate, data: Dataset, values: Floats, sizes: Longs, first_copies: Ints
) -> bool:
    if len(sizes) < _FEWEST_GROUPS or sizes.max() > _LARGEST_GROUP_SHARE * sizes.sum():
        return False
    if len(sizes) < _MANY_GROUPS and sizes.mean() > _LARGE_GROUP:
        return False
    # Copies are alike whatever the column, and have a check of their own.
    usable = np.flatnonzero(~np.isnan(values) & (first_copies == np.arange(len(data))))
    triples = _triples(values, usable)
    if triples.shape[1] < _FEWEST_PAIRS:
        return False
    rows, own = data.take(triples.ravel()), data.schema.find(column.attribute.name)
    others = [j for j in data.schema.predictors if j != own][:_MOST_COLUMNS_COMPARED]
    likenesses = np.array([_likeness(rows, j) for j in others])
    likenesses = likenesses[~np.isnan(likenesses)]
    # One attribute is not enough: it may only restate this one, as a country does a city.
    if (likenesses > _ALIKE).sum() >= 2 and likenesses.mean() > _ALIKE:
        return True
    # A few labels that fix the class are a leak. So is a number that restates a numeric class.
    if column.attribute.is_numeric and data.schema.class_attribute.is_numeric:
        return False
    has_many_groups = len(sizes) >= max(_MANY_GROUPS, 3 * data.schema.class_count)
    return has_many_groups and _likeness(rows, data.schema.chosen_class) > _NEARLY_EQUAL


def _triples(values: Floats, usable: Longs) -> Longs:
    """Three lists of positions: a row, another row of its group, and a row of the next group.

    The *next* group is used because rows of one age are alike too, but no more than rows a year apart.
    """
    positions = usable[shuffled(len(usable))]
    positions = positions[np.argsort(values[positions], kind="stable")]
    _, starts, groups, sizes = np.unique(values[positions], True, True, True)
    places = np.flatnonzero((groups[:-1] == groups[1:]) & (groups[:-1] < len(sizes) - 1))
    places = places[shuffled(len(places))[:SAMPLED_ROWS]]
    next_groups = groups[places] + 1
    strangers = starts[next_groups] + places % sizes[next_groups]
    return positions[np.array([places, places + 1, strangers])]


def _likeness(triples: Dataset, attribute: int) -> float:
    """1 if the rows of a group have equal values, and about 0 if they differ as much as strangers do."""
    is_numeric, values = triples.attributes[attribute].is_numeric, triples.column(attribute)
    table = (ranks(values) if is_numeric else values).reshape(3, -1)
    row, *others = table[:, ~np.isnan(table).any(axis=0)]
    within, between = (((row - other) ** 2 if is_numeric else row != other).sum() for other in others)
    return float(1 - within / between) if between else np.nan
