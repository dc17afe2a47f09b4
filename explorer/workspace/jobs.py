"""Background jobs. A result is delivered on the GUI thread, unless its job was stopped or replaced."""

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
    """`work` runs on a worker. `done` or `failed` is called only if the job is still active then."""

    queue: Hashable
    title: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Failed
    progress: Progress = field(default_factory=Progress)
    submitted: float = field(default_factory=time.monotonic)


def wait_until(deadline: float, progress: Progress) -> None:
    """Sleep until this time of `time.monotonic`, unless the job is cancelled first."""
    while time.monotonic() < deadline:
        progress.check()
        time.sleep(0.01)


class Jobs:
    """Each queue runs its jobs in turn, on a daemon thread that lives while it has work."""

    def __init__(self, deliver: Deliver, failed: Failed) -> None:
        """`deliver` runs a function on the GUI thread. `failed` receives errors that no job handles."""
        self.active: Observed[tuple[Job, ...]] = Observed(())
        self.last_done: Observed[tuple[Hashable, str] | None] = Observed(None)
        """The queue and title of the job that last succeeded, once its result is in place."""
        self.deliver = deliver
        self._failed = failed
        self._waiting: dict[Hashable, deque[Job]] = {}
        self._lock = threading.Condition()

    def submit(
        self,
        queue: Hashable,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        failed: Failed | None = None,
    ) -> Job:
        """Run after the queue's earlier jobs. If the user stops it, `failed` receives Cancelled."""
        job = Job(queue, title, work, done, failed or self.report)
        self.active.set((*self.active.value, job))
        with self._lock:
            if queue not in self._waiting:
                self._waiting[queue] = deque()
                threading.Thread(target=self._serve, args=(queue,), name="fantail-job", daemon=True).start()
            self._waiting[queue].append(job)
        return job

    def latest(
        self,
        queue: Hashable,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        failed: Failed | None = None,
    ) -> Job:
        """Cancel the queue's earlier jobs without calling their callbacks, and run this one."""
        self.drop(queue)
        return self.submit(queue, title, work, done, failed)

    def is_busy(self, queue: Hashable) -> bool:
        return any(job.queue == queue for job in self.active.value)

    def drop(self, *queues: Hashable) -> None:
        self._cancel([job for job in self.active.value if job.queue in queues])

    def stop(self, *queues: Hashable) -> None:
        """At the user's request, stop these queues or, with none named, all.

        A search is first asked to finish with what it has found. A second request stops it too.
        """
        chosen = [job for job in self.active.value if not queues or job.queue in queues]
        searches = [job for job in chosen if job.progress.preview and not job.progress.is_finishing]
        stopped = [job for job in chosen if job not in searches]
        for job in searches:
            job.progress.finish_early()
        self._cancel(stopped)
        for job in stopped:
            job.failed(Cancelled())

    def close(self, timeout: float) -> bool:
        """Cancel every job, and wait `timeout` seconds for the threads to remove half-written files."""
        self._cancel(list(self.active.value))
        with self._lock:
            return self._lock.wait_for(lambda: not self._waiting, timeout)

    def _cancel(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.progress.cancel()
        if jobs:
            self.active.set(tuple(job for job in self.active.value if job not in jobs))

    def _serve(self, queue: Hashable) -> None:
        while job := self._next(queue):
            try:
                job.progress.check()
                self.deliver(partial(self._finish, job, job.done, job.work(job.progress)))
            except Exception as error:
                if not job.progress.cancelled:
                    self.deliver(partial(self._finish, job, job.failed, error))

    def _next(self, queue: Hashable) -> Job | None:
        with self._lock:
            if self._waiting[queue]:
                return self._waiting[queue].popleft()
            del self._waiting[queue]
            self._lock.notify_all()
            return None

    def _finish(self, job: Job, receive: Callable[[Any], None], outcome: Any) -> None:
        if job in self.active.value:
            self.active.set(tuple(other for other in self.active.value if other is not job))
            receive(outcome)
            if receive is job.done:
                self.last_done.set((job.queue, job.title))

    def report(self, error: BaseException) -> None:
        """Pass on an error that its job does not handle. A stop is not an error."""
        if not isinstance(error, Cancelled):
            self._failed(error)
