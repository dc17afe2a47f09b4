"""What a class promises so that its instances can be saved as JSON and arrays."""

from collections.abc import Mapping
from typing import Any, ClassVar

from numpy.typing import NDArray

from explorer.core.errors import DataError


class Stored:
    """A frozen dataclass that is saved field by field, and read back by its type hints.

    A field may be None, a bool, int, float or str, a Literal, an array whose hint gives its dtype, records
    whose hint is `Annotated[Records, dtype]`, another Stored, or a tuple or union of these. A field with a
    default may be absent from a file. The reader checks types, and `validate` checks all the rest.
    """

    stored_tag: ClassVar[str]
    """What files call the class: `class Model(Stored, tag="Model")`. It stays when the class is renamed."""
    stored_names: ClassVar[Mapping[str, str]] = {}
    """For a renamed field, or a renamed field of its records, the name that files keep."""

    def __init_subclass__(cls, tag: str = "") -> None:
        super().__init_subclass__()
        cls.stored_tag = tag or cls.__name__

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
