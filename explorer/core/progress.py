"""How long work tells how far it is, and learns that it should stop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import Cancelled


class Pulse(NamedTuple):
    """A Progress as kernels see it, through `kernels.stopped` and `kernels.advance`.

    A kernel that was stopped returns early with any result, so its caller must then `check()`.
    """

    stop: Ints
    done: Floats


class Progress:
    """Written by the work and polled by whoever waits, so reporting costs no more than a store."""

    def __init__(self, whole: Progress | None = None) -> None:
        self._root: Progress = whole._root if whole else self
        self.pulse: Pulse = Pulse(whole.pulse.stop if whole else np.zeros(1, np.int32), np.zeros(1))
        self._parts: list[tuple[float, Progress]] = []
        self._message = ""

    def cancel(self) -> None:
        """Stop the whole job that this is part of."""
        self.pulse.stop[0] = 1

    @property
    def cancelled(self) -> bool:
        return bool(self.pulse.stop[0])

    def check(self) -> None:
        if self.pulse.stop[0]:
            raise Cancelled

    def report(self, fraction: float) -> None:
        """Note how much is done, and raise Cancelled if the work should stop."""
        self.pulse.done[0] = fraction
        self.check()

    def say(self, message: str) -> None:
        self._root._message = message

    @property
    def message(self) -> str:
        return self._root._message

    @property
    def fraction(self) -> float:
        own = float(self.pulse.done[0])
        if own >= 1:
            return 1.0
        return max(own, sum(share * part.fraction for share, part in self._parts))

    def split(self, parts: int | Sequence[float]) -> list[Progress]:
        """Divide the work into so many equal parts, or parts of these sizes. They may run at once."""
        sizes = [1.0] * parts if isinstance(parts, int) else parts
        total = sum(sizes) or 1.0
        self._parts = [(size / total, Progress(self)) for size in sizes]
        return [part for _, part in self._parts]
