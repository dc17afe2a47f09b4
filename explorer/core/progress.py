"""How long work reports its progress, and learns that it should stop."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import Cancelled
from explorer.core.lazy import lazy


class KernelProgress(NamedTuple):
    """A Progress as kernels see it, through `stopped` and `advance` in `core.jit.progress`.

    A kernel that was stopped returns early with any result, so its caller must then `check()`.
    """

    stop: Ints
    done: Floats


class _Job:
    """What all the parts of one piece of work share."""

    def __init__(self) -> None:
        self.cancelled, self.stop, self.message = False, np.zeros(1, np.int32), ""
        self.searches: list[Progress] = []
        self.is_finishing = False
        self.preview: Callable[[], Any] | None = None


class Progress:
    """Written by the work and polled by whoever waits, so reporting costs no more than a store.

    A quick run makes hundreds of these, so each holds next to nothing until it is used.
    """

    _done = 0.0
    _division: tuple[Sequence[float], Sequence[Progress]] = (), ()

    def __init__(self, whole: Progress | None = None) -> None:
        self._job: _Job = whole._job if whole else _Job()
        self.is_watched: bool = whole.is_watched if whole else False
        """Whether this part's results so far are worth showing. Those of a fold are not."""

    @lazy
    def kernel_progress(self) -> KernelProgress:
        return KernelProgress(self._job.stop, np.zeros(1))

    def cancel(self) -> None:
        """Stop the whole job that this is part of."""
        self._job.cancelled = True  # first, so that no kernel gives up unnoticed by `check`
        self._job.stop[0] = 1
        self.finish_early()

    @contextmanager
    def limited(self, seconds: float) -> Iterator[Progress]:
        """For a search that can end at any time: the block is left at its limit, or at `finish_early`.

        Time spent compiling does not count, or a first search would end before it had tried anything.
        """
        from explorer.core.stopwatch import Stopwatch  # it imports numba, which is slow

        search, stopwatch, has_ended = Progress(), Stopwatch(), threading.Event()

        def cancel_at_limit() -> None:
            while (left := seconds - stopwatch.seconds) > 0:
                if has_ended.wait(max(left, 0.001)):
                    return
            search.cancel()

        self._job.searches.append(search)
        threading.Thread(target=cancel_at_limit, daemon=True).start()
        try:
            if self.is_finishing:
                search.cancel()
            yield search
        except Cancelled:
            self.check()
        finally:
            has_ended.set()
            self._job.searches.remove(search)

    def finish_early(self) -> None:
        """End the job's searches, now and to come. The job goes on with what they have found."""
        self._job.is_finishing = True
        for search in tuple(self._job.searches):
            search.cancel()

    @property
    def is_finishing(self) -> bool:
        return self._job.is_finishing

    def show(self, preview: Callable[[], Any]) -> None:
        """Offer a function that describes a search's best result so far."""
        if self.is_watched:
            self._job.preview = preview

    @property
    def preview(self) -> Callable[[], Any] | None:
        return self._job.preview

    @property
    def cancelled(self) -> bool:
        return self._job.cancelled

    def check(self) -> None:
        if self._job.cancelled:
            raise Cancelled

    def report(self, fraction: float) -> None:
        """Note how much is done, and raise Cancelled if the work should stop."""
        self._done = fraction
        self.check()

    def say(self, message: str) -> None:
        self._job.message = message

    @property
    def message(self) -> str:
        return self._job.message

    @property
    def fraction(self) -> float:
        own = float(max(self._done, self.kernel_progress.done[0]))
        if own >= 1:
            return 1.0
        sizes, parts = self._division
        of_parts = sum(size * part.fraction for size, part in zip(sizes, parts, strict=True))
        return max(own, of_parts / (sum(sizes) or 1.0))

    def split(self, parts: int | Sequence[float]) -> list[Progress]:
        """Divide the work into so many equal parts, or parts of these sizes. They may run at once."""
        sizes = (1.0,) * parts if isinstance(parts, int) else tuple(parts)
        made = [Progress(self) for _ in sizes]
        self._division = sizes, tuple(made)
        return made
