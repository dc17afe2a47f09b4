"""The scatter plot and decision boundaries, timed to the finished paint."""

import functools
import itertools
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.data.dataset import Dataset
from explorer.evaluation.run import evaluate
from explorer.learners.registry import LEARNERS
from explorer.workspace.document import OpenData
from explorer.workspace.workspace import Workspace


class Screen:
    """One view on a workspace of its own. It notes the longest turn of the event loop."""

    def __init__(self, make_view: Callable[[Workspace], Any], data: Dataset) -> None:
        from PySide6.QtWidgets import QApplication

        from explorer.ui.bridge import Bridge

        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        self.app = QApplication.instance() or QApplication([])
        self.bridge = Bridge()
        self.workspace = Workspace(self.bridge.deliver)
        self.workspace.document.set(OpenData(data, data))
        self.view = make_view(self.workspace)
        self.longest_turn = 0.0

    def turn(self) -> None:
        started = time.perf_counter()
        self.app.processEvents()
        self.longest_turn = max(self.longest_turn, time.perf_counter() - started)

    def wait(self, until: Callable[[], object]) -> None:
        while not until():
            time.sleep(0.0005)
            self.turn()
        self.turn()

    def settle(self) -> None:
        self.turn()
        self.wait(lambda: not self.workspace.jobs.active.value)


@contextmanager
def showing(
    make_view: Callable[[Workspace], Any], data: Dataset, width: int, height: int
) -> Iterator[Screen]:
    screen, usual = Screen(make_view, data), sys.getswitchinterval()
    sys.setswitchinterval(0.0002)  # as the application does
    screen.view.resize(width, height)
    screen.view.show()
    try:
        screen.settle()
        yield screen
    finally:
        screen.workspace.jobs.close(patience=10)
        screen.view.close()
        sys.setswitchinterval(usual)


def first_boundary(spec: str, bench: Bench) -> None:
    from explorer.ui.views.scatter.boundary_view import BoundaryView

    table, learner = tables.sample("diabetes"), explorer.learner(spec)
    if not learner.predicts_labels:
        table = tables.Table(table.data.with_class("age"))
    with showing(BoundaryView, table.data, 950, 500) as screen:
        times = []
        for _ in range(6):
            run = evaluate(learner, table.dataset())
            screen.workspace.run.set(None)
            started = time.perf_counter()
            screen.workspace.run.set(run)
            screen.wait(lambda: screen.view.overlay.drawn)
            times.append(time.perf_counter() - started)
            screen.settle()
        bench.record(statistics.median(times[1:]))


for _name in LEARNERS.modules:
    if _name not in ("Id3", "UserTree"):  # one takes no numbers, and the other is drawn
        case(f"First boundary, {_name}, diabetes", milliseconds=200)(functools.partial(first_boundary, _name))


@case("Slider to boundary, J48, diabetes, run included", milliseconds=100)
def slider_to_boundary(bench: Bench) -> None:
    from explorer.ui.views.scatter.boundary_view import BoundaryView

    with showing(BoundaryView, tables.sample("diabetes").data, 950, 500) as screen:
        workspace, overlay, times = screen.workspace, screen.view.overlay, []
        for fewest in range(2, 22):
            learner, started = explorer.learner(f"J48 -M {fewest}"), time.perf_counter()
            workspace.learner.set(learner)
            workspace.classifying.runner.follow_settings()
            screen.wait(lambda new=learner: overlay.drawn and overlay.drawn.scene.request.run.learner == new)
            times.append(time.perf_counter() - started)
            screen.settle()
        bench.record(statistics.median(times[1:]))


@case("Scatter plot, 1M points, a frame of panning", milliseconds=33)
def pan(bench: Bench) -> None:
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from explorer.ui.visualize.tab import VisualizeTab

    with showing(VisualizeTab, tables.numeric(bench.scaled(1_000_000)).data, 1280, 640) as screen:
        screen.view.show_view("Plot")
        screen.settle()
        plot, times, images = screen.view.pages.plot.plot, [], set()
        QTest.mousePress(plot.canvas, Qt.MouseButton.LeftButton, pos=QPoint(400, 300))
        for step in itertools.chain(range(60), range(60, 0, -1)):
            started = time.perf_counter()
            QTest.mouseMove(plot.canvas, QPoint(410 + 3 * step, 300 + step))
            screen.turn()
            times.append(time.perf_counter() - started)
            images.add(plot.rendering.window)
            time.sleep(max(1 / 60 - times[-1], 0))
        QTest.mouseRelease(plot.canvas, Qt.MouseButton.LeftButton)
        bench.record(statistics.quantiles(times, n=20)[-1])
        bench.note(f"95th percentile; the density was redrawn {len(images)} times in {len(times)} frames")


@case("Visualize, 1M × 20, longest stall in matrix, plot and selection", milliseconds=50)
def stall(bench: Bench) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from explorer.ui.visualize.tab import VisualizeTab

    with showing(VisualizeTab, tables.numeric(bench.scaled(1_000_000)).data, 1280, 640) as screen:
        screen.longest_turn = 0  # the first paint of a process loads its fonts
        screen.view.show_view("Plot")
        screen.settle()
        for key in (Qt.Key.Key_Plus, Qt.Key.Key_Plus, Qt.Key.Key_Return, Qt.Key.Key_Home):
            QTest.keyClick(screen.view.pages.plot.plot.canvas, key)
            screen.settle()
        screen.view.show_view("Matrix")
        screen.settle()
        bench.record(screen.longest_turn)
