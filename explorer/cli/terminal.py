"""Writing to the terminal."""

import json
import math
import re
import sys
from typing import Any

# A label could otherwise move the cursor, recolour the screen or rewrite a figure that was printed.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CLEAR_LINE = "\r" + " " * 8 + "\r"


def show(text: str) -> None:
    """A result, on standard output."""
    encoding = sys.stdout.encoding or "utf-8"
    show_progress(None)
    print(_inert(text).rstrip("\n").encode(encoding, "backslashreplace").decode(encoding), flush=True)


def show_json(value: Any) -> None:
    """Strict JSON, in which a number that is undefined is null."""
    show(json.dumps(_plain(value), allow_nan=False))


def tell(line: str) -> None:
    """A remark or an error: one line, on standard error."""
    show_progress(None)
    print(_inert(" ".join(line.splitlines())), file=sys.stderr)


def show_progress(fraction: float | None) -> None:
    """Only where a person watches. None wipes it."""
    if sys.stderr is not None and sys.stderr.isatty():
        print(
            _CLEAR_LINE,
            "" if fraction is None else f"{fraction:.0%}\r",
            sep="",
            end="",
            file=sys.stderr,
            flush=True,
        )


def _inert(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
