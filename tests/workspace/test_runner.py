"""When work runs and which result is shown, with work that ends only when the test says so."""

import gc
import queue
import threading
import weakref

import pytest

import explorer
from explorer.core.errors import UnsuitableData
from explorer.workspace import runner as runner_module
from explorer.workspace.document import OpenData
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace
from tests.support import sample


class Result:
    def __init__(self, setup):
        self.spec = setup.scheme.spec


class Rig:
    def __init__(self):
        self.mail, self.gates, self.ran = queue.SimpleQueue(), {}, []
        self.workspace = workspace = Workspace(self.mail.put)
        self.runner = Runner(
            workspace.jobs, workspace.document, workspace.problem, [workspace.learner], self.perform
        )
        self.history = self.runner.history
        self.open("iris")

    def perform(self, setup, earlier, progress):
        self.ran.append(setup.scheme.spec)
        while setup.scheme.spec in self.gates and not self.gates[setup.scheme.spec].wait(0.002):
            progress.check()
        if setup.scheme.spec == "Id3":
            raise UnsuitableData("Id3 needs nominal attributes")
        return Result(setup)

    def open(self, name):
        self.workspace.document.set(OpenData(sample(name), sample(name)))

    def hold(self, spec):
        return self.gates.setdefault(spec, threading.Event())

    def tweak(self, spec):
        self.workspace.learner.set(explorer.learner(spec))
        self.runner.follow_settings()

    def until(self, is_done):
        while not is_done():
            self.mail.get(timeout=20)()

    def settle(self):
        self.until(lambda: not self.runner.is_busy)

    @property
    def shown(self):
        return self.history.shown.value and self.history.shown.value.result.spec

    @property
    def listed(self):
        return [(entry.number, entry.result.spec) for entry in self.history.entries.value]


@pytest.fixture
def rig():
    made = Rig()
    yield made
    assert made.workspace.jobs.close(timeout=20)


def test_live_results_share_one_row_and_start_keeps_it_without_running_again(rig):
    for spec in ("J48 -M 3", "J48 -M 4"):
        rig.tweak(spec)
        rig.settle()
    assert rig.listed == [(None, "J48 -M 4")]
    rig.runner.start()
    assert (rig.listed, rig.ran) == ([(1, "J48 -M 4")], ["J48 -M 3", "J48 -M 4"])


def test_a_slow_kept_run_never_replaces_a_newer_result(rig):
    gate = rig.hold("J48")
    rig.runner.start()
    rig.tweak("OneR")
    rig.until(lambda: rig.shown)
    gate.set()
    rig.settle()
    assert (rig.shown, rig.listed) == ("OneR", [(1, "J48"), (None, "OneR")])


def test_a_live_run_that_start_has_claimed_outlives_the_next_tweak(rig):
    gate = rig.hold("J48 -M 3")
    rig.tweak("J48 -M 3")
    rig.runner.start()
    rig.tweak("J48 -M 4")
    gate.set()
    rig.settle()
    assert (rig.shown, rig.listed) == ("J48 -M 4", [(1, "J48 -M 3"), (None, "J48 -M 4")])
    assert sorted(rig.ran) == ["J48 -M 3", "J48 -M 4"]


def test_a_steady_drag_sees_results_and_ends_on_the_last_value(rig, monkeypatch):
    monkeypatch.setattr("explorer.workspace.throttle.GRACE_SECONDS", 60)
    seen = []
    rig.history.shown.watch(lambda: seen.append(rig.shown))
    for rows in range(3, 9):
        rig.tweak(f"J48 -M {rows}")
    rig.settle()
    assert seen == ["J48 -M 3", "J48 -M 8"]


def test_a_live_run_that_drags_on_is_overtaken(rig):
    rig.hold("J48 -M 3")
    rig.tweak("J48 -M 3")
    rig.tweak("J48 -M 4")
    rig.settle()
    assert rig.listed == [(None, "J48 -M 4")]


def test_after_a_slow_run_live_waits_for_start_and_says_so(rig, monkeypatch):
    rig.tweak("J48")
    rig.settle()
    monkeypatch.setattr(runner_module, "LONGEST_LIVE_RUN", -1)
    rig.tweak("J48 -M 3")
    assert not rig.runner.is_busy
    assert "Live waits for Start" in rig.runner.notice.value.text
    rig.runner.start()
    rig.settle()
    assert (rig.shown, rig.runner.notice.value.text) == ("J48 -M 3", "")


def test_large_data_is_not_run_unasked_until_start_shows_that_it_is_quick(rig, monkeypatch):
    monkeypatch.setattr(runner_module, "MAX_LIVE_CELLS", 10)
    rig.tweak("OneR")
    assert not rig.runner.is_busy
    rig.runner.start()
    rig.settle()
    rig.tweak("OneR -B 3")
    rig.settle()
    assert rig.shown == "OneR -B 3"


def test_a_run_of_earlier_data_is_kept_but_not_shown(rig):
    gate = rig.hold("J48")
    rig.runner.start()
    rig.open("glass")
    gate.set()
    rig.settle()
    assert (rig.shown, rig.listed) == (None, [(1, "J48")])


def test_stop_ends_running_and_queued_work(rig):
    rig.hold("J48")
    rig.runner.start()
    rig.runner.try_each([explorer.learner("OneR")])
    rig.runner.stop()
    assert rig.workspace.jobs.close(timeout=20)
    assert (rig.listed, rig.runner.notice.value.text) == ([], "Stopped.")
    assert "OneR" not in rig.ran


def test_a_refusal_takes_the_place_of_the_last_result(rig):
    for spec in ("J48", "Id3"):
        rig.tweak(spec)
        rig.settle()
    assert (rig.shown, rig.runner.notice.value) == (None, ("Id3 needs nominal attributes", True))


def test_a_thousand_tweaks_leave_one_result_in_memory(rig):
    alive = weakref.WeakSet()
    rig.history.shown.watch(lambda: alive.add(rig.history.shown.value.result))
    gc.disable()  # the window collects seldom, so results must go without it
    try:
        for rows in range(1000):
            rig.tweak(f"J48 -M {rows + 1}")
            rig.settle()
        assert rig.workspace.jobs.close(timeout=20)
        assert [result.spec for result in alive] == ["J48 -M 1000"]
    finally:
        gc.enable()
