"""Building Stored objects from JSON and arrays that nobody vouches for.

Each value must be what its field's type hint says, and each object must then pass its own `validate`.
"""

import dataclasses
import functools
import importlib
import inspect
import pkgutil
import types
import typing
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.data.schema import Schema

MOST_NESTED = 50
MOST_OBJECTS = 10_000_000
"""Counting each as often as it is used, since a few that share members can make an endless ensemble."""

_PACKAGES_OF_CLASSES = ("explorer.filters", "explorer.learners", "explorer.formats")
_SPECIAL_FLOATS = ("nan", "inf", "-inf")
_MISFIT = object()


class Decoder:
    def __init__(self, arrays: Sequence[NDArray[Any]], progress: Progress) -> None:
        self._arrays, self._progress = arrays, progress
        self._objects: list[Stored] = []
        self._extents: list[tuple[int, int]] = []
        """For each object, how deep its parts nest and how many they are."""
        self._parts: list[int] = []

    def build(self, entries: Sequence[Any]) -> Stored:
        """The last of the objects. Each may refer only to those before it, so there are no cycles."""
        for number, entry in enumerate(entries):
            self._progress.report(number / len(entries))
            self._add(stored_class(str(entry["class"])), entry["fields"])
        return self._objects[-1]

    def _add(self, owner: Any, fields: dict[str, Any]) -> None:
        hints, self._parts = _field_hints(owner), []
        if unknown := fields.keys() - hints.keys():
            raise _from_newer_release(f"{owner.__name__} with {min(unknown)}")
        require(
            _fields_without_default(owner) <= fields.keys(),
            f"{owner.__name__} does not have the fields that it should",
        )
        values = {name: self._decode(value, hints[name]) for name, value in fields.items()}
        for name, value in values.items():
            require(value is not _MISFIT, f"{owner.__name__}'s {name} is of the wrong type")
        depth = 1 + max((self._extents[part][0] for part in self._parts), default=0)
        count = 1 + (0 if issubclass(owner, Schema) else sum(self._extents[part][1] for part in self._parts))
        require(depth <= MOST_NESTED and count <= MOST_OBJECTS, "its parts nest too deeply")
        built = owner(**values)
        built.validate()
        self._objects.append(built)
        self._extents.append((depth, count))

    def _decode(self, value: Any, hint: Any) -> Any:
        """The value as the hint has it, or _MISFIT."""
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin in (typing.Union, types.UnionType):
            # An integer stays one where the union allows it.
            readings = (self._decode(value, member) for member in sorted(arguments, key=lambda m: m is float))
            return next((reading for reading in readings if reading is not _MISFIT), _MISFIT)
        if origin is Literal:
            return value if any(type(value) is type(one) and value == one for one in arguments) else _MISFIT
        if origin is tuple:
            return self._tuple(value, arguments)
        if origin is np.ndarray:
            array = _referred(value, "array", self._arrays)
            (scalar,) = typing.get_args(arguments[1])
            return array if array is not _MISFIT and issubclass(array.dtype.type, scalar) else _MISFIT
        if inspect.isclass(hint) and issubclass(hint, Stored):
            if not isinstance(part := _referred(value, "object", self._objects), hint):
                return _MISFIT
            self._parts.append(value["object"])
            return part
        return _scalar(value, hint)

    def _tuple(self, value: Any, hints: tuple[Any, ...]) -> Any:
        if not isinstance(value, list):
            return _MISFIT
        if hints == (str, ...):  # labels, of which there may be millions
            return tuple(value) if all(type(item) is str for item in value) else _MISFIT
        if hints[-1] is ...:
            hints = hints[:1] * len(value)
        if len(hints) != len(value):
            return _MISFIT
        items = tuple(map(self._decode, value, hints))
        return _MISFIT if any(item is _MISFIT for item in items) else items


@functools.cache
def stored_class(name: str) -> type[Stored]:
    """One of Fantail's own Stored classes. The name never chooses what is imported."""
    unimported = _modules_of_classes()
    while True:
        for candidate in own_classes():
            if candidate.__name__ == name:
                return candidate
        if (module := next(unimported, None)) is None:
            raise _from_newer_release(name)
        importlib.import_module(module)


def _from_newer_release(part: str) -> DataError:
    return DataError(
        f"the file holds a {part[:60]!r}, which this version of Fantail does not have: "
        "open it with a newer Fantail"
    )


def own_classes(base: type[Stored] = Stored) -> Iterator[type[Stored]]:
    """Those that are imported and can have instances."""
    for subclass in base.__subclasses__():
        is_own = subclass.__module__.startswith("explorer.")
        if is_own and dataclasses.is_dataclass(subclass) and not inspect.isabstract(subclass):
            yield subclass
        yield from own_classes(subclass)


def _modules_of_classes() -> Iterator[str]:
    for package in _PACKAGES_OF_CLASSES:
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            yield module.name


@functools.cache
def _field_hints(owner: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(owner)
    return {field.name: hints[field.name] for field in dataclasses.fields(owner) if field.init}


@functools.cache
def _fields_without_default(owner: Any) -> set[str]:
    """Any other field may be absent, as it is from a file that is older than the field."""
    return {f.name for f in dataclasses.fields(owner) if f.init and f.default is dataclasses.MISSING}


def _referred(value: Any, key: str, among: Sequence[Any]) -> Any:
    number = value.get(key) if isinstance(value, dict) else None
    return among[number] if type(number) is int and 0 <= number < len(among) else _MISFIT


def _scalar(value: Any, hint: Any) -> Any:
    if type(value) is int and not -(2**63) <= value < 2**63:
        return _MISFIT
    if hint is float and type(value) is int:
        return float(value)
    if hint is float and isinstance(value, dict) and value.get("float") in _SPECIAL_FLOATS:
        return float(value["float"])
    return value if type(value) is hint and hint in (str, int, float, bool, types.NoneType) else _MISFIT
