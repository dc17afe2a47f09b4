"""Building Stored objects from JSON and arrays that cannot be trusted.

Each value must be what its field's type hint says, and each object must then pass its own `validate`.
"""

import dataclasses
import functools
import importlib
import inspect
import pkgutil
import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.data.schema import Schema

MOST_NESTED = 50
MOST_OBJECTS = 10_000_000
"""Counting each as often as it is used, since a few that share members can make an endless ensemble."""

_PACKAGES_OF_CLASSES = (
    "explorer.filters",
    "explorer.learners",
    "explorer.formats",
    "explorer.evaluation.selection",
    "explorer.evaluation.auto",
)
_SPECIAL_FLOATS = ("nan", "inf", "-inf")
_WRONG_TYPE = object()


class Decoder:
    def __init__(self, arrays: Sequence[NDArray[Any]], progress: Progress) -> None:
        self._arrays, self._progress = arrays, progress
        self._objects: list[Stored] = []
        self._extents: list[tuple[int, int]] = []
        """For each object, how deep its parts nest and how many they are."""
        self._parts: list[int] = []
        """The objects that the one being built refers to."""
        self._stored_names: Mapping[str, str] = {}

    def build(self, entries: Sequence[Any]) -> Stored:
        """The last of the objects. Each may refer only to those before it, so there are no cycles."""
        for number, entry in enumerate(entries):
            self._progress.report(number / len(entries))
            self._add(stored_class(str(entry["class"])), entry["fields"])
        return self._objects[-1]

    def _add(self, owner: Any, stored_fields: dict[str, Any]) -> None:
        hints, self._parts, self._stored_names = _field_hints(owner), [], owner.stored_names
        own_names = {self._stored_names.get(name, name): name for name in hints}
        if unknown := stored_fields.keys() - own_names.keys():
            raise _from_newer_release(f"{owner.stored_tag} with {min(unknown)}")
        fields = {own_names[name]: value for name, value in stored_fields.items()}
        require(
            _fields_without_default(owner) <= fields.keys(),
            f"{owner.stored_tag} does not have the fields that it should",
        )
        values = {name: self._decode(value, hints[name]) for name, value in fields.items()}
        for name, value in values.items():
            require(value is not _WRONG_TYPE, f"{owner.stored_tag}'s {name} is of the wrong type")
        depth = 1 + max((self._extents[part][0] for part in self._parts), default=0)
        count = 1 + (0 if issubclass(owner, Schema) else sum(self._extents[part][1] for part in self._parts))
        require(depth <= MOST_NESTED and count <= MOST_OBJECTS, "its parts nest too deeply")
        built = owner(**values)
        built.validate()
        self._objects.append(built)
        self._extents.append((depth, count))

    def _decode(self, value: Any, hint: Any) -> Any:
        """The value as the hint has it, or _WRONG_TYPE."""
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin in (typing.Union, types.UnionType):
            # An integer stays one where the union allows it.
            readings = (self._decode(value, member) for member in sorted(arguments, key=lambda m: m is float))
            return next((reading for reading in readings if reading is not _WRONG_TYPE), _WRONG_TYPE)
        if origin is Literal:
            return (
                value if any(type(value) is type(one) and value == one for one in arguments) else _WRONG_TYPE
            )
        if origin is tuple:
            return self._tuple(value, arguments)
        if origin is Annotated:
            return self._records(value, arguments[1])
        if origin is np.ndarray:
            array = _referred(value, "array", self._arrays)
            (scalar,) = typing.get_args(arguments[1])
            return array if array is not _WRONG_TYPE and issubclass(array.dtype.type, scalar) else _WRONG_TYPE
        if inspect.isclass(hint) and issubclass(hint, Stored):
            if not isinstance(part := _referred(value, "object", self._objects), hint):
                return _WRONG_TYPE
            self._parts.append(value["object"])
            return part
        return _scalar(value, hint)

    def _records(self, value: Any, dtype: np.dtype[Any]) -> Any:
        """Each field of the records is a named array. A field that an older file lacks is 0."""
        columns = dict(value["records"])
        own_names = {self._stored_names.get(name, name): name for name in dtype.names or ()}
        if unknown := columns.keys() - own_names.keys():
            raise _from_newer_release(f"column named {min(unknown)}")
        arrays = {own_names[name]: _referred(part, "array", self._arrays) for name, part in columns.items()}
        records = np.zeros(min(map(np.size, arrays.values())), dtype)
        for name, array in arrays.items():
            if array is _WRONG_TYPE or (array.shape, array.dtype) != (records.shape, dtype[name]):
                return _WRONG_TYPE
            records[name] = array
        return records

    def _tuple(self, value: Any, hints: tuple[Any, ...]) -> Any:
        if not isinstance(value, list):
            return _WRONG_TYPE
        if hints == (str, ...):  # labels, of which there may be millions
            return tuple(value) if all(type(item) is str for item in value) else _WRONG_TYPE
        if hints[-1] is ...:
            hints = hints[:1] * len(value)
        if len(hints) != len(value):
            return _WRONG_TYPE
        items = tuple(map(self._decode, value, hints))
        return _WRONG_TYPE if any(item is _WRONG_TYPE for item in items) else items


@functools.cache
def stored_class(name: str) -> type[Stored]:
    """The class of ours that has this tag. The tag never chooses what is imported."""
    unimported = _modules_of_classes()
    while True:
        for candidate in own_classes():
            if candidate.stored_tag == name:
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
    hints = typing.get_type_hints(owner, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(owner) if field.init}


@functools.cache
def _fields_without_default(owner: Any) -> set[str]:
    """Any other field may be absent, as it is from a file that is older than the field."""
    return {f.name for f in dataclasses.fields(owner) if f.init and f.default is dataclasses.MISSING}


def _referred(value: Any, key: str, among: Sequence[Any]) -> Any:
    number = value.get(key) if isinstance(value, dict) else None
    return among[number] if type(number) is int and 0 <= number < len(among) else _WRONG_TYPE


def _scalar(value: Any, hint: Any) -> Any:
    if type(value) is int and not -(2**63) <= value < 2**63:
        return _WRONG_TYPE
    if hint is float and type(value) is int:
        return float(value)
    if hint is float and isinstance(value, dict) and value.get("float") in _SPECIAL_FLOATS:
        return float(value["float"])
    return value if type(value) is hint and hint in (str, int, float, bool, types.NoneType) else _WRONG_TYPE
