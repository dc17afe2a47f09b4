"""Makes `.venv` and installs what Fantail needs. It uses only the standard library."""

from __future__ import annotations  # so that an old Python gets as far as being told

import ctypes
import hashlib
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
"""The versions for which every library in constraints.txt has a wheel. pyproject.toml states the same."""
# Building a library takes long, and needs compilers. liac-arff has no wheel, but is plain Python.
WHEELS_ONLY = ["--only-binary=:all:", "--no-binary=liac-arff"]
FIRST_LIBRARIES = [
    "chardet",
    "filelock",
    "liac-arff",
    "numba",
    "pandas",
    "platformdirs",
    "scipy",
    "threadpoolctl",
]
"""Those that `fantail warm-up --first-result` needs."""

# Debian's and Ubuntu's packages, by the library that Qt loads from each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
SCREEN_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def prepare(extra: str = "", for_screen: bool = False, warm_up: bool = False) -> None:
    """Quick when nothing is lacking. `extra` names a group of optional dependencies.

    With `warm_up`, an install also compiles what the first result needs.
    """
    _check_python()
    _install_system_packages(_lacking_packages(for_screen))
    if not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        _run_or_exit([sys.executable, "-m", "venv", str(VENV)])
    wanted = hashlib.sha256(
        b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    )
    wanted.update(bytes(ROOT))
    stamp = VENV / f"installed-{extra or 'app'}"
    if not stamp.exists() or stamp.read_text() != wanted.hexdigest():
        print("Installing Fantail's libraries into .venv. This happens once.", file=sys.stderr)
        project = ["-e", f".[{extra}]" if extra else "."]
        if warm_up:
            _install_and_compile(project)
        else:
            _install(*project)
        stamp.write_text(wanted.hexdigest())


def _install(*wanted: str) -> None:
    _run_or_exit(
        [str(PYTHON), "-m", "pip", "install", "--quiet", *WHEELS_ONLY, "-c", "constraints.txt", *wanted]
    )


def _install_and_compile(project: list[str]) -> None:
    """Compiling starts as soon as its libraries are there, and goes on while the others install."""
    print("[1/3] The libraries that compute", file=sys.stderr)
    _install(*FIRST_LIBRARIES)
    # Without -P, Python finds the package in the working folder, before it is installed.
    command = [str(PYTHON), "-m", "explorer", "warm-up", "--first-result"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL):
        print("[2/3] The window's libraries", file=sys.stderr)
        _install(*project)
        print("[3/3] Compiling the first tree's code", file=sys.stderr)
        subprocess.call(command, cwd=ROOT)  # this one shows the progress, and any error


def hand_over(*arguments: str) -> None:
    """Run the Python of `.venv` in place of this one, so that it alone answers Ctrl+C and other signals."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # Windows cannot replace a process
    sys.exit(subprocess.call(command))


def _check_python() -> None:
    """The Python that made `.venv` is the one that counts, once there is one."""
    settings = VENV / "pyvenv.cfg"
    made_by = settings.exists() and re.search(rb"^version\w* = (\d+)\.(\d+)", settings.read_bytes(), re.M)
    version = (int(made_by[1]), int(made_by[2])) if made_by else sys.version_info[:2]
    if not OLDEST_PYTHON <= version <= NEWEST_PYTHON:
        oldest, newest, found = (
            f"{major}.{minor}" for major, minor in (OLDEST_PYTHON, NEWEST_PYTHON, version)
        )
        problem = (
            f"{VENV} was made with {found}. Delete that folder"
            if made_by
            else f"this is {found}. Install one of those"
        )
        example = f"py -{newest}" if os.name == "nt" else f"python{newest}"
        sys.exit(
            f"Fantail needs Python {oldest} to {newest}, and {problem}, then run: {example} {sys.argv[0]}"
        )


def _lacking_packages(for_screen: bool) -> list[str]:
    if sys.platform != "linux":
        return []
    libraries = {**QT_LIBRARIES, **(SCREEN_LIBRARIES if for_screen else {})}
    lacking = [package for library, package in libraries.items() if not _loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        lacking.append("fonts-dejavu-core")
    if importlib.util.find_spec("ensurepip") is None:
        lacking.append(f"python3.{sys.version_info.minor}-venv")
    return lacking


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install_system_packages(packages: list[str]) -> None:
    if not packages:
        return
    if not shutil.which("apt-get"):
        print(
            f"Qt may need what Debian calls {', '.join(packages)}: install your system's equivalents.",
            file=sys.stderr,
        )
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    if os.geteuid() == 0:
        as_root = []
    elif shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        as_root = ["sudo", "-n"]
    else:
        command = f"sudo apt-get update && sudo {' '.join(install)}"
        sys.exit(f"Fantail needs some system packages. Run this, then try again:\n\n    {command}\n")
    print(f"Installing {', '.join(packages)}.", file=sys.stderr)
    subprocess.run([*as_root, "apt-get", "update", "-qq"])  # one unreachable source need not stop the rest
    _run_or_exit([*as_root, "env", "DEBIAN_FRONTEND=noninteractive", *install, "-qq"])


def _run_or_exit(command: list[str]) -> None:
    try:
        status = subprocess.call(command, cwd=ROOT)
    except KeyboardInterrupt:
        sys.exit(130)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
