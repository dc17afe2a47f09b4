"""The tree viewer and the Working view, off screen, from a new result to the painted picture."""

import functools
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.data.dataset import Dataset
from explorer.evaluation.protocols import TrainingSet
from explorer.evaluation.run import Run

_SIZE = (950, 500)
_FRAMES = 40


class _Shown:
    """One view on a workspace of its own."""

    def __init__(self, title: str) -> None:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        from PySide6.QtWidgets import QApplication

        from explorer.ui import theme
        from explorer.ui.bridge import Bridge
        from explorer.ui.views.tree.view import TreeView
        from explorer.ui.views.working.view import WorkingView
        from explorer.workspace.workspace import Workspace

        self.app = QApplication.instance() or QApplication([])
        theme.apply(theme.LIGHT)
        self.bridge = Bridge()
        self.workspace = Workspace(self.bridge.deliver)
        self.view: Any = {"Tree": TreeView, "Working": WorkingView}[title](self.workspace)
        self.view.resize(*_SIZE)
        self.view.show()

    def __enter__(self) -> "_Shown":
        return self

    def __exit__(self, *_: object) -> None:
        import shiboken6

        self.workspace.jobs.close(patience=5)
        for made in (self.view, self.bridge):
            shiboken6.delete(made)  # here, and not by a collection on some worker

    def after(self, action: Callable[[], object]) -> None:
        action()
        while self.workspace.jobs.active.value:
            time.sleep(0.0002)
            self.app.processEvents()
        self.app.processEvents()

    def show(self, run: Run) -> None:
        self.after(lambda: self.workspace.run.set(run))

    def open(self, run: Run) -> None:
        self.workspace.run.set(None)
        self.show(run)


def _run(spec: str, data: Dataset) -> Run:
    return explorer.evaluate(explorer.learner(spec), data, TrainingSet())


@functools.cache
def _large_tree(rows: int) -> Run:
    return _run("RandomTree -K 2", tables.numeric(rows, classes=6).dataset())


@case("Tree viewer opens a 50,000-node tree", milliseconds=100)
def opening(bench: Bench) -> None:
    run = _large_tree(bench.scaled(72_000))
    with _Shown("Tree") as shown:
        bench.ours(lambda: shown.open(run))
    bench.note(str(run.core_model.size))


@case("Tree viewer unfolds all 50,000 nodes", milliseconds=200)
def unfolding(bench: Bench) -> None:
    with _Shown("Tree") as shown:
        depth = shown.view.toolbar.depth_slider

        def unfold(_: None) -> None:
            shown.after(lambda: depth.setValue(depth.maximum()))

        bench.ours(unfold, fresh=lambda: shown.open(_large_tree(bench.scaled(72_000))))


@case("Tree viewer pans 50,000 unfolded nodes, a frame at the slowest zoom", milliseconds=33)
def panning(bench: Bench) -> None:
    with _Shown("Tree") as shown:
        shown.open(_large_tree(bench.scaled(72_000)))
        depth, canvas = shown.view.toolbar.depth_slider, shown.view.canvas
        shown.after(lambda: depth.setValue(depth.maximum()))
        camera, figure, medians = canvas.camera, shown.view.scene.figure, []
        crowded = figure.centres[len(figure.centres) // 2]
        for zoom in np.geomspace(camera.fitting_zoom, 1, 16).tolist():
            camera.zoom, frames = zoom, []
            for frame in range(_FRAMES):
                started = time.perf_counter()
                camera.pin(crowded, camera.view / 2 + (5 * frame, 0))
                canvas.repaint()
                frames.append(time.perf_counter() - started)
            medians.append(float(np.median(frames)))
        bench.record(max(medians))


def _tweak(title: str, bench: Bench) -> None:
    data = tables.sample("diabetes").dataset()
    before, after = _run("J48 -C 0.1", data), _run("J48", data)
    with _Shown(title) as shown:
        bench.ours(lambda _: shown.show(after), fresh=lambda: shown.show(before))


case("Tree viewer follows a tweak, J48 on diabetes", milliseconds=20)(functools.partial(_tweak, "Tree"))
case("Working follows a tweak, J48 on diabetes", milliseconds=20)(functools.partial(_tweak, "Working"))
