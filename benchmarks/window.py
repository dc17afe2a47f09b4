"""The real window at work: how soon it follows a slider, and whether it stalls or grows."""

import contextlib
import functools
import gc
import itertools
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.data.dataset import Dataset


@contextlib.contextmanager
def classify_tab(data: Dataset, *views: str) -> Iterator[Any]:
    """As the application sets it up, at 1280×720, with settings of its own."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEvent, QSettings
    from PySide6.QtWidgets import QApplication

    from explorer.ui import theme
    from explorer.ui.bridge import collect_garbage_on_this_thread
    from explorer.ui.window import Window
    from explorer.workspace.document import OpenData

    app = QApplication.instance() or QApplication([])
    usual_interval = sys.getswitchinterval()
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        theme.apply(theme.LIGHT)
        window = Window()
        collect_garbage_on_this_thread(window)
        sys.setswitchinterval(0.0002)
        workbench = window.start_work()
        window.resize(1280, 720)
        window.show()
        workbench.workspace.document.set(OpenData(data, data))
        workbench.workspace.classifying.views.set(views)
        try:
            yield workbench.show_tab("Classify")
        finally:
            workbench.workspace.jobs.close(patience=10)
            window.deleteLater()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            sys.setswitchinterval(usual_interval)
            gc.collect()
            gc.enable()


def wait(until: Callable[[], object]) -> None:
    """Run the event loop until something is so, and all that has changed is painted."""
    from PySide6.QtCore import QCoreApplication, QEventLoop

    while True:
        while not until():
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QCoreApplication.processEvents()
        if until():
            return


def settle(tab: Any) -> None:
    wait(lambda: not tab.workspace.jobs.active.value)


def _timed(tab: Any, act: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    settle(tab)
    return time.perf_counter() - started


def _tweak(tab: Any, step: int) -> None:
    """Move the learner's first slider or, if it has none, work its first control."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    fields = [field for field in tab.settings.learner.form.fields.values() if field.isEnabled()]
    slider = next((field.slider for field in fields if getattr(field, "slider", None)), None)
    if slider is None:
        QTest.keyClick(
            next(field.box for field in fields if field.declared.kind == "switch"), Qt.Key.Key_Space
        )
    else:
        slider.setValue(step * 7 % slider.maximum() + 1)


def follow_slider(name: str, bench: Bench) -> None:
    with classify_tab(tables.sample("diabetes").data, "Tree", "Boundary") as tab:
        tab.workspace.learner.set(explorer.learner(name))
        settle(tab)
        gc.freeze()
        workspace, boundary = tab.workspace, tab.panes.views["Boundary"]

        def is_repainted() -> bool:
            """The new boundary is drawn, though its plot may go on to refine it. All else is done."""
            lanes = [job.lane for job in workspace.jobs.active.value]
            is_done = all(isinstance(lane, tuple) and lane[0] == id(boundary.plot) for lane in lanes)
            return is_done and boundary.overlay.drawn.scene.request.run.learner == workspace.learner.value

        runs, firsts, finests = [], [], []
        for step in range(30):
            started = time.perf_counter()
            _tweak(tab, step)
            wait(is_repainted)
            firsts.append(time.perf_counter() - started)
            settle(tab)
            finests.append(time.perf_counter() - started)
            runs.append(workspace.run.value)
        bench.record(statistics.median(firsts))
        bench.agree("count of moves and runs", len(set(runs)), len(runs))
        bench.note(f"median of 30 moves; {1000 * statistics.median(finests):.0f} ms until all work ends")


for _name in ("J48", "OneR", "NaiveBayes", "IBk"):
    case(f"Slider to score, tree and boundary: {_name}, diabetes", milliseconds=100)(
        functools.partial(follow_slider, _name)
    )


@case("A thousand live tweaks of J48, diabetes: each", milliseconds=100)
def thousand_tweaks(bench: Bench) -> None:
    def megabytes() -> float:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    with classify_tab(tables.sample("diabetes").data, "Output", "Tree") as tab:
        for step in range(100):
            _timed(tab, functools.partial(_tweak, tab, step))
        before = megabytes()
        times = [_timed(tab, functools.partial(_tweak, tab, step)) for step in range(bench.scaled(1000))]
        bench.record(statistics.median(times))
        bench.note(f"memory went from {before:.0f} MB to {megabytes():.0f} MB")


@case("Longest stall in the Classify tab, 1M × 20", milliseconds=50)
def longest_stall(bench: Bench) -> None:
    from PySide6.QtCore import Qt, QTimer

    with classify_tab(tables.numeric(bench.scaled(1_000_000)).data, "Output") as tab:
        state, beats, stalls = tab.workspace.classifying, [0.0], {}
        settle(tab)
        timer = QTimer(tab, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: beats.append(time.perf_counter()))
        timer.start(2)

        def watch(title: str, act: Callable[[], object]) -> None:
            beats[:] = [time.perf_counter()]
            _timed(tab, act)
            beats.append(time.perf_counter())
            stalls[title] = max(later - earlier for earlier, later in itertools.pairwise(beats))

        def run(spec: str) -> None:
            tab.workspace.learner.set(explorer.learner(spec))
            tab.settings.start.click()

        gc.freeze()
        state.protocol.set(explorer.CrossValidation(folds=2))
        for spec in ("NaiveBayes", "J48"):
            watch(f"running {spec}", functools.partial(run, spec))
        for title in ("Tree", "Boundary", "Working", "Errors", "Curves", "Predict"):
            watch(title, functools.partial(tab.show_view, title))
        watch("an earlier run", lambda: state.runner.show(state.history.kept[0]))
        bench.record(max(stalls.values()))
        bench.note(", ".join(f"{title} {1000 * seconds:.0f} ms" for title, seconds in stalls.items()))
