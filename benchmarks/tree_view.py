"""The tree viewer and the Working view in the real window, from a new result to the painted picture."""

import functools
import time
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.window import classify_tab, timed
from explorer.data.dataset import Dataset
from explorer.evaluation.protocols import TrainingSet
from explorer.evaluation.run import Run

_FRAMES = 20


def _show(tab: Any, run: Run) -> None:
    timed(tab, lambda: tab.workspace.run.set(run))


def _open(tab: Any, run: Run) -> None:
    tab.workspace.run.set(None)
    _show(tab, run)


def _unfold(tab: Any) -> None:
    depth = tab.panes.view("Tree").toolbar.depth_slider
    timed(tab, lambda: depth.setValue(depth.maximum()))


def _run(spec: str, data: Dataset) -> Run:
    return explorer.evaluate(explorer.learner(spec), data, TrainingSet())


def _large_tree(rows: int) -> Run:
    return _run("RandomTree -K 2", tables.numeric(rows, classes=6).dataset())


@case("Tree viewer opens a 50,000-node tree", milliseconds=100)
def opening(bench: Bench) -> None:
    run = _large_tree(bench.scaled(72_000))
    with classify_tab(run.data, "Tree", live=False) as tab:
        bench.ours(lambda: _open(tab, run))
    bench.note(str(run.core_model.size))


@case("Tree viewer unfolds all 50,000 nodes", milliseconds=200)
def unfolding(bench: Bench) -> None:
    run = _large_tree(bench.scaled(72_000))
    with classify_tab(run.data, "Tree", live=False) as tab:
        bench.ours(lambda _: _unfold(tab), fresh=lambda: _open(tab, run))


@case("Tree viewer pans 50,000 unfolded nodes, a frame at the slowest zoom", milliseconds=33)
def panning(bench: Bench) -> None:
    run = _large_tree(bench.scaled(72_000))
    with classify_tab(run.data, "Tree", live=False) as tab:
        _open(tab, run)
        _unfold(tab)
        view = tab.panes.view("Tree")
        canvas, camera, figure, medians = view.canvas, view.canvas.camera, view.scene.figure, []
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
    with classify_tab(data, title, live=False) as tab:
        bench.ours(lambda _: _show(tab, after), fresh=lambda: _show(tab, before))


case("Tree viewer follows a tweak, J48 on diabetes", milliseconds=20)(functools.partial(_tweak, "Tree"))
case("Working follows a tweak, J48 on diabetes", milliseconds=20)(functools.partial(_tweak, "Working"))
