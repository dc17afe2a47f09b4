"""Compiling kernels before they are needed. This module imports little, so workers can start at once.

A process compiles one kernel at a time, and holds the GIL for much of it. So after an install or upgrade,
two worker processes fill the cache, and the window loads the kernels from it.
"""

import functools
import hashlib
import importlib.util
import os
import platform
import subprocess
import sys
from pathlib import Path
from subprocess import Popen
from typing import TYPE_CHECKING

from explorer.core.jit.processor import runs_baseline
from explorer.core.system.installation import PACKAGE, cache_folder, own_command, shared_cache

if TYPE_CHECKING:
    from explorer.core.progress import Progress

WARM_UP = "warm-up"
"""The queue in which `warm_up` runs."""
ROLES = ("first", "second")

_workers: list[Popen[bytes]] = []


def warm_up(progress: "Progress") -> None:
    """Load what the first result needs into this process, while the user is still choosing a file."""
    from explorer.workspace.startup.workload import classify

    classify("J48", "weather.numeric", progress)


def start_workers() -> None:
    """Do nothing if a cache is complete."""
    if shared_receipt().exists() and runs_baseline():
        return
    if (receipt := cache_receipt()) and not receipt.exists():
        _workers.extend(start_worker(role) for role in ROLES[: os.cpu_count()])


def start_worker(role: str, *options: str) -> Popen[bytes]:
    """A worker ends when its standard input closes."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    return Popen(
        [*own_command(), "warm-up", "--worker", role, *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=flags,
    )


def workers_are_running() -> bool:
    return None in [worker.poll() for worker in _workers]


@functools.cache
def cache_receipt() -> Path | None:
    """A file that exists once this version has filled the cache; None if no cache can be written."""
    files = [*sorted(PACKAGE.rglob("*.py")), Path(sys.executable)]
    for library in map(importlib.util.find_spec, ("numba", "llvmlite", "numpy")):
        if library and library.origin and Path(library.origin).exists():
            files.append(Path(library.origin))
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    # Computers that share a home folder may have different processors.
    version = [platform.node(), settings, *((str(file), file.stat().st_mtime) for file in files)]
    folder = cache_folder(f"warm_up-{hashlib.sha256(repr(version).encode()).hexdigest()[:16]}")
    return folder and folder / "done"


def shared_receipt() -> Path:
    """A file that exists once this version has filled the shared cache. A copy keeps sizes, not times."""
    sizes = sorted(
        (file.relative_to(PACKAGE).parts, file.stat().st_size) for file in PACKAGE.glob("*/**/*.py")
    )
    return shared_cache() / f"done-{hashlib.sha256(repr((sys.version, sizes)).encode()).hexdigest()[:16]}"
