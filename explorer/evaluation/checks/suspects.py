"""What in the data may flatter a score, and the stricter test that would tell. No learner runs here."""

import contextlib
import weakref
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.text.number_format import counted
from explorer.evaluation.checks.check import Kind
from explorer.evaluation.checks.columns import Candidate, candidates, sample
from explorer.evaluation.checks.copied_rows import copies_across, copies_within
from explorer.evaluation.checks.groups import subject_columns
from explorer.evaluation.checks.leaks import gives_class_away, terms_of_sum
from explorer.evaluation.checks.time_order import changes_with_time, is_sorted, time_columns
from explorer.evaluation.copies import copy_groups
from explorer.evaluation.protocols import (
    CopyFolds,
    CrossValidation,
    GroupFolds,
    PercentageSplit,
    Protocol,
    SuppliedTest,
    TimeFolds,
)
from explorer.evaluation.testbed import Testbed
from explorer.filters.attribute_ranges import listing
from explorer.filters.edits.attributes import Remove
from explorer.filters.recipe import Recipe

_FEWEST_ROWS = 12
_MOST_OF_A_KIND = 2
_UNSEEN_ROWS = "on rows that it has not seen a copy of"


class Suspect(NamedTuple):
    kind: Kind
    columns: list[str]
    condition: str
    """Ends the sentence "99 % correct, but 52 % …"."""
    reason: str
    remedy: str
    protocol: Protocol
    recipe: Recipe
    copied_row_ids: Ints | None = None
    """For copies among the folds: the rows that have one."""


_found: weakref.WeakKeyDictionary[Testbed, list[Suspect]] = weakref.WeakKeyDictionary()


def known_suspects(testbed: Testbed) -> list[Suspect] | None:
    """None until they have been looked for. Tweaks of a learner share a testbed, so it is searched once."""
    return _found.get(testbed)


def find_suspects(testbed: Testbed, progress: Progress) -> list[Suspect]:
    """Within each kind, the likeliest is first. Any leak is last."""
    if testbed not in _found:
        # A test on the training rows already has a stronger warning.
        is_checked = len(testbed.rows) >= _FEWEST_ROWS and not testbed.tests_training_rows
        _found[testbed] = _search(testbed, progress) if is_checked else []
    return _found[testbed]


def _search(testbed: Testbed, progress: Progress) -> list[Suspect]:
    rows, protocol, columns = testbed.rows, testbed.protocol, candidates(testbed)
    if isinstance(protocol, SuppliedTest):  # the user has chosen which subjects and times are tested
        return [*_copies_in_test_file(testbed, protocol, progress), *_leaks(testbed, columns, progress)]
    first_copies = copy_groups(rows, progress)
    subjects = subject_columns(columns, rows, first_copies, progress)
    times = time_columns(columns, rows, progress)
    in_use = protocol.column if isinstance(protocol, GroupFolds) else None
    suspects = [
        _groups(testbed, *each) for each in subjects[:_MOST_OF_A_KIND] if each[0].attribute.name != in_use
    ]
    if not isinstance(protocol, CopyFolds) and (copies := copies_within(rows, first_copies, progress)):
        reason = (
            f"{copies:,} of the {len(rows):,} rows are copies of others, so test rows are also in training."
        )
        has_copy = np.bincount(first_copies)[first_copies] > 1
        suspects.append(_copies_together(testbed, reason)._replace(copied_row_ids=rows.row_ids[has_copy]))
    if not isinstance(protocol, TimeFolds):
        likeliest = times[:_MOST_OF_A_KIND]
        suspects += [_time(testbed, each) for each in likeliest if changes_with_time(each.values(rows), rows)]
    # A subject or a time may fix the class too, but removing that column would not mend the test.
    explained = [column for column, _ in subjects] + [each for each in times if is_sorted(each.values(rows))]
    return [*suspects, *_leaks(testbed, [each for each in columns if each not in explained], progress)]


