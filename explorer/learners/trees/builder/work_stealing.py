"""Building one tree on several threads. A thread with no work takes a waiting node from a busy one."""

import threading

from explorer.core.progress import Progress
from explorer.learners.trees.builder.subtree import SubtreeBuilder

_VALUES_PER_STEP = 5_000_000
"""About 10 ms of work, after which progress is reported."""
_VALUES_PER_SHORT_STEP = 50_000
"""Used while a thread is waiting for work."""


class WorkQueue:
    """Each thread calls `work`. When all have returned, `builders` has every subtree, the root's first."""

    def __init__(self, root: SubtreeBuilder, progress: Progress) -> None:
        self.builders, self._unclaimed, self._busy = [root], [root], list[SubtreeBuilder]()
        self._progress, self._idle_threads, self._changed = progress, 0, threading.Condition()

    def work(self, _thread: int) -> None:
        while builder := self._claim():
            try:
                self._finish(builder)
            finally:
                with self._changed:
                    self._busy.remove(builder)
                    self._changed.notify_all()

    def _claim(self) -> SubtreeBuilder | None:
        """Wait for a subtree to build. Returns None when the whole tree is finished."""
        with self._changed:
            self._idle_threads += 1
            while self._busy and not self._unclaimed:
                for builder in self._busy:
                    builder.pause.stop[0] = True
                self._changed.wait()
            self._idle_threads -= 1
            if not self._unclaimed:
                return None
            self._busy.append(self._unclaimed.pop())
            return self._busy[-1]

    def _finish(self, builder: SubtreeBuilder) -> None:
        while not builder.is_finished():
            builder.pause.stop[0] = False
            while self._idle_threads > len(self._unclaimed) and (subtree := builder.give_away()):
                with self._changed:
                    self.builders.append(subtree)
                    self._unclaimed.append(subtree)
                    self._changed.notify()
            is_awaited = self._idle_threads > len(self._unclaimed)
            builder.grow(_VALUES_PER_SHORT_STEP if is_awaited else _VALUES_PER_STEP, self._progress)
            finished = sum(each.finished_weight() for each in self.builders)
            self._progress.report(min(finished / self.builders[0].weight, 0.99))
