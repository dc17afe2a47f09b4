"""Timing work as it will run from now on: without the wait for kernels that are compiled or loaded once."""

import time

from explorer.core.jit.cache import compiling_or_loading


class Stopwatch:
    def __init__(self) -> None:
        self._started = _now()

    @property
    def seconds(self) -> float:
        return max(_now() - self._started, 0.0)


def _now() -> float:
    return time.perf_counter() - compiling_or_loading.seconds()
