"""Panning a scatter plot in the real window, timed to the finished paint."""

import itertools
import statistics
import time
from typing import Any

from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.window import classify_tab, settle


def visualize(tab: Any, page: str) -> Any:
    shown = tab.window().workbench.show_tab("Visualize")
    shown.show_view(page)
    return shown.pages


@case("Scatter plot, 1M points, a frame of panning", milliseconds=33)
def pan(bench: Bench) -> None:
    from PySide6.QtCore import QCoreApplication, QPoint, Qt
    from PySide6.QtTest import QTest

    with classify_tab(tables.numeric(bench.scaled(1_000_000)).data, "Output") as tab:
        plot, times, images = visualize(tab, "Plot").plot.plot, [], set()
        settle(tab)
        QTest.mousePress(plot.canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(400, 300))
        for step in itertools.chain(range(60), range(60, 0, -1)):
            started = time.perf_counter()
            QTest.mouseMove(plot.canvas.viewport(), QPoint(410 + 3 * step, 300 + step))
            QCoreApplication.processEvents()
            times.append(time.perf_counter() - started)
            images.add(plot.rendering.view.range)
            time.sleep(max(1 / 60 - times[-1], 0))
        QTest.mouseRelease(plot.canvas.viewport(), Qt.MouseButton.LeftButton)
        bench.record(statistics.quantiles(times, n=20)[-1])
        bench.note(f"95th percentile; the density was redrawn {len(images)} times in {len(times)} frames")
