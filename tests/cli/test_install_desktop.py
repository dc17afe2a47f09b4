import plistlib
import sys
from pathlib import Path

import pytest

from explorer.cli import install_desktop, main
from explorer.core.errors import UserError


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.skipif(sys.platform != "linux", reason="follows XDG_DATA_HOME")
def test_linux_gets_a_launcher_an_icon_and_file_types(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "executable", "/my $tuff/100%/python")
    assert main(["install-desktop"]) == 0
    assert files_in(tmp_path) == ["fantail.desktop", "fantail.svg", "fantail.xml"]
    entry = (tmp_path / "applications" / "fantail.desktop").read_text().splitlines()
    assert r'Exec="/my \\$tuff/100%%/python" -P -m explorer %F' in entry
    (tmp_path / "applications" / "other.desktop").touch()
    assert [main(["install-desktop", "--undo"]) for _ in range(2)] == [0, 0]
    assert files_in(tmp_path) == ["other.desktop"]


def test_macos_gets_a_small_application(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    install_desktop._change_macos(undo=False)
    contents = tmp_path / "Applications" / "Fantail.app" / "Contents"
    settings = plistlib.loads((contents / "Info.plist").read_bytes())
    assert "-m explorer" in (contents / "MacOS" / settings["CFBundleExecutable"]).read_text()
    assert (contents / "Resources" / settings["CFBundleIconFile"]).exists()
    install_desktop._change_macos(undo=True)
    assert not contents.parent.exists()


def test_windows_refuses_if_no_shortcut_was_made(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path))
    monkeypatch.setattr("subprocess.call", lambda command, env: 0)
    monkeypatch.setattr(install_desktop, "_change_registry", lambda *arguments: pytest.fail("it went on"))
    with pytest.raises(UserError, match="could not make the shortcut"):
        install_desktop._change_windows(undo=False)


@pytest.mark.skipif(sys.platform != "win32", reason="uses the registry")
def test_windows_undo_leaves_nothing_of_ours(tmp_path, monkeypatch):
    import winreg

    def keys():
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, r"Software\Classes") as key:
            return {winreg.EnumKey(key, index) for index in range(winreg.QueryInfoKey(key)[0])}

    (tmp_path / "Microsoft" / "Windows" / "Start Menu" / "Programs").mkdir(parents=True)
    monkeypatch.setenv("APPDATA", str(tmp_path))
    monkeypatch.setattr("subprocess.call", lambda command, env: Path(env["LINK"]).touch())
    before = keys()
    if "Fantail.File" in before:
        pytest.skip("this user has installed Fantail's launcher")
    assert main(["install-desktop"]) == 0
    assert keys() >= {"Fantail.File", ".arff", ".fantail"}
    assert main(["install-desktop", "--undo"]) == 0
    assert (keys(), files_in(tmp_path)) == (before, [])
