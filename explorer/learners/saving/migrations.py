"""Bringing the contents of a file from an earlier release up to date. docs/saved-files.md says how."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Migration = Callable[[list[Any], list[NDArray[Any]]], None]
"""Changes a file's objects and arrays in place, before any of them is checked or built."""

MIGRATIONS: list[Migration] = []
"""The first takes version 1 to version 2, and so on. One that has been released is never changed."""


def current_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(version: int, objects: list[Any], arrays: list[NDArray[Any]]) -> None:
    for migration in MIGRATIONS[version - 1 :]:
        migration(objects, arrays)
