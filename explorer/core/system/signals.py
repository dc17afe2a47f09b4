"""Ending the command or the window when the user or the system asks."""

import os
import signal
from contextlib import suppress

from explorer.core.system.files import exit_now

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def exit_on_signals() -> None:
    """Ctrl+C, a request to end, or a closed terminal then ends the process, and leaves no half-written file.

    Python handles a signal only on the main thread, and only while that thread runs Python.
    """
    for name in _NAMES:
        number = getattr(signal, name, None)  # each system lacks one of them
        if number and signal.getsignal(number) != signal.SIG_IGN:  # nohup asks us to ignore SIGHUP
            signal.signal(number, _exit)


def _exit(number: int, frame: object) -> None:
    with suppress(OSError):
        os.write(2, b"fantail: stopped\n")  # `print` fails if the signal came during another `print`
    exit_now(128 + number)
