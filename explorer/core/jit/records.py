"""Arrays of records, whose fields kernels read by name: `nodes[0].weight`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from explorer.core.jit.intrinsics import intrinsic

Records = Any
"""A NumPy array whose dtype comes from `record_type`."""
Record = Any
"""One element of such an array."""


def record_type(fields: Sequence[tuple[Any, ...]]) -> np.dtype[Any]:
    """A dtype whose fields are attributes of its records, in compiled and in uncompiled code."""
    if taken := [name for name, *_ in fields if hasattr(np.record, name)]:
        raise ValueError(f"A field cannot be named {taken[0]}, which is an attribute of every record")
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


def _copy_fields(target: Record, source: Record) -> None:
    for name in source.dtype.names:
        target[name] = source[name]


@intrinsic(_copy_fields)
def copy(typing_context: Any, target: Record, source: Record) -> Any:
    """Copy every field. numba's own assignment moves a record one byte at a time."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.raw_memmove(builder, *arguments, context.get_constant(types.intp, source.size), 1)
        return context.get_dummy_value()

    return (types.none(target, source), generate) if target == source else None


@intrinsic(lambda record: _copy_fields(record, np.zeros(1, record.dtype)[0]))
def clear(typing_context: Any, record: Record) -> Any:
    """Set every field to 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.memset(builder, arguments[0], context.get_constant(types.intp, record.size), 0)
        return context.get_dummy_value()

    return types.none(record), generate
