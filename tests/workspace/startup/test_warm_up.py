import subprocess
import sys
from contextlib import nullcontext

import pytest

from explorer.cli import main
from explorer.core.system.installation import PACKAGE, own_command
from explorer.workspace.startup import warm_up


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The commands that would have been started, with a receipt of the test's own."""
    commands = []
    for module in ("explorer.workspace.startup.warm_up", "explorer.cli.warm_up"):
        monkeypatch.setattr(f"{module}.cache_receipt", lambda: tmp_path / "done")
    monkeypatch.setattr("explorer.cli.warm_up.remove_unused_cache_folders", lambda: None)
    monkeypatch.setattr("gc.set_threshold", lambda count: None)
    monkeypatch.setattr(warm_up, "_workers", [])
    monkeypatch.setattr(warm_up, "Popen", lambda command, **options: nullcontext(commands.append(command)))
    monkeypatch.setenv("FANTAIL_SHARED_CACHE", str(tmp_path))
    return commands


def test_workers_start_only_until_the_whole_workload_has_run(started):
    warm_up.start_workers()
    assert started[0] == [*own_command(), "warm-up", "--worker", "first"]
    assert main(["warm-up"]) == 0
    started.clear()
    warm_up.start_workers()
    assert started == []


@pytest.mark.parametrize("suits", [True, False])
def test_no_worker_starts_beside_a_full_shared_cache_that_suits_the_processor(started, monkeypatch, suits):
    monkeypatch.setattr(warm_up, "runs_baseline", lambda: suits)
    warm_up.shared_receipt().touch()
    warm_up.start_workers()
    assert bool(started) != suits


def test_a_worker_ends_with_the_window(tmp_path, monkeypatch):
    monkeypatch.setenv("FANTAIL_CACHE", str(tmp_path))
    subprocess.run([*own_command(), "warm-up", "--worker", "first"], input=b"", timeout=30, check=True)
    assert not list(tmp_path.rglob("done"))


@pytest.mark.timeout(900)
def test_nothing_compiles_after_the_warm_up():
    command = [sys.executable, "-m", "tests.workspace.startup.kernels_after_warm_up"]
    assert subprocess.check_output(command, text=True, cwd=PACKAGE.parent) == ""
