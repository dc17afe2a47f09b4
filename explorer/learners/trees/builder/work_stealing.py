"""Sharing one tree among threads: one that runs out of work has another give it a waiting node."""

import threading

from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map, thread_count
from explorer.learners.trees.builder.subtree import Growth

_VALUES_A_TURN = 5_000_000
"""About 10 ms of work, after which progress is reported."""
_VALUES_A_SHORT_TURN = 50_000
"""While a thread is waiting for a share."""


def grown_by_crew(first: Growth, progress: Progress) -> list[Growth]:
    """`first` and all its offshoots, finished."""
    crew, threads = _Crew(first, progress), thread_count()
    if threads > 1 and first.is_worth_sharing():
        first.sort_lanes(threads, progress)
        parallel_map(crew.work, range(threads))
    else:
        crew.see_through(first)
    return crew.growths


class _Crew:
    def __init__(self, first: Growth, progress: Progress) -> None:
        self.growths, self._unclaimed, self._busy = [first], [first], list[Growth]()
        self._progress, self._idle, self._changed = progress, 0, threading.Condition()

    def work(self, _: int) -> None:
        while growth := self._claim():
            try:
                self.see_through(growth)
            finally:
                with self._changed:
                    self._busy.remove(growth)
                    self._changed.notify_all()

    def _claim(self) -> Growth | None:
        with self._changed:
            self._idle += 1
            while self._busy and not self._unclaimed:
                for growth in self._busy:
                    growth.pause.stop[0] = True
                self._changed.wait()
            self._idle -= 1
            if not self._unclaimed:
                return None
            self._busy.append(self._unclaimed.pop())
            return self._busy[-1]

    def see_through(self, growth: Growth) -> None:
        values_a_row = len(growth.ground.ranks.columns) + 1
        while growth.counts["waiting"]:
            growth.pause.stop[0] = False
            while self._idle > len(self._unclaimed) and (offshoot := growth.give_away()):
                with self._changed:
                    self.growths.append(offshoot)
                    self._unclaimed.append(offshoot)
                    self._changed.notify()
            values = _VALUES_A_SHORT_TURN if self._idle > len(self._unclaimed) else _VALUES_A_TURN
            growth.take_turn(values // values_a_row + 1, self._progress)
            settled = sum(part.counts["settled_weight"] for part in self.growths)
            self._progress.report(min(settled / self.growths[0].weight, 0.99))
