import plistlib
import sys

import pytest

from explorer.cli import install_desktop, main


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
