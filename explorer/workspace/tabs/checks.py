"""Checking the shown run in the background, whenever no other run is busy, and adopting a stricter test."""

import time
import weakref
from functools import partial
from typing import NamedTuple

from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.evaluation.checks.check import Check
from explorer.evaluation.checks.measuring import check_run
from explorer.evaluation.checks.suspects import find_suspects, known_suspects
from explorer.evaluation.protocols import CrossValidation, GroupFolds, TimeFolds
from explorer.evaluation.run import Run
from explorer.workspace.jobs import wait_until
from explorer.workspace.observed import Observed
from explorer.workspace.runner import STOPPED
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.classify import ClassifyState

CHECKING = "Checking the score"
_PAUSE = 0.2
"""Seconds. While a slider is dragged, the next tweak comes sooner than this, and no stricter test starts."""


class CheckStatus(NamedTuple):
    checks: tuple[Check, ...] = ()
    """Those of the shown run."""
    awaited: int = 0
    """While it is being checked: how many checks fired before the last tweak."""
    was_stopped: bool = False


class CheckState:
    def __init__(self, workspace: SharedState, classify: ClassifyState) -> None:
        self.status = Observed(CheckStatus())
        self._workspace, self._classify = workspace, classify
        self._results: weakref.WeakKeyDictionary[Run, CheckStatus] = weakref.WeakKeyDictionary()
        self._shown: Run | None = None
        self._in_hand: Run | None = None
        """The run that a job is checking."""
        self._source: object = None
        workspace.run.watch(self._show_run)
        workspace.jobs.active.watch(self._give_way)
        workspace.jobs.last_done.watch(self._start_or_pause)
        classify.runner.notice.watch(self._follow_notice)
        workspace.document.watch(self._forget_column)

    @property
    def reason_not_to_adopt(self) -> str | None:
        run, current = self._shown, self._workspace.document.value
        if run and current and run.data is current.source and run.recipe == current.recipe:
            return None
        return "This run was made with other data or another recipe"

    def adopt(self, check: Check) -> None:
        """Take the check's test and recipe, and run the learner with it. Undo restores the recipe."""
        document, runner = self._workspace.document, self._classify.runner
        if check.recipe == document.recipe:
            self._classify.protocol.set(check.protocol)
            runner.start()
            return

        def start_once() -> None:
            stop_watching()
            if document.recipe == check.recipe:
                self._classify.protocol.set(check.protocol)
                runner.start()

        stop_watching = document.watch(start_once)
        document.set_recipe(check.recipe)

    def resume(self) -> None:
        """Check the shown run after all, although the user stopped that."""
        if self._shown:
            self._results.pop(self._shown, None)
            self._show_run()

    def _show_run(self) -> None:
        earlier, run, status = self._shown, self._workspace.run.value, self.status.value
        self._shown = run
        if run and known_suspects(run.testbed) == []:
            self._results[run] = CheckStatus()
        is_tweak = run and earlier and run.testbed is earlier.testbed
        waiting = CheckStatus(awaited=(len(status.checks) or status.awaited) if is_tweak else 0)
        self.status.set(self._results.get(run, waiting) if run else waiting)
        self._start_or_pause()

    def _give_way(self) -> None:
        if self._classify.runner.is_busy:
            self._start_or_pause()

    def _follow_notice(self) -> None:
        """When the user stops a run, the check that was waiting for it must not start in its place."""
        if self._classify.runner.notice.value is STOPPED and self._shown:
            self._results.setdefault(self._shown, CheckStatus(was_stopped=True))
        self._show_run()

    def _start_or_pause(self) -> None:
        is_due = self._shown and self._shown not in self._results and not self._classify.runner.is_busy
        run, jobs = self._shown if is_due else None, self._workspace.jobs
        if run is self._in_hand:
            return
        self._in_hand = run
        if run is None:
            jobs.drop(CHECKING)
        else:
            done, failed = partial(self._finish, run), partial(self._fail, run)
            jobs.latest(CHECKING, CHECKING, partial(_check, run), done, failed)

    def _finish(self, run: Run, status: CheckStatus) -> None:
        self._results[run] = status
        self._show_run()

    def _fail(self, run: Run, error: BaseException) -> None:
        self._finish(run, CheckStatus(was_stopped=isinstance(error, Cancelled)))
        self._workspace.jobs.report(error)

    def _forget_column(self) -> None:
        """Return to ordinary folds when data is opened that lacks the column of groups or times."""
        current, protocol = self._workspace.document.value, self._classify.protocol.value
        if current is None or current.source is self._source:
            return
        self._source = current.source
        if isinstance(protocol, GroupFolds | TimeFolds) and all(
            data.schema.find(protocol.column) is None for data in (current.source, current.data)
        ):
            self._classify.protocol.set(CrossValidation())


def _check(run: Run, progress: Progress) -> CheckStatus:
    deadline = time.monotonic() + _PAUSE
    if find_suspects(run.testbed, Progress(progress)):
        wait_until(deadline, progress)
    return CheckStatus(tuple(check_run(run, progress)))
