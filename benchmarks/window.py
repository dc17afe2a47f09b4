"""The real window at work: how soon it follows a slider."""

import contextlib
import functools
import gc
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.data.dataset import Dataset
from explorer.learners.trees.editing.edit import Edit


@functools.cache
def _application() -> Any:
    from PySide6.QtWidgets import QApplication

    from explorer.learners.registry import LEARNERS
    from explorer.ui import theme
    from explorer.ui.shell.app import load_views
    from explorer.ui.shell.bridge import collect_garbage_on_this_thread, prepare_for_workers

    app = QApplication([])
    prepare_for_workers()
    collect_garbage_on_this_thread(app)
    theme.apply(theme.LIGHT)
    LEARNERS.classes()
    load_views()
    return app


@contextlib.contextmanager
def classify_tab(data: Dataset, *views: str, live: bool = True) -> Iterator[Any]:
    """In the window as the application sets it up, at 1280×720, with settings of its own."""
    from PySide6.QtCore import QEvent, QSettings

    from explorer.ui.shell.window import Window
    from explorer.workspace.document import OpenData

    app = _application()
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        list(window.starting_work())
        workbench = window.workbench
        gc.freeze()
        window.resize(1280, 720)
        window.show()
        workbench.workspace.classify.runner.live.set(live)
        workbench.workspace.document.set(OpenData(data, data))
        workbench.workspace.classify.views.set(views)
        try:
            tab = workbench.show_tab("Classify")
            settle(tab)
            yield tab
        finally:
            workbench.workspace.jobs.close(timeout=10)
            window.deleteLater()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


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


def timed(tab: Any, act: Callable[[], object]) -> float:
    """Until all the work that follows from the act is done and painted."""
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
    with classify_tab(tables.sample("diabetes").dataset(), "Tree", "Boundary") as tab:
        tab.workspace.learner.set(explorer.learner(name))
        settle(tab)
        workspace, boundary = tab.workspace, tab.panes.views["Boundary"]

        def is_repainted() -> bool:
            """The new boundary is drawn, though its plot may go on to refine it. All else is done."""
            queues = [job.queue for job in workspace.jobs.active.value]
            is_done = all(isinstance(queue, tuple) and queue[0] == id(boundary.plot) for queue in queues)
            return is_done and boundary.overlay.drawn.scene.request.run.learner == workspace.learner.value

        runs, times = [], []
        for step in range(30):
            started = time.perf_counter()
            _tweak(tab, step)
            wait(is_repainted)
            times.append(time.perf_counter() - started)
            settle(tab)
            runs.append(workspace.run.value)
        bench.record(statistics.median(times))
        bench.agree("count of moves and runs", len(set(runs)), len(runs))


for _name in ("J48", "IBk"):
    case(f"Slider to picture, {_name}, diabetes", milliseconds=100)(functools.partial(follow_slider, _name))


@case("Edit a tree, diabetes", milliseconds=100)
def edit_tree(bench: Bench) -> None:
    with classify_tab(tables.sample("diabetes").dataset(), "Tree", "Boundary") as tab:
        editing = tab.workspace.tree_editing
        timed(tab, editing.begin)
        edits = [Edit((), "threshold", "plas", value) for value in range(100, 160, 2)]
        bench.record(statistics.median(timed(tab, functools.partial(editing.make, edit)) for edit in edits))


@case("Slider to stability, J48, diabetes", milliseconds=300)
def follow_stability(bench: Bench) -> None:
    with classify_tab(tables.sample("diabetes").dataset(), "Tree", "Boundary") as tab:
        timed(tab, lambda: tab.workspace.shows_stability.set(True))
        bench.record(
            statistics.median(timed(tab, functools.partial(_tweak, tab, step)) for step in range(30))
        )
