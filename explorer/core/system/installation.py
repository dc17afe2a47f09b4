"""Fantail as it is installed: how to start it again, and where it keeps compiled code."""

import contextlib
import os
import re
import shutil
import sys
import time
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parents[2]
_DAYS_KEPT = 14
_OUR_FOLDER = re.compile(r"[\w.]+-[0-9a-f]{16}")


def own_command() -> list[str]:
    """The command line that starts Fantail. With -P, no file in the working folder is ever imported."""
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "explorer"]


def cache_folder(name: str) -> Path | None:
    """Make a cache folder and mark it as in use; None if it is not writable. `name` ends in 16 hex digits."""
    folder = _cache_root() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def shared_cache() -> Path:
    """A cache that Fantail only reads. The built application brings one, or an administrator fills it."""
    return Path(os.environ.get("FANTAIL_SHARED_CACHE") or Path(sys.prefix, "share", "fantail")).absolute()


def remove_unused_cache_folders() -> None:
    """Delete the cache folders that have not been used for two weeks."""
    for folder in _cache_root().glob("*"):
        with contextlib.suppress(OSError):
            if (
                _OUR_FOLDER.fullmatch(folder.name)
                and time.time() - folder.stat().st_mtime > _DAYS_KEPT * 86_400
            ):
                shutil.rmtree(folder)


def _cache_root() -> Path:
    chosen = os.environ.get("FANTAIL_CACHE") or platformdirs.user_cache_dir("fantail", appauthor=False)
    return Path(chosen).absolute() / "kernels"
