"""Compiled kernels on disk, shared safely between processes.

numba's own cache keeps a caller's stale code when a callee in another file changes, and two processes that
write its index at once can pair one signature with another's code. Here each signature has one file, which
appears whole, in a folder named by all the source that went into it. The file's name stands for everything
else that decides the code, and the file starts with a checksum.

A kernel is looked for in the user's own cache, and then in the shared one.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from explorer.core.errors import UserError
from explorer.core.jit.processor import BASELINE, runs_baseline
from explorer.core.system.files import replacing
from explorer.core.system.installation import PACKAGE, cache_folder, shared_cache

_IMPORT = re.compile(rb"^from (explorer[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LONGEST_WAIT = 30
"""Seconds to wait for another process, which may have been suspended, before doing the same work."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_OTHER_SETTINGS = re.compile("THREAD|CUDA|YAML|^CPU_|^ENABLE_AVX")
"""These of numba's settings differ among computers, and change no kernel or only its processor."""

_SHARED = shared_cache() / "kernels"
if config.CPU_NAME is None and _SHARED.is_dir() and runs_baseline():
    # New code is for the baseline too. Code for two processors could pass vectors in different registers.
    config.CPU_NAME, config.CPU_FEATURES = BASELINE, ""


class ActivityTimer:
    """Counts the threads that are doing something, and the time during which at least one was."""

    def __init__(self) -> None:
        self.inside = 0
        self._since = self._earlier = 0.0
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._count(1)

    def __exit__(self, *error: object) -> None:
        self._count(-1)

    def seconds(self) -> float:
        return self._count(0)

    def _count(self, change: int) -> float:
        with self._lock:
            now = time.perf_counter()
            self._earlier += now - self._since if self.inside else 0.0
            self._since, self.inside = now, self.inside + change
            return self._earlier


compiling = ActivityTimer()
"""Time spent compiling a kernel, or waiting for another process to compile it."""
compiling_or_loading = ActivityTimer()
"""Time spent compiling a kernel or loading it from disk."""


def is_compiling() -> bool:
    """Whether work is waiting for a kernel that has never run on this computer."""
    return compiling.inside > 0


def keep_on_disk(dispatcher: Any) -> None:
    cache = dispatcher._cache = _Cache(dispatcher.py_func)
    load_or_compile = dispatcher.compile

    def ready(signature: Any) -> Any:
        with compiling_or_loading:
            if signature in dispatcher.overloads or cache.read(signature, dispatcher.targetctx):
                return load_or_compile(signature)
            path = cache.own_path(signature, dispatcher.targetctx)
            with compiling, _compile_lock(path) if path else contextlib.nullcontext():
                return load_or_compile(signature)

    dispatcher.compile = ready


def _compile_lock(path: Path) -> contextlib.ExitStack:
    """Let a process that is compiling this kernel finish, then keep others from starting on it."""
    from filelock import FileLock, Timeout

    deadline = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline:
        with contextlib.ExitStack() as held:
            # First, or a thread that has reached this kernel as a callee would deadlock with us.
            held.enter_context(global_compiler_lock)
            try:
                held.enter_context(FileLock(path.with_suffix(".lock"), timeout=0))
                return held.pop_all()
            except Timeout:
                pass
            except (OSError, NotImplementedError):  # taking turns only saves work
                break
        time.sleep(0.05)  # meanwhile our other threads may use the compiler
    return contextlib.ExitStack()


class _Cache(NullCache):
    def __init__(self, function: Any) -> None:
        self._function = function
        # What a closure has captured is not in the source.
        self._folder = None if function.__closure__ else _folder_name(function.__module__)

    def _file_name(self, signature: Any, context: Any) -> str:
        code, (system, *processor) = self._function.__code__, context.codegen().magic_tuple()
        system = system.rstrip("0123456789.")  # macOS adds its version
        key = (signature, code.co_firstlineno, code.co_code, system, processor, _compiler_settings())
        return f"{code.co_name}-{_digest(repr(key).encode())}.kernel"

    def own_path(self, signature: Any, context: Any) -> Path | None:
        """None if the kernel cannot be kept."""
        folder = _own_folder(self._folder) if self._folder else None
        return folder and folder / self._file_name(signature, context)

    def read(self, signature: Any, context: Any) -> bytes | None:
        if self._folder is None:
            return None
        name, folders = (
            self._file_name(signature, context),
            (_own_folder(self._folder), _SHARED / self._folder),
        )
        return next(filter(None, (_read_checked(folder / name) for folder in folders if folder)), None)

    def load_overload(self, signature: Any, context: Any) -> Any:
        content = self.read(signature, context)
        if not content:
            return None
        # Running needs only this, where numba would import its whole compiler: a quarter of a second.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = self.own_path(signature, compiled.target_context)
        if path and not compiled.library.has_dynamic_globals:  # those are addresses in this process
            *parts, environments = compiled._replace(type_annotation=None)._reduce()
            # Loading a callee's environment imports its module, and some of numba's bring in SciPy.
            parts.append(tuple(environment for environment in environments if environment.consts))
            content = serialize.dumps(parts)
            with contextlib.suppress(UserError), replacing(path) as file:
                file.write(_checksum(path, content) + content)


def _compiler_settings() -> tuple[object, ...]:
    """Versions, and numba's settings such as bounds checking."""
    settings = {
        name: value
        for name, value in vars(config).items()
        if name.isupper() and not _OTHER_SETTINGS.search(name)
    }
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return versions, sys.flags.optimize, sorted(settings.items())


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(path.name.encode() + content).digest()


def _read_checked(path: Path) -> bytes | None:
    """None if the file is absent or damaged. Damaged machine code could crash, or give wrong answers."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


_own_folder = functools.cache(cache_folder)


@functools.cache
def _folder_name(module: str) -> str | None:
    """It stands for the source of the module and of all that it imports; None if there is no source."""
    if not _source(module):
        return None
    reached, waiting = {module}, [module]
    while waiting:
        found = _imports(waiting.pop()) - reached - {__name__}
        reached |= found
        waiting.extend(found)
    return f"{module}-{_digest(b''.join(map(_source, sorted(reached))))}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@functools.cache
def _source(module: str) -> bytes:
    path = PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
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
