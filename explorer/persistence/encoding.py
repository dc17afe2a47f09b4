"""Stored objects as JSON and arrays. docs/saved-files.md describes the result."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.progress import Progress
from explorer.core.stored import Stored


class Encoder:
    """Gathers objects and arrays into two lists. A shared one, such as a schema, is kept once."""

    def __init__(self, progress: Progress) -> None:
        self.objects: list[dict[str, Any]] = []
        self.arrays: list[NDArray[Any]] = []
        self._progress = progress
        self._references: dict[int, dict[str, Any]] = {}

    def encode(self, value: Any, stored_names: Mapping[str, str]) -> Any:
        """`stored_names` are those of the object that holds the value."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple):
            return [self.encode(item, stored_names) for item in value]
        if id(value) not in self._references:
            self._references[id(value)] = self._add(value, stored_names)
        return self._references[id(value)]

    def _add(self, value: Any, stored_names: Mapping[str, str]) -> dict[str, Any]:
        self._progress.check()
        if isinstance(value, np.ndarray) and value.dtype.names:
            columns = {stored_names.get(name, name): value[name] for name in value.dtype.names}
            return {"records": {name: self._add(column, {}) for name, column in columns.items()}}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if not (isinstance(value, Stored) and dataclasses.is_dataclass(value)):
            raise TypeError(f"a {type(value).__name__} cannot be stored")
        names = value.stored_names
        fields = {
            names.get(field.name, field.name): self.encode(getattr(value, field.name), names)
            for field in dataclasses.fields(value)
            if field.init
        }
        self.objects.append({"class": value.stored_tag, "fields": fields})
        return {"object": len(self.objects) - 1}
