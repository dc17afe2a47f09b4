"""The errors that reach users. Each message is one line that names the cause and, if known, the remedy."""

from pathlib import Path


class UserError(ValueError):
    """A mistake that the user can mend, as opposed to a fault in Fantail."""


class DataError(UserError):
    """Data that cannot be read or used. `line` counts from 1."""

    def __init__(self, cause: str, *, path: Path | str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [Path(self.path).name] if self.path else []
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class OptionError(UserError):
    """An unknown learner, filter or option, or a value outside its range."""


class UnsuitableData(UserError):
    """A learner, filter or test cannot take this data."""


class Cancelled(Exception):
    """Raised inside work that has been asked to stop."""
