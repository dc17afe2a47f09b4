"""The one pool that runs folds, trees or row blocks."""

import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_limit = _cores
_batches: "queue.SimpleQueue[_Batch[Any, Any]]" = queue.SimpleQueue()
_threads: list[threading.Thread] = []
_starting = threading.Lock()
_this_thread = threading.local()


def thread_count() -> int:
    """How many threads a `parallel_map` called from here would use."""
    return 1 if getattr(_this_thread, "in_batch", False) else _limit


@contextmanager
def thread_limit(count: int) -> Iterator[None]:
    global _limit
    usual, _limit = _limit, count
    try:
        yield
    finally:
        _limit = usual


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item], share: bool = True) -> list[Result]:
    """`work` of each item, in order. Calls made inside `work` run serially: the outermost one has the cores.

    If some items fail, the error of the first of them is raised, however many threads there are.
    Do not `share` work that is mostly Python: threads would only queue for the interpreter.
    """
    items = list(items)
    if len(items) < 2 or thread_count() < 2:
        return [work(item) for item in items]
    if not share:
        with _in_batch():
            return [work(item) for item in items]
    batch, extra_threads = _Batch(work, items), min(thread_count(), len(items)) - 1
    _start_threads(extra_threads)
    for _ in range(extra_threads):
        _batches.put(batch)
    batch.run_tasks()
    return batch.results()


def blocks(count: int, size: int) -> list[slice]:
    """Slices that cover `count` rows. Their size is fixed, so sums do not depend on the number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@contextmanager
def _in_batch() -> Iterator[None]:
    _this_thread.in_batch = True
    try:
        yield
    finally:
        _this_thread.in_batch = False


class _Batch(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result], items: list[Item]) -> None:
        self._tasks = [(index, work, item) for index, item in enumerate(items)][::-1]
        self._results: dict[int, Result] = {}
        self._errors: dict[int, BaseException] = {}
        self._running = 0
        self._changed = threading.Condition()

    def run_tasks(self) -> None:
        with _in_batch():
            while task := self._next_task():
                index, work, item = task
                try:
                    self._results[index] = work(item)
                except BaseException as error:
                    self._errors[index] = error
                with self._changed:
                    self._running -= 1
                    self._changed.notify()

    def _next_task(self) -> tuple[int, Callable[[Item], Result], Item] | None:
        with self._changed:
            if self._errors or not self._tasks:
                return None
            self._running += 1
            return self._tasks.pop()

    def results(self) -> list[Result]:
        with self._changed:
            self._changed.wait_for(lambda: self._running == 0)
        if self._errors:
            raise self._errors[min(self._errors)]
        return [self._results.pop(index) for index in range(len(self._results))]


def _start_threads(count: int) -> None:
    with _starting:
        while len(_threads) < count:
            # Daemon threads, because ThreadPoolExecutor would hold up the exit until its work ended.
            _threads.append(threading.Thread(target=_serve_batches, name="fantail-pool", daemon=True))
            _threads[-1].start()


def _serve_batches() -> None:
    while True:
        _batches.get().run_tasks()
