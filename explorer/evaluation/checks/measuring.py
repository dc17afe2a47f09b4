"""Running each suspect's stricter test. A check fires only if the score falls by more than its spread."""

import dataclasses
import math

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.fold_keys import FoldKeys
from explorer.evaluation.checks.check import Check
from explorer.evaluation.checks.columns import shuffled
from explorer.evaluation.checks.suspects import Suspect, find_suspects
from explorer.evaluation.measures import Measures
from explorer.evaluation.protocols import CrossValidation, TimeFolds
from explorer.evaluation.run import Run, hold_out

_PARTS = 10
_FEW_COPIES = 0.25
_LEAST_SHARE_OF_LEAD = 0.01
"""A fall must be this share of the lead over the baseline. Rounding errors have a tiny spread too."""


def check_run(run: Run, progress: Progress) -> list[Check]:
    """`run.checks`, measured with this progress unless the run already has them."""
    if "checks" not in vars(run):
        run.checks = _all_checks(run, progress)
    progress.report(1)
    return run.checks


def _all_checks(run: Run, progress: Progress) -> list[Check]:
    """At most one check of each kind. The one with the largest fall is first."""
    searching, measuring, combining = progress.split([1, 9, 1])
    suspects = find_suspects(run.testbed, searching)
    checks: list[Check] = []
    for suspect, part in zip(suspects, measuring.split(len(suspects)), strict=True):
        if all(check.kind != suspect.kind for check in checks) and _is_worth_a_run(run, suspect):
            checks += _measured(run, suspect, part)
        part.report(1)
    if not checks and (both := _leak_with_other(suspects)):
        checks = _measured(run, both, combining)
    return sorted(checks, key=lambda check: run.criterion.advantage(check.score, run.score))


def _leak_with_other(suspects: list[Suspect]) -> Suspect | None:
    """Two faults can hide each other: when either is mended, the other keeps the score up."""
    if len(suspects) < 2 or suspects[-1].kind != "leak":
        return None
    other, leak = suspects[0], suspects[-1]
    return leak._replace(
        condition=f"{leak.condition}, and {other.condition}",
        reason=f"{leak.reason} {other.reason}",
        remedy=f"{leak.remedy}, and {other.remedy.lower()}",
        protocol=other.protocol,
    )


def _measured(run: Run, suspect: Suspect, progress: Progress) -> list[Check]:
    try:
        stricter = _stricter_run_if_worse(run, suspect, progress)
    except UserError:  # the learner cannot take the stricter test's rows
        return []
    if stricter is None:
        return []
    words = f"{run.score_text}, but {run.criterion.text(stricter.score)} {suspect.condition}."
    advice = suspect.reason, suspect.remedy, suspect.protocol, suspect.recipe
    return [Check(suspect.kind, suspect.columns, stricter.score, words, *advice)]


def _stricter_run_if_worse(run: Run, suspect: Suspect, progress: Progress) -> Run | None:
    turns_forward = isinstance(suspect.protocol, TimeFolds) and suspect.protocol != run.protocol
    preparing, testing, controlling = progress.split([1, 10, 10 * turns_forward])
    stricter = hold_out(run.learner, run.testbed.varied(preparing, suspect.protocol, suspect.recipe), testing)
    spread = _spread_over_random_parts(run) if run.spread is None else run.spread
    least = _LEAST_SHARE_OF_LEAD * abs(run.score - run.baseline.score)
    if not _falls(run, stricter, max(spread, least)):
        return None
    # Forward folds train on fewer rows. That alone lowers a score, and must not be blamed on time.
    if turns_forward and not _falls(_with_shuffled_times(stricter, controlling), stricter, least):
        return None
    return stricter


def _is_worth_a_run(run: Run, suspect: Suspect) -> bool:
    """Many tables have a few harmless copies. The run's own score on the other rows shows that at once."""
    if suspect.copied_row_ids is None or run.spread is None:
        return True
    has_copy = np.isin(run.predictions.row_ids, suspect.copied_row_ids)
    if has_copy.mean() > _FEW_COPIES:
        return True
    others = _in_parts(run, np.flatnonzero(~has_copy))
    return not run.criterion.advantage(run.score, others.score) <= run.spread / 2


def _falls(run: Run, stricter: Run, margin: float) -> bool:
    """Whether it falls by the margin and by two standard errors, since a perfect score has no spread."""
    two_errors = 2 * _spread_over_random_parts(stricter) / math.sqrt(_PARTS)
    return bool(run.criterion.advantage(run.score, stricter.score) > max(margin, two_errors))


def _spread_over_random_parts(run: Run) -> float:
    """The spread that the score would have if its test rows were ten folds."""
    spread = _in_parts(run, shuffled(len(run.predictions))).spread
    return math.inf if spread is None else spread


def _in_parts(run: Run, entries: Longs) -> Measures:
    """The measures of some of a run's predictions, cut into equal parts in this order."""
    tested = run.predictions
    per_row = ("row_ids", "weights", "actual", "distribution", "predicted")
    parts = dataclasses.replace(
        tested,
        **{name: getattr(tested, name)[entries] for name in per_row},
        part_sizes=np.array([len(part) for part in np.array_split(entries, _PARTS)]),
        priors=np.tile(tested.priors.mean(axis=0), (_PARTS, 1)),
        repeats=1,
    )
    return run.testbed.measures(parts)


def _with_shuffled_times(forward: Run, progress: Progress) -> Run:
    """A run on folds of the same sizes as `forward` has, but with the rows in no order."""
    rows = forward.testbed.rows
    assert rows.fold_keys is not None
    times = rows.fold_keys.by_row_id.copy()
    times[rows.row_ids] = times[rows.row_ids[shuffled(len(rows))]]
    testbed = forward.testbed.within(rows.with_fold_keys(FoldKeys("time", times)), CrossValidation())
    return hold_out(forward.learner, testbed, progress)
