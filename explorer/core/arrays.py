"""Array types. Kernels compile once for each dtype, layout and writability, so we keep to a few."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bools = NDArray[np.bool_]

Scalar = TypeVar("Scalar", bound=np.generic)


def read_only(values: ArrayLike, dtype: type[Scalar]) -> NDArray[Scalar]:
    """A C-contiguous view that cannot be written to. Copies only if the type or layout differs."""
    view: NDArray[Any] = np.ascontiguousarray(values, dtype=dtype).view()
    view.setflags(False)  # type: ignore[call-arg]  # `write=` would take as long as all the rest
    return view
