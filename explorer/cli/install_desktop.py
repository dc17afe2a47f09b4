"""`fantail install-desktop`: a launcher, an icon and file associations, for this user only."""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from explorer.cli.terminal import show
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.system.files import replacing, resource
from explorer.core.system.installation import own_command

_SUFFIXES = (".arff", ".fantail", ".fantail-model")
_MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:TARGET;"
    "$link.Arguments = $env:WORDS; $link.IconLocation = $env:ICON; $link.Save()"
)


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--undo", action="store_true", help="remove all that this command added")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    change = {"win32": _change_windows, "darwin": _change_macos}.get(sys.platform, _change_freedesktop)
    change(arguments.undo)
    show(
        "Fantail's launcher and file associations are removed."
        if arguments.undo
        else "Fantail is now among your applications, and offers to open ARFF files. --undo takes it out."
    )


def _change_freedesktop(undo: bool) -> None:
    share = platformdirs.user_data_path()
    entry = resource("desktop", "fantail.desktop").read_text("utf-8")
    entry = entry.replace("Exec=fantail", "Exec=" + " ".join(map(_entry_word, own_command())))
    files = {
        "applications/fantail.desktop": entry.encode(),
        "icons/hicolor/scalable/apps/fantail.svg": resource("icons", "fantail.svg").read_bytes(),
        "mime/packages/fantail.xml": resource("desktop", "fantail.xml").read_bytes(),
    }
    _change_files(share, files, undo)
    # The built application puts its own libraries on this path, and they may not suit the system's tools.
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, share / folder], env=environment, capture_output=True)


def _entry_word(word: str) -> str:
    """Quoted as an argument, and then escaped as a value of the file, as the specification asks."""
    if re.fullmatch(r"[\w/.+-]+", word):
        return word
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'


def _change_macos(undo: bool) -> None:
    if getattr(sys, "frozen", False):
        raise UserError("This Fantail is an application already: drag it to Applications")
    application = Path.home() / "Applications" / "Fantail.app"
    if (application / "Contents" / "Frameworks").exists():
        raise UserError(f"{application} is a whole application, which this command did not make")
    script = "Contents/MacOS/fantail"
    files = {
        script: f'#!/bin/sh\nexec {shlex.join(own_command())} "$@"\n'.encode(),
        "Contents/Info.plist": resource("desktop", "Info.plist").read_bytes(),
        "Contents/Resources/fantail.icns": resource("icons", "fantail.icns").read_bytes(),
    }
    _change_files(application, files, undo)
    if not undo:
        (application / script).chmod(0o755)
        return
    for folder in ("Contents/MacOS", "Contents/Resources", "Contents", ""):
        with contextlib.suppress(OSError):
            (application / folder).rmdir()


def _change_files(folder: Path, files: dict[str, bytes], undo: bool) -> None:
    for name, content in files.items():
        path = folder / name
        if undo:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)


def _change_windows(undo: bool) -> None:
    program, *words = own_command()
    without_console = Path(program).with_name("pythonw.exe" if words else "Fantail.exe")
    icon = resource("icons", "fantail.ico")
    link = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs", "Fantail.lnk")
    link.unlink(missing_ok=True)  # an old one would pass for the new one
    if not undo:
        _make_shortcut(link, without_console, words, icon)
    _change_registry(subprocess.list2cmdline([without_console, *words]) + ' "%1"', icon, undo)


def _make_shortcut(link: Path, target: Path, words: list[str], icon: Path) -> None:
    # Paths go through the environment, where PowerShell cannot mistake them for code.
    paths = {"LINK": str(link), "TARGET": str(target), "WORDS": " ".join(words), "ICON": str(icon)}
    with contextlib.suppress(OSError):
        subprocess.call(["powershell", "-NoProfile", "-Command", _MAKE_SHORTCUT], env={**os.environ, **paths})
    if not link.exists():  # where PowerShell is restricted, it can fail and still report success
        raise UserError(f"PowerShell could not make the shortcut {link}. Nothing was installed")


def _change_registry(command: str, icon: Path, undo: bool) -> None:
    """Fantail joins the programs that can open each type, so that undoing gives Weka's choice back."""
    if sys.platform == "win32":
        import winreg

        user, classes, kind = winreg.HKEY_CURRENT_USER, r"Software\Classes", "Fantail.File"
        values = [
            (rf"{kind}\shell\open\command", "", command),
            (rf"{kind}\DefaultIcon", "", str(icon)),
            *((rf"{suffix}\OpenWithProgids", kind, "") for suffix in _SUFFIXES),
        ]
        for place, name, value in values:
            with winreg.CreateKey(user, rf"{classes}\{place}") as key:
                winreg.SetValueEx(key, name, 0, winreg.REG_SZ, value)
                if undo:
                    winreg.DeleteValue(key, name)
            if undo:
                _remove_empty_keys(classes, place)


def _remove_empty_keys(root: str, place: str) -> None:
    """Remove a key of the registry and its parents below `root`, for as long as they hold nothing."""
    if sys.platform == "win32":
        import winreg

        while place:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, rf"{root}\{place}") as key:
                if winreg.QueryInfoKey(key)[:2] != (0, 0):
                    return
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{root}\{place}")
            place = place.rpartition("\\")[0]
