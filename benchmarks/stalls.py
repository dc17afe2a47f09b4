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
from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.formats.reading import ImportOptions, read
from explorer.learners.registry import CLUSTERERS, LEARNERS

Acts = dict[str, Callable[[], object]]

_ROWS = 1_000_000
_FILTERS = ("Standardize", "Discretize", "weka.filters.supervised.attribute.Discretize", "Resample")
_MOMENTS = (0.05, 0.25, 0.8)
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

    state = tab.workspace.classifying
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


def _editing_attributes(tab: Any, table: tables.Table) -> Acts:
    from explorer.filters.edits.attributes import Remove, Rename
    from explorer.filters.learned.rescale import Standardize
    from explorer.workspace.document import OpenData

    preprocess, document = tab.window().workbench.show_tab("Preprocess"), tab.workspace.document
    listed, preparing, other = preprocess.attributes, preprocess.preparing, table.data.select(range(1, 9))
    document.set(OpenData(other, other))
    data, sort = table.dataset(), listed.table.horizontalHeader().sectionClicked.emit
    return {
        "opening": partial(document.set, OpenData(data, data)),
        "searching": partial(listed.search.setText, "x1"),
        "listing all": listed.search.clear,
        "choosing one": partial(listed.table.selectRow, 7),
        "removing it": listed.remove.click,
        "undo": document.undo,
        "sorting by name": partial(sort, 0),
        "sorting by gain": partial(sort, 4),
        "offering steps": preprocess.recipe.add.click,
        "trying Rename": partial(preparing.begin, Rename),
        "trying Standardize": partial(preparing.begin, Standardize),
        "applying it": preparing.apply,
        "choosing all": listed.table.selectAll,
        "their menu": listed.menu.aboutToShow.emit,
        "trying Remove on them": partial(preparing.begin, Remove),
        "cancelling": preparing.cancel,
        "searching again": partial(listed.search.setText, "x2"),
        "choosing those": listed.table.selectAll,
        "removing those": listed.remove.click,
        **{view: partial(preprocess.show_view, view) for view in ("Histograms", "Rows")},
        "undo among the rows": document.undo,
        "listing classes": tab.window().workbench.class_box.showPopup,
        "another class": partial(document.choose_class, "x5"),
        "Attributes": partial(preprocess.show_view, "Attributes"),
    }


def _long(bench: Bench) -> tables.Table:
    return tables.numeric(bench.scaled(_ROWS))


def _wide(bench: Bench) -> tables.Table:
    return tables.numeric(1000, attributes=bench.scaled(50_000))


def _longest_stall(
    make: Callable[[Bench], tables.Table], prepare: Callable[[Any, tables.Table], Acts], bench: Bench
) -> None:
    from PySide6.QtCore import Qt, QTimer

    table = make(bench)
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
        bench.record_worst(stalls)


for _acts in (_loading, _filtering, _training, _plotting, _sorting, _saving):
    case(f"Longest stall while {_acts.__name__[1:]}, 1M × 20", milliseconds=50)(
        partial(_longest_stall, _long, _acts)
    )
case("Longest stall in Preprocess, 1,000 × 50,000", milliseconds=50)(
    partial(_longest_stall, _wide, _editing_attributes)
)


def _stop_latency(work: Callable[[Progress], object]) -> float:
    """The longest wait from Stop until the worker, and any on the pool that help it, have ended."""
    waits = [0.0]
    for moment in _MOMENTS:
        progress, due = Progress(), time.perf_counter() + moment
        timer = threading.Timer(moment, progress.cancel)
        timer.start()
        with contextlib.suppress(Cancelled):
            work(progress)
        waits.append(time.perf_counter() - due)
        timer.cancel()
    return max(waits)


@case("Stop, every learner, 1M × 20", milliseconds=100)
def stop_learners(bench: Bench) -> None:
    def run(spec: str, data: Any, progress: Progress) -> None:
        if spec in (*CLUSTERERS.modules, "Apriori"):
            explorer.learner(spec).fit(data, progress)
        else:
            explorer.evaluate(explorer.learner(spec), data, progress=progress)

    makers = {
        "Id3": tables.only_nominal,
        "Apriori": tables.only_nominal,
        "LinearRegression": tables.regression,
    }
    waits = {}
    for spec in (*LEARNERS.modules, "NaiveBayes -K", *CLUSTERERS.modules, "Apriori"):
        table = makers.get(spec, tables.numeric)(bench.scaled(_ROWS))
        run(spec, table.data.take(slice(60)), Progress())  # loads the kernels, which cannot be stopped
        waits[spec] = _stop_latency(partial(run, spec, table.dataset()))
    bench.record_worst(waits)


@case("Stop, a load or a filter, 1M × 20", milliseconds=100)
def stop_preparing(bench: Bench) -> None:
    def works(table: tables.Table) -> dict[str, Callable[[Progress], object]]:
        recipes = map(explorer.recipe, _FILTERS)
        return {
            **{name: partial(read, path, ImportOptions()) for name, path in _files(table).items()},
            **{recipe.steps[0].scheme_name(): partial(recipe.fit, table.dataset()) for recipe in recipes},
        }

    for work in works(tables.numeric(5000)).values():
        work(Progress())
    large = works(tables.numeric(bench.scaled(_ROWS)))
    bench.record_worst({title: _stop_latency(work) for title, work in large.items()})
