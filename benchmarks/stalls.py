"""On huge tables: how long the event loop is kept waiting, and how soon Stop takes effect."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.plots import visualize
from benchmarks.window import classify_tab, settle, timed
from explorer.core.errors import Cancelled, UnsuitableData
from explorer.core.progress import Progress
from explorer.learners.registry import CLUSTERERS, LEARNERS

Acts = dict[str, Callable[[], object]]

_ROWS = 1_000_000
_FILTERS = ("Standardize", "Discretize", "weka.filters.supervised.attribute.Discretize", "Resample")
_DELAYS = (0.05, 0.25, 0.8)
"""Seconds into the work at which it is stopped."""


def _files(table: tables.Table) -> dict[str, Path]:
    return {"CSV": table.file(".csv"), "ARFF": table.file(".arff")}


def _loading(tab: Any, table: tables.Table) -> Acts:
    tab.window().workbench.show_tab("Preprocess")
    document = tab.workspace.document
    return {name: partial(document.open, path) for name, path in _files(table).items()}


def _filtering(tab: Any, table: tables.Table) -> Acts:
    tab.window().workbench.show_tab("Preprocess")
    document, recipes = tab.workspace.document, map(explorer.recipe, _FILTERS)
    acts: Acts = {recipe.steps[0].scheme_name(): partial(document.set_recipe, recipe) for recipe in recipes}
    return acts | {"undo": document.undo}


def _training(tab: Any, table: tables.Table) -> Acts:
    def run(spec: str) -> None:
        tab.workspace.learner.set(explorer.learner(spec))
        tab.settings.start.click()

    state = tab.workspace.classify
    state.protocol.set(explorer.CrossValidation(folds=2))
    views = ("Tree", "Boundary", "Working", "Errors", "Curves", "Predict")
    return {
        **{spec: partial(run, spec) for spec in ("NaiveBayes", "J48")},
        **{title: partial(tab.show_view, title) for title in views},
        "an earlier run": lambda: state.runner.show(state.history.kept[0]),
    }


def _plotting(tab: Any, table: tables.Table) -> Acts:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    def press(key: Qt.Key) -> None:
        QTest.keyClick(visualize(tab, "Plot").plot.plot.canvas, key)

    keys = {"zooming": Qt.Key.Key_Plus, "selecting": Qt.Key.Key_Return, "zooming out": Qt.Key.Key_Home}
    return {
        **{page: partial(visualize, tab, page) for page in ("Matrix", "Plot")},
        **{title: partial(press, key) for title, key in keys.items()},
        "Matrix with a selection": partial(visualize, tab, "Matrix"),
        "Tree by hand": partial(visualize, tab, "Tree by hand"),
    }


def _sorting(tab: Any, table: tables.Table) -> Acts:
    preprocess = tab.window().workbench.show_tab("Preprocess")
    click = partial(preprocess.rows.table.horizontalHeader().sectionClicked.emit, 0)
    orders = dict.fromkeys(("ascending", "descending", "as given"), click)
    return {"listing the rows": partial(preprocess.show_view, "Rows"), **orders}


def _saving(tab: Any, table: tables.Table) -> Acts:
    save = tab.workspace.document.save
    return {name: partial(save, path.with_stem("saved")) for name, path in _files(table).items()}


def _longest_stall(prepare: Callable[[Any, tables.Table], Acts], table: tables.Table) -> float:
    from PySide6.QtCore import Qt, QTimer

    with classify_tab(table.dataset(), "Output", live=False) as tab:
        acts, beats, stalls = prepare(tab, table), [0.0], {}
        settle(tab)
        timer = QTimer(tab, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: beats.append(time.perf_counter()))
        timer.start(2)
        for title, act in acts.items():
            beats[:] = [time.perf_counter()]
            timed(tab, act)
            beats.append(time.perf_counter())
            stalls[title] = max(later - earlier for earlier, later in itertools.pairwise(beats))
            if problem := tab.workspace.problem.value:
                raise RuntimeError(f"{title}: {problem.message}")
    return max(stalls.values())


@case("Longest stall of the window, 1M rows", milliseconds=50)
def longest_stall(bench: Bench) -> None:
    table, kinds = (
        tables.numeric(bench.scaled(_ROWS)),
        (_loading, _filtering, _training, _plotting, _sorting, _saving),
    )
    bench.record_worst({acts.__name__[1:]: _longest_stall(acts, table) for acts in kinds})


def _stop_latency(work: Callable[[Progress], object]) -> float:
    """The longest wait from Stop until the worker, and any on the pool that help it, have ended."""
    waits = [0.0]
    for delay in _DELAYS:
        progress, due = Progress(), time.perf_counter() + delay
        timer = threading.Timer(delay, progress.cancel)
        timer.start()
        with contextlib.suppress(Cancelled):
            work(progress)
        waits.append(time.perf_counter() - due)
        timer.cancel()
    return max(waits)


def _positive(rows: int) -> tables.Table:
    """The skewed table, with its first attribute as a numeric class above 0."""
    return tables.Table(tables.skewed(rows).data.with_class(0))


@case("Stop, the slowest learner, 1M rows", milliseconds=100)
def stop_learners(bench: Bench) -> None:
    def run(spec: str, data: Any, progress: Progress) -> None:
        if spec in (*CLUSTERERS.modules, "Apriori"):
            explorer.learner(spec).fit(data, progress)
        else:
            explorer.evaluate(explorer.learner(spec), data, progress=progress)

    def suitable_table(spec: str) -> tables.Table:
        """Trying a few rows also loads the kernels, which cannot be stopped."""
        for make in (tables.numeric, tables.regression, tables.only_nominal, tables.skewed, _positive):
            with contextlib.suppress(UnsuitableData):
                run(spec, (table := make(bench.scaled(_ROWS))).data.take(slice(60)), Progress())
                return table
        raise RuntimeError(f"No table suits {spec}")

    waits = {}
    for spec in (*LEARNERS.modules, "NaiveBayes -K", *CLUSTERERS.modules, "Apriori"):
        table = tables.only_nominal(bench.scaled(_ROWS)) if spec == "Apriori" else suitable_table(spec)
        with contextlib.suppress(UnsuitableData):  # some refuse so many rows
            waits[spec] = _stop_latency(partial(run, spec, table.dataset()))
    bench.record_worst(waits)
