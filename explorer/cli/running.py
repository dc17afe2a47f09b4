"""Running a command so that Ctrl+C stops it, even inside a kernel, and leaves no half-written file."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from explorer.cli.terminal import show_progress, tell
from explorer.core.errors import UserError
from explorer.core.progress import Progress

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_SECONDS_BETWEEN_UPDATES = 0.5
_SECONDS_TO_STOP = 2


def run_interruptibly(work: Callable[[Progress], None]) -> int:
    """The exit status. Python handles a signal only on the main thread, and only while that runs Python."""
    progress = Progress()
    outcome: Future[None] = Future()

    def attempt() -> None:
        try:
            work(progress)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=attempt, name="fantail-command", daemon=True).start()
        while wait([outcome], _SECONDS_BETWEEN_UPDATES).not_done:
            if progress.fraction < 1:
                show_progress(progress.fraction)
        show_progress(None)
        outcome.result()
    except KeyboardInterrupt:
        progress.cancel()
        wait([outcome], _SECONDS_TO_STOP)
        tell("fantail: stopped")
        return _INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough; Python must not flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except MemoryError as error:
        raise UserError("There is not enough memory for this: try fewer rows or attributes") from error
    except OSError as error:  # files that we name have their own messages, which leaves standard output
        raise UserError(str(error)) from error
    return 0
