"""Which windows' work is offered, with the operating system's own locks."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from explorer.workspace.session import recovery as recovering
from explorer.workspace.session.recovery import LONGEST_SILENCE, Recovery, lock_file
from tests.support import sample_path
from tests.workspace.headless import HeadlessWindow


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setattr(recovering, "DELAY", 0)

    def launch(lock=lock_file):
        headless = HeadlessWindow()
        headless.recovery = Recovery(headless.files, headless.mail.put, tmp_path, lock)
        headless.settle(headless.recovery.jobs)
        return headless

    return launch


@pytest.fixture
def window(launch):
    headless = launch()
    headless.open(sample_path("iris"))
    headless.settle(headless.recovery.jobs)
    yield headless
    headless.recovery.close()


def beat(headless):
    headless.recovery.beat()
    headless.settle(headless.recovery.jobs)


def let_time_pass(folder):
    os.utime(folder / "computer", (time.time() - LONGEST_SILENCE - 1,) * 2)


@pytest.mark.parametrize("left_in_lock", ["", "4321\nfantail\nanother-computer\n"])
def test_work_is_offered_whatever_its_lock_file_holds(window, launch, tmp_path, left_in_lock):
    shutil.copytree(next(tmp_path.glob("*/")), tmp_path / "crashed")
    (tmp_path / "crashed.lock").write_text(left_in_lock)
    assert launch().recovery.abandoned.value.folder.path == tmp_path / "crashed"


def test_an_open_window_is_not_offered_even_if_it_is_silent(window, launch, tmp_path, monkeypatch):
    monkeypatch.setattr(recovering, "_computer_name", lambda: b"another-computer")
    let_time_pass(next(tmp_path.glob("*/")))
    assert launch().recovery.abandoned.value is None


def test_where_locks_are_not_shared_work_is_offered_once_it_is_silent(window, launch, tmp_path, monkeypatch):
    (folder,) = tmp_path.glob("*/")
    let_time_pass(folder)
    beat(window)
    monkeypatch.setattr(recovering, "_computer_name", lambda: b"another-computer")
    elsewhere = launch(lambda path: lambda: None)
    beat(elsewhere)
    assert elsewhere.recovery.abandoned.value is None
    let_time_pass(folder)
    beat(elsewhere)
    assert elsewhere.recovery.abandoned.value.description == "iris"


def test_a_lock_ends_with_its_process(tmp_path):
    program = "import sys, filelock\nwith filelock.FileLock(sys.argv[1]): print(flush=True); input()"
    command = [sys.executable, "-c", program, tmp_path / "lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert lock_file(tmp_path / "lock") is None
        process.kill()
    assert lock_file(tmp_path / "lock")