def _groups(testbed: Testbed, column: Candidate, count: int) -> Suspect:
    name = column.attribute.name
    return Suspect(
        "groups",
        [name],
        f"on a {name} that it has not met",
        f"The {len(testbed.rows):,} rows have only {count:,} values of {name}. "
        "A model can recognise a test row by the other rows of its group, which it was trained on.",
        "Test by group",
        GroupFolds(**_like(testbed.protocol), column=name),
        testbed.recipe,
    )


def _time(testbed: Testbed, column: Candidate) -> Suspect:
    name = column.attribute.name
    return Suspect(
        "time",
        [name],
        f"when it must predict later rows, by {name}",
        f"The data changes with {name}. Shuffled folds let a model learn from the future, "
        "which it cannot do in use.",
        "Test forward in time",
        TimeFolds(column=name),
        testbed.recipe,
    )


def _copies_together(testbed: Testbed, reason: str) -> Suspect:
    stricter = CopyFolds(**_like(testbed.protocol))
    return Suspect("copies", [], _UNSEEN_ROWS, reason, "Keep copies together", stricter, testbed.recipe)


def _copies_in_test_file(testbed: Testbed, protocol: SuppliedTest, progress: Progress) -> list[Suspect]:
    is_copy = copies_across(testbed.rows, testbed.tested, progress)
    if not is_copy.any():
        return []
    reason = f"The training data has copies of {is_copy.sum():,} of the {counted(len(is_copy), 'test row')}."
    if is_copy.all():
        return [_copies_together(testbed, reason)]
    stricter = protocol.replace(no_copies=True)
    return [Suspect("copies", [], _UNSEEN_ROWS, reason, "Leave out the copies", stricter, testbed.recipe)]


def _like(protocol: Protocol) -> dict[str, int]:
    """Options for folds that train on about as many rows as this test does, so that the scores compare."""
    if isinstance(protocol, CrossValidation):
        return {"folds": min(protocol.folds, CrossValidation().folds), "seed": protocol.seed}
    if isinstance(protocol, PercentageSplit):
        return {"folds": max(2, min(round(100 / (100 - protocol.percent)), CrossValidation().folds))}
    return {}


def _leaks(testbed: Testbed, columns: list[Candidate], progress: Progress) -> list[Suspect]:
    """One suspect for all such columns together, since any that stayed would hide the others' effect."""
    rows, names = sample(testbed.rows), {column.attribute.name for column in columns}
    attributes = [j for j in rows.schema.predictors if rows.attributes[j].name in names]
    singles = []
    for j in attributes:
        progress.check()
        if gives_class_away(rows.attributes[j], rows.column(j), rows):
            singles.append(j)
    terms = terms_of_sum(rows, [j for j in attributes if j not in singles], progress)
    if singles and not terms:  # one large term may pass for the whole sum
        terms = [j for j in terms_of_sum(rows, attributes, progress) if j not in singles]
    leaking = [rows.attributes[j].name for j in sorted([*singles, *terms])]
    if not leaking or (recipe := _without(testbed, leaking, progress)) is None:
        return []
    listed = " and ".join(leaking) if len(leaking) == 2 else listing(leaking)
    target, them = testbed.target.name, "them" if len(leaking) > 1 else "it"
    reason = (
        f"{target} can be {'calculated' if terms else 'read'} almost exactly from {listed}. "
        f"If you will not know {them} when you predict, remove {them}."
    )
    condition = f"without {listed}, which {'give' if len(leaking) > 1 else 'gives'} {target} away"
    return [Suspect("leak", leaking, condition, reason, f"Remove {them}", testbed.protocol, recipe)]


def _without(testbed: Testbed, names: list[str], progress: Progress) -> Recipe | None:
    """The recipe with a step that removes these attributes, in the last place where that works."""
    steps, removal = testbed.recipe.steps, Remove(tuple(names))
    for place in range(len(steps), -1, -1):
        recipe = Recipe((*steps[:place], removal, *steps[place:]))
        with contextlib.suppress(UserError):
            edited = recipe.edit(testbed.data, Progress(progress))
            transform, data = edited.remaining.fit(edited.data, Progress(progress))
            read = {edited.data.attributes[j].name for j in transform.needs(data.schema.predictors)}
            if read.isdisjoint(names) and edited.data.schema.class_attribute.name == testbed.target.name:
                return recipe
    return None
