"""A value that others can follow. It is read and set on the GUI thread only."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Observed(Generic[Value]):
    def __init__(self, value: Value) -> None:
        self.value = value
        self._watchers: list[Callable[[], None]] = []

    def set(self, value: Value) -> None:
        if value is not self.value:
            self.value = value
            for watcher in list(self._watchers):
                watcher()

    def watch(self, watcher: Callable[[], None]) -> Callable[[], None]:
        """Call `watcher` after each change, until the function returned is called."""
        self._watchers.append(watcher)
        return lambda: self._watchers.remove(watcher)
