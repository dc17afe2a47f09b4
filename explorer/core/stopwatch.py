"""Timing a job, without the time that is spent once on compiling or loading kernels."""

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
