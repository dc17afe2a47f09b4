"""Writing files safely, and finding the ones that ship with Fantail."""

import io
import os
import secrets
import shutil
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NoReturn

from explorer.core.errors import UserError

_ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH

_unfinished: dict[Path, BinaryIO] = {}
"""The temporary files that are being written."""
_unfinished_lock = threading.RLock()


@contextmanager
def replacing(path: Path | str) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole, so a failure leaves the old one.

    A pipe, a device or an open descriptor such as /dev/stdout is written to, and never replaced.
    """
    path = Path(path)
    with _naming_errors(path):
        check_writable(path)
        if is_stream(path):
            descriptor = _descriptor(path)
            with io.BufferedWriter(_Stream(path if descriptor is None else os.dup(descriptor), "w")) as file:
                yield file
        else:
            with _temporary_file_for(path.resolve()) as temporary:
                yield temporary


def check_writable(path: Path | str) -> None:
    """Raises UserError for a folder, a path in no folder, or a write-protected file."""
    path = Path(path)
    with _naming_errors(path):
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            if path.parent.is_dir():
                return
            raise UserError(f"Cannot write {path}: no such folder") from None
        if stat.S_ISDIR(mode):
            raise UserError(f"Cannot write {path}: it is a folder")
        # Replacing a file needs only the folder's permission, so the system does not check the file's.
        if not is_stream(path) and not (mode & _ANY_WRITE_PERMISSION and os.access(path, os.W_OK)):
            raise UserError(f"Cannot write {path}: it is write-protected. Choose another name")


def is_stream(path: Path) -> bool:
    """Whether writing to `path` adds to a pipe, a device or an open descriptor, and replaces no file."""
    return path.exists() and (not path.is_file() or _descriptor(path) is not None)


def exit_now(status: int) -> NoReturn:
    """End the process without waiting for its threads, and leave no half-written file."""
    with _unfinished_lock:  # held to the end, so that no thread starts another file
        for temporary, file in _unfinished.items():
            with suppress(OSError, RuntimeError):
                file.close()  # Windows cannot delete an open file
            with suppress(OSError):
                temporary.unlink()
        if sys.platform == "win32":
            import _winapi

            # The usual exit lets each library tidy up, and one can wait for ever for a thread that is gone.
            _winapi.TerminateProcess(_winapi.GetCurrentProcess(), status)
        os._exit(status)


@contextmanager
def _temporary_file_for(target: Path) -> Iterator[BinaryIO]:
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with _unfinished_lock:
            file = _unfinished[temporary] = temporary.open("xb")
        with file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        with _unfinished_lock:
            _unfinished.pop(temporary, None)
            temporary.unlink(missing_ok=True)


@contextmanager
def _naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has stopped, which is no mistake of the user's
        raise
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}") from error


def _descriptor(path: Path) -> int | None:
    """The number of the open file that an existing path names, such as 1 for /dev/stdout."""
    while not (path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve()):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


class _Stream(io.FileIO):
    """It has no position. NUL and a file opened with >> seem to have one, which misleads a zip writer."""

    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        raise io.UnsupportedOperation("a stream has no position")


def resource(*parts: str) -> Path:
    """A path under `resources`, which lies inside an installed package and beside a checked-out one."""
    package = Path(__file__).parents[2]
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parent / "resources").joinpath(*parts)
