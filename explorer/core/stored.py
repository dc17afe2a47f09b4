"""What a class promises so that its instances can be saved as JSON and arrays."""

from typing import Any

from numpy.typing import NDArray

from explorer.core.errors import DataError


class Stored:
    """A frozen dataclass that is saved field by field, under its class name, and read back by its type hints.

    Fields may be None, bool, int, float, str, a Literal, an array whose hint gives its dtype, another
    Stored, or tuples and unions of these. The reader checks types; `validate` checks all the rest.
    """

    def validate(self) -> None:
        """Raise DataError unless every shape and index is one that the kernels can safely follow."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise DataError(f"the file is damaged: {what}")


def require_shape(array: NDArray[Any], shape: tuple[int, ...], name: str) -> None:
    require(array.shape == shape, f"{name} has the shape {array.shape}, not {shape}")


def require_within(array: NDArray[Any], low: float, high: float, name: str) -> None:
    """Every value is at least `low` and below `high`."""
    require(((array >= low) & (array < high)).all(), f"{name} holds a value outside {low} to {high - 1}")
