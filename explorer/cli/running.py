"""Running a command on a worker thread, so that the main thread can show progress and handle Ctrl+C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from explorer.cli.terminal import show_progress
from explorer.core.errors import UserError
from explorer.core.progress import Progress

_SECONDS_BETWEEN_UPDATES = 0.5


def run_with_progress(work: Callable[[Progress], None]) -> None:
    progress = Progress()
    outcome: Future[None] = Future()

    def attempt() -> None:
        try:
            work(progress)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, name="fantail-command", daemon=True).start()
    while wait([outcome], _SECONDS_BETWEEN_UPDATES).not_done:
        if progress.fraction < 1:
            show_progress(progress.fraction)
    show_progress(None)
    try:
        outcome.result()
    except MemoryError as error:
        raise UserError("There is not enough memory for this: try fewer rows or attributes") from error
