"""Deciding when a tab runs its scheme: after each change if that is quick, and otherwise at Start."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from explorer.core.errors import Cancelled, UnsuitableData
from explorer.core.jit.cache import is_compiling
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stopwatch import Stopwatch
from explorer.core.text.number_format import duration
from explorer.workspace.document import Document
from explorer.workspace.history import Entry, History, Result, Setup
from explorer.workspace.jobs import Job, Jobs
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.throttle import Throttle

LONGEST_LIVE_RUN = 2.0
"""Seconds."""
MAX_LIVE_CELLS = 1_500_000
"""With more cells, a scheme runs live only after a run from Start has shown that it is quick."""


class Notice(NamedTuple):
    text: str = ""
    is_refusal: bool = False


STOPPED = Notice("Stopped.")


@dataclass(eq=False)
class _Request:
    setup: Setup
    ticket: int
    """Requests are numbered in order. A result is shown only if no later one has been shown."""
    keep: bool
    left_out: list[str] | None = None
    """For "Try all learners": the names of the schemes that did not suit the data."""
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
        """Why the current settings have no result."""
        self._jobs, self._document, self._problem, self.perform = jobs, document, problem, perform
        self.planned_seconds: Callable[[Setup], float] = lambda setup: 0.0
        """How long a run is sure to take, where that is known beforehand."""
        self.is_better: Callable[[Result, Result], bool] = lambda result, other: False
        """While all schemes are tried, the best result so far is shown."""
        self._leader: Entry[Result] | None = None
        self._live_queue, self._kept_queue = object(), object()
        self._trying_queue, self._throttle = object(), Throttle(jobs)
        self._claimed_queues: list[object] = []
        self._tickets = itertools.count(1)
        self._shown_ticket = 0
        self._live_request: _Request | None = None
        self._last_followed: Setup | None = None
        self._is_restoring = False
        self._seconds: dict[tuple[type, ...], float] = {}
        self._source = document.value.source if document.value else None
        document.watch(self._reset_for_new_data)

    @property
    def setup(self) -> Setup | None:
        """The open data and the current settings."""
        scheme, *conditions = (setting.value for setting in self.settings)
        return Setup.of(self._document.value, scheme, tuple(conditions)) if self._document.value else None

    @property
    def is_busy(self) -> bool:
        return any(map(self._jobs.is_busy, self._queues))

    @property
    def search(self) -> Job | None:
        """The job that has a best result so far to show, if there is one."""
        queues = [queue for queue in self._queues if queue is not self._trying_queue]
        return next(
            (job for job in self._jobs.active.value if job.queue in queues and job.progress.preview), None
        )

    @property
    def _queues(self) -> list[object]:
        return [self._live_queue, self._kept_queue, self._throttle, self._trying_queue, *self._claimed_queues]

    def follow_settings(self) -> None:
        """Call this after any change to the settings or the data, while the tab is visible."""
        setup = self.setup
        if setup is None or setup == self._last_followed or self._is_restoring:
            return
        if self._waits_for_live_run(setup):
            return
        self._last_followed = setup
        self._drop_live_run()
        if known := self.history.find(setup):
            self._display(known)
        elif seconds := self.planned_seconds(setup):
            self.notice.set(Notice(f"Press Start. The search and its test take up to {duration(seconds)}."))
        elif not self.live.value:
            self.notice.set(Notice("Press Start to run these settings."))
        elif reason := self._reason_to_wait(setup):
            self.notice.set(Notice(f"{reason}, so Live waits for Start."))
        else:
            self._throttle.job_started()
            self._live_request = self._submit(self._live_queue, _Request(setup, next(self._tickets), False))

    def set_live(self, live: bool) -> None:
        self.live.set(live)
        self._last_followed = None
        self.follow_settings()

    def start(self) -> None:
        """Keep a result for the current settings. A live run is reused if there is one."""
        setup, live = self.setup, self.history.live_entry
        if setup is None:
            return
        self._last_followed = setup
        if self._live_request and self._live_request.setup == setup and not self._live_request.keep:
            self._live_request.keep = True
            return
        self._drop_live_run()
        if live and live.setup == setup:
            self.add(live)
        else:
            self._submit(self._kept_queue, _Request(setup, next(self._tickets), True))

    def try_each(self, schemes: Sequence[Configurable]) -> None:
        """Keep a result for each scheme that suits the data and has none yet, in this order."""
        if setup := self.setup:
            self._jobs.drop(self._trying_queue)
            self._leader = self.history.shown.value
            kept, left_out = [entry.setup for entry in self.history.kept], list[str]()
            for each in map(setup.with_scheme, schemes):
                if each not in kept:
                    self._submit(self._trying_queue, _Request(each, 0, True, left_out))

    def stop(self) -> None:
        self._jobs.stop(*self._queues)

    def add(self, entry: Entry[Result]) -> None:
        """Keep and show a result that is ready."""
        if (
            entry.setup is None
        ):  # it came from a file, and must not be replaced by a run that nobody asked for
            self._drop_live_run()
            self._last_followed = self.setup
        self._shown_ticket = next(self._tickets)
        self.notice.set(Notice())
        self.history.keep(entry, True)

    def show(self, entry: Entry[Result]) -> None:
        """Show an earlier result. If it is of the open data, restore its settings too."""
        self._drop_live_run()
        if entry.setup and entry.setup.source is self._source:
            self._set_without_running((entry.setup.scheme, *entry.setup.conditions))
        self._last_followed = self.setup
        self._display(entry)

    def restore(
        self, values: Sequence[Configurable], kept: Sequence[Entry[Result]], shown: int | None
    ) -> None:
        """Replace all results, settings and running jobs with saved ones. `shown` is an entry's number."""
        self._drop_live_run()
        self._jobs.drop(*self._queues)
        self.history.start_from(kept)
        self._set_without_running(values)
        self._last_followed = None
        if entry := next((entry for entry in kept if entry.number == shown), None):
            setup = entry.setup
            # The settings may have been changed after this result, and then they still need their own.
            if (
                not setup
                or setup.source is not self._source
                or [setup.scheme, *setup.conditions] == [*values]
            ):
                self._last_followed = self.setup
            self._display(entry)
        # Setting a copy counts as a change, so a visible tab calls `follow_settings`.
        self.settings[0].set(values[0].replace())

    def set_together(self, values: Sequence[Configurable]) -> None:
        """Change several settings at once, and follow only the whole change."""
        self._set_without_running(values)
        self.follow_settings()

    def _set_without_running(self, values: Sequence[Configurable]) -> None:
        """Set all the settings without running, so that no run mixes old and new values."""
        self._is_restoring = True
        for setting, value in zip(self.settings, values, strict=True):
            setting.set(value)
        self._is_restoring = False

    def _display(self, entry: Entry[Result]) -> None:
        self._shown_ticket = next(self._tickets)
        self.notice.set(Notice())
        self.history.shown.set(entry)

    def _waits_for_live_run(self, setup: Setup) -> bool:
        """Whether to wait for a live run that has just started. Otherwise a drag shows no results."""
        request = self._live_request
        if request is None or request.keep or _kind(request.setup) != _kind(setup):
            return False
        return self._throttle.postpone(self.follow_settings)

    def _reason_to_wait(self, setup: Setup) -> str:
        seconds = self._seconds.get(_kind(setup))
        if seconds is None:
            cells = len(setup.source) * len(setup.source.attributes)
            return "The data is large" if cells > MAX_LIVE_CELLS else ""
        return f"A run takes over {LONGEST_LIVE_RUN:g} seconds" if seconds > LONGEST_LIVE_RUN else ""

    def _submit(self, queue: object, request: _Request) -> _Request:
        setup = request.setup
        alike = (e for e in self.history.entries.value if e.setup and e.setup.differs_only_in_scheme(setup))
        earlier = None if request.keep else next((entry.result for entry in reversed(list(alike))), None)

        def work(progress: Progress) -> Entry[Result]:
            stopwatch = request.stopwatch = Stopwatch()
            return Entry(self.perform(setup, earlier, progress), setup, stopwatch.seconds)

        self.notice.set(Notice())
        self._jobs.submit(
            queue,
            f"Running {setup.scheme.scheme_name()}",
            work,
            lambda entry: self._finish(request, entry),
            lambda error: self._fail(request, error),
        )
        return request

    def _drop_live_run(self) -> None:
        """Cancel the live run, unless Start has claimed it. If it was slow, remember its time."""
        request, self._live_request = self._live_request, None
        self._throttle.reset()
        if request is None:
            return
        if request.keep:
            self._claimed_queues = [*filter(self._jobs.is_busy, self._claimed_queues), self._live_queue]
            self._live_queue = object()
        elif request.stopwatch and request.stopwatch.seconds > LONGEST_LIVE_RUN and not is_compiling():
            self._seconds[_kind(request.setup)] = request.stopwatch.seconds
        self._jobs.drop(self._live_queue)

    def _finish(self, request: _Request, entry: Entry[Result]) -> None:
        is_open = request.setup.source is self._source
        is_newest = self._settle(request)
        if is_open and entry.seconds is not None:
            self._seconds[_kind(request.setup)] = entry.seconds
        if request.left_out is not None and is_open and self._takes_the_lead(entry):
            self.history.keep(entry, True)
            self._leader = self.history.shown.value
        elif request.keep:
            self.history.keep(entry, is_newest or (is_open and self.history.shown.value is None))
        elif is_newest:
            self.history.show_live(entry)
        if self._live_request is None:
            self._throttle.release()

    def _takes_the_lead(self, entry: Entry[Result]) -> bool:
        """Once the user has chosen something else to look at, the views stay with that."""
        shown = self.history.shown.value
        is_following = shown is None or (self._leader is not None and shown.result is self._leader.result)
        return is_following and (shown is None or self.is_better(entry.result, shown.result))

    def _fail(self, request: _Request, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self._live_request = None if request is self._live_request else self._live_request
            self.notice.set(STOPPED)
        elif request.left_out is not None and isinstance(error, UnsuitableData):
            request.left_out.append(request.setup.scheme.scheme_name())
            self.notice.set(Notice(f"Left out, as they do not suit the data: {', '.join(request.left_out)}."))
        else:
            problem = Problem.of(error)
            is_newest = self._settle(request)
            if is_newest:
                self.history.remove(self.history.live_entry)
                self.history.shown.set(None)
                self.notice.set(Notice(problem.message, True))
            if problem.details or not is_newest:
                self._problem.set(problem)

    def _settle(self, request: _Request) -> bool:
        """Mark the request as finished, and return whether its result should be shown."""
        if request is self._live_request:
            self._live_request = None
        is_newest = request.ticket > self._shown_ticket
        self._shown_ticket = max(self._shown_ticket, request.ticket)
        return is_newest

    def _reset_for_new_data(self) -> None:
        """When other data is opened, kept runs finish and stay in the history, but none is shown."""
        source = self._document.value.source if self._document.value else None
        if source is not self._source:
            self._drop_live_run()
            self._source, self._last_followed, self._shown_ticket = source, None, next(self._tickets)
            self._seconds.clear()
            self.notice.set(Notice())
            self.history.remove(self.history.live_entry)
            self.history.chosen.set(())
            shown = self.history.shown.value
            self.history.shown.set(None if shown and shown.setup else shown)


def _kind(setup: Setup) -> tuple[type, ...]:
    """Setups of one kind are expected to take about as long as each other."""
    return tuple(map(type, (setup.scheme, *setup.conditions)))
