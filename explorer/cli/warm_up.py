"""`fantail warm-up`: compile the kernels now, so that no first use waits for them."""

import argparse
import contextlib
import gc
import os
import sys
import threading
import time

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.system.files import exit_now
from explorer.core.system.installation import remove_unused_cache_folders
from explorer.core.system.threads import thread_limit
from explorer.workspace.startup.warm_up import ROLES, cache_receipt


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--worker", choices=ROLES, help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    receipt = cache_receipt()
    if receipt is None:
        raise UserError("The cache cannot be written: set FANTAIL_CACHE to a folder of yours")
    if arguments.worker:
        threading.Thread(target=_end_with_the_window, daemon=True).start()
    gc.set_threshold(1_000_000)  # the compiler makes objects by the million, and nearly all of them live on
    from explorer.workspace.startup.workload import everything_else, first_learner, first_views, opening_data

    # Two workers start from different ends. Each does it all, and loads what the other has compiled.
    if arguments.worker == "second":
        urgent, later = first_views(), [*opening_data(), *everything_else()[::-1]]
    else:
        urgent, later = first_learner(), [*first_views(), *everything_else(), *opening_data()]
    with thread_limit(1):  # on Linux each thread has its own priority
        for task in urgent:
            task()
        if arguments.worker and sys.platform != "win32":
            os.nice(10)
        for done, task in enumerate(later):
            progress.report(done / len(later))
            task()
    receipt.touch()
    remove_unused_cache_folders()


def _end_with_the_window() -> None:
    """The window holds the other end of our standard input, which closes when the window ends."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # On Windows, a thread that waits in a read stops other threads from loading libraries.
        with contextlib.suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
                time.sleep(0.2)
    else:
        os.read(0, 1)
    exit_now(0)
