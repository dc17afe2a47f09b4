"""Reading one value of a table that may be dense or sparse. A kernel is compiled once for each kind."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from explorer.core.arrays import Floats, Ints, Longs


class SparseValues(NamedTuple):
    """Attribute j has the entries from `starts[j]` to `starts[j + 1]`, in the order of their rows."""

    starts: Longs
    rows: Ints
    values: Floats


Values = Floats | SparseValues
"""A dense table is indexed [attribute, row]."""


def value_at(table: Any, attribute: Any, row: Any) -> float:
    return (_sparse_value if isinstance(table, SparseValues) else _dense_value)(table, attribute, row)


def _dense_value(table: Any, attribute: Any, row: Any) -> float:
    return table[np.uint32(attribute), np.uint32(row)]


def _sparse_value(table: Any, attribute: Any, row: Any) -> float:
    start, end = table.starts[attribute], table.starts[attribute + 1]
    place = start + np.searchsorted(table.rows[start:end], np.int32(row))
    return table.values[place] if place < end and table.rows[place] == row else 0.0


@overload(value_at, jit_options={"forceinline": True, "_nrt": False}, strict=False)
def _compiled_value_at(table: Any, attribute: Any, row: Any) -> Any:
    return _dense_value if isinstance(table, types.Array) else _sparse_value
