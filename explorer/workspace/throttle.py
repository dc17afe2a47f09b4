"""Limiting how often a job restarts while the user drags a control."""

import time
from collections.abc import Callable
from functools import partial

from explorer.workspace.jobs import Jobs, wait_until

GRACE_SECONDS = 0.2


class Throttle:
    """Lets a job run for GRACE_SECONDS before a newer one replaces it. Otherwise a drag shows no results."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._deadline = jobs, 0.0
        self.postponed: Callable[[], None] | None = None

    def job_started(self) -> None:
        self.reset()
        self._deadline = time.monotonic() + GRACE_SECONDS

    def postpone(self, action: Callable[[], None]) -> bool:
        """During a job's grace period, return True and call `action` when the job or the period ends."""
        if time.monotonic() >= self._deadline:
            return False
        self.postponed = action
        if not self._jobs.is_busy(self):
            wait = partial(wait_until, self._deadline)
            self._jobs.submit(self, "Waiting", wait, lambda _: self.release(), lambda _: self.reset())
        return True

    def release(self) -> None:
        """Call the postponed action, if there is one."""
        action = self.postponed
        self.reset()
        if action:
            action()

    def reset(self) -> None:
        self.postponed, self._deadline = None, 0.0
        self._jobs.drop(self)
