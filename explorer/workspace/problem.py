"""Something that went wrong, as the user is told of it."""

import logging
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from explorer.core.errors import UserError
from explorer.core.text.option_strings import without_flags


@dataclass(frozen=True, eq=False)
class Problem:
    message: str
    details: str = ""
    """A traceback to copy, if the error is a bug in Fantail."""
    unread_file: Path | None = None
    """A data file that other import options might open."""
    links: Mapping[str, Callable[[], None]] = field(default_factory=dict)
    """Actions that would mend it, by their labels."""

    @classmethod
    def of(cls, error: BaseException, unread_file: Path | None = None) -> "Problem":
        """A UserError keeps its message. Any other error is also logged."""
        if isinstance(error, UserError):
            return cls(without_flags(str(error)), unread_file=unread_file)
        if isinstance(error, MemoryError):
            return cls("There is not enough memory for this. Try fewer rows or attributes.")
        logging.getLogger("fantail").error("Unexpected error", exc_info=error)
        details = "".join(traceback.format_exception(error))
        return cls(
            f"Something went wrong inside Fantail ({type(error).__name__}). Your work is safe.", details
        )
