"""Background work. Results come back on the GUI thread, unless the job was stopped or overtaken."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.workspace.observed import Observed

Result = TypeVar("Result")
Deliver = Callable[[Callable[[], None]], None]
Failed = Callable[[BaseException], None]


@dataclass(eq=False)
class Job:
    """Its own ticket: a result counts only while the job is still among the active ones."""

    lane: Hashable
    title: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Failed
    progress: Progress = field(default_factory=Progress)
    submitted: float = field(default_factory=time.monotonic)


def wait_until(moment: float, progress: Progress) -> None:
    """A job's work, if it is only to finish at that time of `time.monotonic`."""
    while time.monotonic() < moment:
        progress.check()
        time.sleep(0.01)


class Jobs:
    """Each lane runs its jobs in turn, on a daemon thread that lives while it has work."""

    def __init__(self, deliver: Deliver, failed: Failed) -> None:
        """`deliver` runs a function on the GUI thread. `failed` hears of errors that no job handles."""
        self.active: Observed[tuple[Job, ...]] = Observed(())
        self.last_done: Observed[tuple[Hashable, str] | None] = Observed(None)
        """The lane and title of the job that last succeeded."""
        self.deliver = deliver
        self._failed = failed
        self._waiting: dict[Hashable, deque[Job]] = {}
        self._lock = threading.Condition()

    def queue(
        self,
        lane: Hashable,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        failed: Failed | None = None,
    ) -> Job:
        """Run after the lane's earlier jobs. If the user stops it, `failed` receives Cancelled."""
        job = Job(lane, title, work, done, failed or self._report)
        self.active.set((*self.active.value, job))
        with self._lock:
            if lane not in self._waiting:
                self._waiting[lane] = deque()
                threading.Thread(target=self._serve, args=(lane,), name="fantail-job", daemon=True).start()
            self._waiting[lane].append(job)
        return job

    def latest(
        self,
        lane: Hashable,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        failed: Failed | None = None,
    ) -> Job:
        """Run in place of the lane's earlier jobs, which are never heard of again."""
        self.drop(lane)
        return self.queue(lane, title, work, done, failed)

    def is_busy(self, lane: Hashable) -> bool:
        return any(job.lane == lane for job in self.active.value)

    def drop(self, *lanes: Hashable) -> None:
        self._cancel([job for job in self.active.value if job.lane in lanes])

    def stop(self, *lanes: Hashable) -> None:
        """At the user's request, stop these lanes or, with none named, all."""
        stopped = [job for job in self.active.value if not lanes or job.lane in lanes]
        self._cancel(stopped)
        for job in stopped:
            job.failed(Cancelled())

    def close(self, patience: float) -> bool:
        """Drop every job and wait so many seconds for the threads, so that a half-written file is removed."""
        self._cancel(list(self.active.value))
        with self._lock:
            return self._lock.wait_for(lambda: not self._waiting, patience)

    def _cancel(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.progress.cancel()
        if jobs:
            self.active.set(tuple(job for job in self.active.value if job not in jobs))

    def _serve(self, lane: Hashable) -> None:
        while job := self._next(lane):
            try:
                job.progress.check()
                self.deliver(partial(self._finish, job, job.done, job.work(job.progress)))
            except Exception as error:
                if not job.progress.cancelled:
                    self.deliver(partial(self._finish, job, job.failed, error))

    def _next(self, lane: Hashable) -> Job | None:
        with self._lock:
            if self._waiting[lane]:
                return self._waiting[lane].popleft()
            del self._waiting[lane]
            self._lock.notify_all()
            return None

    def _finish(self, job: Job, receive: Callable[[Any], None], outcome: Any) -> None:
        if job in self.active.value:
            self.active.set(tuple(other for other in self.active.value if other is not job))
            if receive is job.done:
                self.last_done.set((job.lane, job.title))
            receive(outcome)

    def _report(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self._failed(error)
