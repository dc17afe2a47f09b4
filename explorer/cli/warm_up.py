"""`fantail warm-up`: compile the kernels now, so that no first use waits for them."""

import argparse
import contextlib
import gc
import os
import sys
import threading
import time

from explorer.cli.terminal import show
from explorer.core.errors import UserError
from explorer.core.jit.processor import BASELINE, runs_baseline
from explorer.core.progress import Progress
from explorer.core.system.files import exit_now
from explorer.core.system.installation import remove_unused_cache_folders, shared_cache
from explorer.core.system.threads import thread_limit
from explorer.workspace.startup.warm_up import ROLES, cache_receipt, shared_receipt, start_worker


def declare(parser: argparse.ArgumentParser) -> None:
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument(
        "--shared", action="store_true", help="fill a cache for every user, which they need only read"
    )
    extent.add_argument("--first-result", action="store_true", help="compile only what a first tree needs")
    parser.add_argument("--worker", choices=ROLES, help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    if arguments.shared:
        _compile_into_shared_cache()
    receipt = cache_receipt()
    if receipt is None and arguments.shared:
        raise UserError(
            f"Cannot write {shared_cache()}: run this as an administrator, or set FANTAIL_SHARED_CACHE"
        )
    if receipt is None:
        raise UserError("The cache cannot be written: set FANTAIL_CACHE to a folder of yours")
    with contextlib.ExitStack() as stack:
        if arguments.worker:
            threading.Thread(target=_end_with_the_window, daemon=True).start()
        elif not receipt.exists() and (os.cpu_count() or 1) > 1:
            stack.enter_context(start_worker("second", *["--first-result"] * arguments.first_result))
        _compile(arguments.worker, arguments.first_result, progress)
    if not arguments.first_result:
        receipt.touch()
        remove_unused_cache_folders()
    if arguments.shared:
        shared_receipt().touch()
        show(f"The compiled code is in {shared_cache()}.")


def _compile_into_shared_cache() -> None:
    """Through the environment, so that the worker does the same. numba reads it when it is imported."""
    if not runs_baseline():
        raise UserError(f"A shared cache is for {BASELINE} processors: fill it on a newer computer")
    os.environ.update(FANTAIL_CACHE=str(shared_cache()), NUMBA_CPU_NAME=BASELINE, NUMBA_CPU_FEATURES="")


def _compile(role: str | None, first_result_only: bool, progress: Progress) -> None:
    gc.set_threshold(1_000_000)  # the compiler makes objects by the million, and nearly all of them live on
    from explorer.workspace.startup.workload import everything_else, first_learner, first_views, opening_data

    # Two processes start from different ends. Each does it all, and loads what the other has compiled.
    if role == "second":
        urgent, later = [*opening_data(), *first_views()], everything_else()[::-1]
    else:
        urgent, later = [*first_learner(), *first_views()[::-1], *opening_data()], everything_else()
    tasks = urgent if first_result_only else [*urgent, *later]
    with thread_limit(1):  # on Linux each thread has its own priority
        for done, task in enumerate(tasks):
            if role and done == len(urgent) and sys.platform != "win32":
                os.nice(10)
            progress.report(done / len(tasks))
            task()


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
