"""When a tab's work runs: live after each tweak while that is quick, and otherwise at Start."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from explorer.core.errors import Cancelled, UnsuitableData
from explorer.core.jit.cache import is_compiling
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.workspace.document import Document
from explorer.workspace.history import Entry, History, Result, Setup
from explorer.workspace.jobs import Jobs
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.stopwatch import Stopwatch
from explorer.workspace.throttle import Throttle

LONGEST_LIVE_RUN = 2.0
"""Seconds."""
MOST_CELLS_RUN_UNASKED = 1_500_000
"""With more, a scheme is not run live until Start has shown that it is quick."""


class Notice(NamedTuple):
    text: str = ""
    is_refusal: bool = False


@dataclass(eq=False)
class _Request:
    setup: Setup
    ticket: int
    """A result is shown only if nothing with a later ticket has been."""
    keep: bool
    left_out: list[str] | None = None
    """If it is one of many, the names of those that did not suit the data."""
    stopwatch: Stopwatch | None = None


class Runner(Generic[Result]):
    def __init__(
        self,
        jobs: Jobs,
        document: Document,
        problem: Observed[Problem | None],
        settings: Sequence[Observed[Any]],
        perform: Callable[[Setup, Result | None, Progress], Result],
    ) -> None:
        """`settings` are the scheme and then the conditions, each a Configurable.

        `perform` runs on a worker. For a live run it is also given any earlier result that differs only in
        its scheme, whose preparations it may reuse.
        """
        self.history: History[Result] = History()
        self.settings = settings
        self.live = Observed(True)
        self.notice = Observed(Notice())
        """Why there is no result for the settings as they stand."""
        self._jobs, self._document, self._problem, self.perform = jobs, document, problem, perform
        self._live_lane, self._kept_lane = object(), object()
        self._trying_lane, self._throttle = object(), Throttle(jobs)
        self._claimed_lanes: list[object] = []
        self._tickets = itertools.count(1)
        self._shown_ticket = 0
        self._live_request: _Request | None = None
        self._answered: Setup | None = None
        self._is_restoring = False
        self._seconds: dict[tuple[type, ...], float] = {}
        self._source = document.value.source if document.value else None
        document.watch(self._leave_old_data)

    @property
    def setup(self) -> Setup | None:
        """The open data and the settings as they stand."""
        scheme, *conditions = (setting.value for setting in self.settings)
        return Setup.of(self._document.value, scheme, tuple(conditions)) if self._document.value else None

    @property
    def is_busy(self) -> bool:
        return any(map(self._jobs.is_busy, self._lanes))

    @property
    def _lanes(self) -> list[object]:
        return [self._live_lane, self._kept_lane, self._throttle, self._trying_lane, *self._claimed_lanes]

    def follow_settings(self) -> None:
        """Call after any change to the settings or the data, while someone is looking."""
        setup = self.setup
        if setup is None or setup == self._answered or self._is_restoring:
            return
        if self._lets_live_run_finish(setup):
            return
        self._answered = setup
        self._drop_live_run()
        if known := self.history.find(setup):
            self._display(known)
        elif not self.live.value:
            self.notice.set(Notice("Press Start to run these settings."))
        elif reason := self._reason_to_wait(setup):
            self.notice.set(Notice(f"{reason}, so Live waits for Start."))
        else:
            self._throttle.job_started()
            self._live_request = self._submit(self._live_lane, _Request(setup, next(self._tickets), False))

    def set_live(self, live: bool) -> None:
        self.live.set(live)
        self._answered = None
        self.follow_settings()

    def start(self) -> None:
        """Keep the result of the settings as they stand, which a live run may already have found."""
        setup, live = self.setup, self.history.provisional
        if setup is None:
            return
        self._answered = setup
        if self._live_request and self._live_request.setup == setup and not self._live_request.keep:
            self._live_request.keep = True
            return
        self._drop_live_run()
        if live and live.setup == setup:
            self.add(live)
        else:
            self._submit(self._kept_lane, _Request(setup, next(self._tickets), True))

    def try_each(self, schemes: Sequence[Configurable]) -> None:
        """Keep a result for each scheme that suits the data and has none yet. The views stay as they are."""
        if setup := self.setup:
            self._jobs.drop(self._trying_lane)
            kept, left_out = [entry.setup for entry in self.history.kept], list[str]()
            for each in map(setup.with_scheme, schemes):
                if each not in kept:
                    self._submit(self._trying_lane, _Request(each, 0, True, left_out))

    def stop(self) -> None:
        self._jobs.stop(*self._lanes)

    def add(self, entry: Entry[Result]) -> None:
        """Keep and show a result that is ready."""
        self._shown_ticket = next(self._tickets)
        self.notice.set(Notice())
        self.history.keep(entry, True)

    def show(self, entry: Entry[Result]) -> None:
        """Bring back a result and, if it is of the open data, its settings."""
        self._drop_live_run()
        if entry.setup and entry.setup.source is self._source:
            self._set_quietly((entry.setup.scheme, *entry.setup.conditions))
        self._answered = self.setup
        self._display(entry)

    def restore(
        self, values: Sequence[Configurable], kept: Sequence[Entry[Result]], shown: int | None
    ) -> None:
        """Take up saved work in place of all that is here or running. `shown` is an entry's number."""
        self._drop_live_run()
        self._jobs.drop(*self._lanes)
        self.history.start_from(kept)
        self._set_quietly(values)
        self._answered = None
        if entry := next((entry for entry in kept if entry.number == shown), None):
            self._answered = self.setup
            self._display(entry)
        # A copy counts as a change, which whoever is looking answers with `follow_settings`.
        self.settings[0].set(values[0].replace())

    def _set_quietly(self, values: Sequence[Configurable]) -> None:
        """So that nothing runs on some of the new settings and some of the old."""
        self._is_restoring = True
        for setting, value in zip(self.settings, values, strict=True):
            setting.set(value)
        self._is_restoring = False

    def _display(self, entry: Entry[Result]) -> None:
        self._shown_ticket = next(self._tickets)
        self.notice.set(Notice())
        self.history.shown.set(entry)

    def _lets_live_run_finish(self, setup: Setup) -> bool:
        """A young one may, or a steady drag would never see a result. The settings are followed after it."""
        request = self._live_request
        if request is None or request.keep or _kind(request.setup) != _kind(setup):
            return False
        return self._throttle.postpone(self.follow_settings)

    def _reason_to_wait(self, setup: Setup) -> str:
        seconds = self._seconds.get(_kind(setup))
        if seconds is None:
            cells = len(setup.source) * len(setup.source.attributes)
            return "The data is large" if cells > MOST_CELLS_RUN_UNASKED else ""
        return f"A run takes over {LONGEST_LIVE_RUN:g} seconds" if seconds > LONGEST_LIVE_RUN else ""

    def _submit(self, lane: object, request: _Request) -> _Request:
        setup = request.setup
        alike = (e for e in self.history.entries.value if e.setup and e.setup.differs_only_in_scheme(setup))
        earlier = None if request.keep else next((entry.result for entry in reversed(list(alike))), None)

        def work(progress: Progress) -> Entry[Result]:
            stopwatch = request.stopwatch = Stopwatch()
            return Entry(self.perform(setup, earlier, progress), setup, stopwatch.seconds)

        self.notice.set(Notice())
        self._jobs.queue(
            lane,
            f"Running {setup.scheme.scheme_name()}",
            work,
            lambda entry: self._finish(request, entry),
            lambda error: self._fail(request, error),
        )
        return request

    def _drop_live_run(self) -> None:
        """One that Start has claimed runs on. One that has run long shows that its like are slow."""
        request, self._live_request = self._live_request, None
        self._throttle.reset()
        if request is None:
            return
        if request.keep:
            self._claimed_lanes = [*filter(self._jobs.is_busy, self._claimed_lanes), self._live_lane]
            self._live_lane = object()
        elif request.stopwatch and request.stopwatch.seconds > LONGEST_LIVE_RUN and not is_compiling():
            self._seconds[_kind(request.setup)] = request.stopwatch.seconds
        self._jobs.drop(self._live_lane)

    def _finish(self, request: _Request, entry: Entry[Result]) -> None:
        is_open = request.setup.source is self._source
        is_newest = self._settle(request)
        if is_open and entry.seconds is not None:
            self._seconds[_kind(request.setup)] = entry.seconds
        if request.keep:
            self.history.keep(entry, is_newest or (is_open and self.history.shown.value is None))
        elif is_newest:
            self.history.offer(entry)
        if self._live_request is None:
            self._throttle.release()

    def _fail(self, request: _Request, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self._live_request = None if request is self._live_request else self._live_request
            self.notice.set(Notice("Stopped."))
        elif request.left_out is not None and isinstance(error, UnsuitableData):
            request.left_out.append(request.setup.scheme.scheme_name())
            self.notice.set(Notice(f"Left out, as they do not suit the data: {', '.join(request.left_out)}."))
        else:
            problem = Problem.of(error)
            is_newest = self._settle(request)
            if is_newest:
                self.history.remove(self.history.provisional)
                self.history.shown.set(None)
                self.notice.set(Notice(problem.message, True))
            if problem.details or not is_newest:
                self._problem.set(problem)

    def _settle(self, request: _Request) -> bool:
        """Whether the request's outcome is to be shown."""
        if request is self._live_request:
            self._live_request = None
        is_newest = request.ticket > self._shown_ticket
        self._shown_ticket = max(self._shown_ticket, request.ticket)
        return is_newest

    def _leave_old_data(self) -> None:
        """Kept runs finish and stay in the history, but none is shown until it is asked for."""
        source = self._document.value.source if self._document.value else None
        if source is not self._source:
            self._drop_live_run()
            self._source, self._answered, self._shown_ticket = source, None, next(self._tickets)
            self._seconds.clear()
            self.notice.set(Notice())
            self.history.remove(self.history.provisional)
            self.history.chosen.set(())
            shown = self.history.shown.value
            self.history.shown.set(None if shown and shown.setup else shown)


def _kind(setup: Setup) -> tuple[type, ...]:
    """Setups of one kind are expected to take about as long as each other."""
    return tuple(map(type, (setup.scheme, *setup.conditions)))
