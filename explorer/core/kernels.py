"""The one way in which Fantail uses numba: cached kernels that release the GIL and can be stopped.

Kernels use explicit stacks (cached recursion can crash), no `parallel=True` (it can abort when called
from two threads) and no full `fastmath` (it breaks tests for NaN).
"""

import functools
import hashlib
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import intrinsic

from explorer.core.progress import Pulse

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE_PARENT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (explorer[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_choosing_folder = threading.Lock()


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel` with further numba options, such as `inline="always"` or `fastmath={"reassoc"}`."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        folder = _cache_folder(function.__module__)
        if folder is not None:
            # numba reads this setting once for each function, when its caching is turned on.
            with _choosing_folder:
                usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
                try:
                    compiled.enable_caching()
                finally:
                    numba.config.CACHE_DIR = usual
        return cast(Function, compiled)

    return decorate


kernel = kernel_with()


def cache_root() -> Path:
    return Path(os.environ.get("FANTAIL_CACHE") or platformdirs.user_cache_dir("fantail", appauthor=False))


@functools.cache
def _cache_folder(module: str) -> Path | None:
    """A folder named by the source of the module and of all that it imports; None if it cannot be written.

    numba alone would keep a caller's stale code when a callee in another file changes.
    """
    reached, waiting = {module}, [module]
    while waiting:
        found = _imports(waiting.pop()) - reached
        reached |= found
        waiting.extend(found)
    digest = hashlib.sha256(b"".join(_source(name) for name in sorted(reached))).hexdigest()[:16]
    folder = cache_root() / "kernels" / f"{module}-{digest}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@functools.cache
def _source(module: str) -> bytes:
    path = _PACKAGE_PARENT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""


@functools.cache
def _imports(module: str) -> frozenset[str]:
    found = set()
    for origin, names in _IMPORT.findall(_source(module)):
        if _source(origin.decode()):
            found.add(origin.decode())
        else:  # a package, so the names are its modules
            found.update(f"{origin.decode()}.{name}" for name in re.findall(r"\w+", names.decode()))
    return frozenset(found)


@intrinsic
def _atomic_first(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", 4)

    return array.dtype(array), generate


@kernel
def stopped(pulse: Pulse) -> bool:
    """Whether to give up. A plain read could be hoisted out of the loop that asks."""
    return _atomic_first(pulse.stop) != 0


@kernel
def advance(pulse: Pulse, fraction: float) -> None:
    pulse.done[0] = fraction


class _CompileWatch(numba.core.event.Listener):
    """numba holds one lock while it compiles, so only one thread counts at a time."""

    depth = 0

    def on_start(self, event: Any) -> None:
        self.depth += 1

    def on_end(self, event: Any) -> None:
        self.depth -= 1


_compile_watch = _CompileWatch()
numba.core.event.register("numba:compile", _compile_watch)


def is_compiling() -> bool:
    """Whether work is waiting for a kernel that has never run on this computer."""
    return _compile_watch.depth > 0
