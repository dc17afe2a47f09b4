"""Stored objects as JSON and arrays. docs/saved-files.md describes the result."""

import dataclasses
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.progress import Progress
from explorer.core.stored import Stored


class Encoder:
    """Gathers objects and arrays into two lists. One that is met again, as a schema is, is kept once."""

    def __init__(self, progress: Progress) -> None:
        self.objects: list[dict[str, Any]] = []
        self.arrays: list[NDArray[Any]] = []
        self._progress = progress
        self._references: dict[int, dict[str, int]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple):
            return [self.encode(item) for item in value]
        if id(value) not in self._references:
            self._references[id(value)] = self._add(value)
        return self._references[id(value)]

    def _add(self, value: Any) -> dict[str, int]:
        self._progress.check()
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if not (isinstance(value, Stored) and dataclasses.is_dataclass(value)):
            raise TypeError(f"a {type(value).__name__} cannot be stored")
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
        encoded = {name: self.encode(field) for name, field in fields.items()}
        self.objects.append({"class": type(value).__name__, "fields": encoded})
        return {"object": len(self.objects) - 1}
