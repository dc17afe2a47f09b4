"""Writing to the terminal."""

import io
import json
import math
import os
import re
import sys
from typing import Any, Literal, TextIO

from explorer.core.errors import UserError

# A label could otherwise move the cursor, recolour the screen or rewrite a figure that was printed.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CLEAR_LINE = "\r" + " " * 8 + "\r"


def prepare_streams() -> None:
    """Stand in for closed streams, and write UTF-8 to files and pipes, whatever the system's code page."""
    # The null device takes a closed stream's number, which would otherwise go to the next file opened.
    if sys.stdin is None:
        sys.stdin = _null_device(os.O_RDONLY, "r")
    if sys.stdout is None:
        sys.stdout = _null_device(os.O_RDONLY, "w")  # writing fails, so no result is lost in silence
    if sys.stderr is None:
        sys.stderr = _null_device(os.O_WRONLY, "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )


def flush_output() -> None:
    """Raises UserError if standard output is closed or full, and BrokenPipeError if its reader has gone."""
    try:
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise UserError(f"Cannot write to standard output: {error.strerror}") from error


def show(text: str) -> None:
    """A result, on standard output."""
    show_progress(None)
    print(_without_control_codes(text).rstrip("\n"), flush=True)


def show_json(value: Any) -> None:
    """Strict JSON, in which a number that is undefined is null."""
    show(json.dumps(_as_json_value(value), allow_nan=False))


def tell(line: str) -> None:
    """A remark or an error: one line, on standard error."""
    show_progress(None)
    _write_remark(_without_control_codes(" ".join(line.splitlines())) + "\n")


def show_progress(fraction: float | None) -> None:
    """Show a percentage, if standard error is a terminal. None erases it."""
    if sys.stderr.isatty():
        _write_remark(_CLEAR_LINE + ("" if fraction is None else f"{fraction:.0%}\r"))


def _write_remark(text: str) -> None:
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:  # there is nowhere left to report this, and the work itself may still succeed
        _discard(sys.stderr)


def _null_device(flags: int, mode: Literal["r", "w"]) -> TextIO:
    return os.fdopen(os.open(os.devnull, flags), mode, encoding="utf-8")


def _discard(stream: TextIO) -> None:
    """Drop what could not be written, or Python would try again at exit and print its own error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _without_control_codes(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _as_json_value(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _as_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json_value(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
