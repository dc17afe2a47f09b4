"""ROC and precision–recall curves of several runs, with a threshold that moves a point and a matrix."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox

from explorer.core.numbers import fixed, percent
from explorer.core.progress import Progress
from explorer.evaluation.curves import ThresholdCurve, threshold_curve
from explorer.evaluation.measures import ratio
from explorer.evaluation.run import Run
from explorer.learners.working import Chart, Series
from explorer.ui.classify.matrix import Cell, Matrix
from explorer.ui.classify.view import is_linked, run_or_placeholder
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.widgets.controls import STRETCH, ComboBox, ElidedLabel, column, label, row, rule, set_reason
from explorer.ui.widgets.fields import Slider
from explorer.ui.widgets.panel import Panel
from explorer.workspace.mistakes import Outlines, ids_at_threshold, outlines
from explorer.workspace.selection import Selection
from explorer.workspace.workspace import Workspace

_MOST_OTHER_RUNS = 6
_STOPS = 100


class _Drawn(NamedTuple):
    run: Run
    positive: int
    curve: ThresholdCurve
    outlines: list[tuple[str, Outlines]]
    """With the run's own first."""


class CurvesView(Panel):
    title = "Curves"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._history = workspace.classifying.history
        self._drawn: _Drawn | None = None
        self._known: WeakKeyDictionary[Run, dict[int, Outlines]] = WeakKeyDictionary()
        self._labels: tuple[str, ...] = ()
        self.kind, self.positive = ComboBox("Curve", letters=12), ComboBox("Positive class", letters=12)
        self.kind.set_items(["ROC", "Precision–recall"], 0)
        self.kind.activated.connect(self._draw)
        self.positive.activated.connect(self._refresh)
        self.overlay = QCheckBox("Other runs", checked=True)
        self.overlay.clicked.connect(self._refresh)
        self.chart = ChartView("Curves")
        self.threshold = Slider("Threshold")
        self.threshold.setRange(0, _STOPS)
        self.threshold.setValue(_STOPS // 2)
        self.threshold.valueChanged.connect(self._draw)
        self.rule_text, self.rates, self.shares = (
            ElidedLabel(),
            ElidedLabel(role="muted"),
            ElidedLabel(role="muted"),
        )
        self.matrix = Matrix("Confusion matrix at the threshold")
        self.matrix.setFixedSize(250, 6 * self.fontMetrics().height())
        self.matrix.cell_chosen.connect(self._select)
        top = row(self.kind, label("of", "muted"), self.positive, STRETCH, self.overlay, margin=4)
        words = column(STRETCH, self.rule_text, self.threshold, self.rates, self.shares, STRETCH, spacing=2)
        words.setContentsMargins(10, 0, 4, 0)
        bottom = row(words, self.matrix, grow=words)
        self.set_content(column(top, rule(), self.chart, rule(), bottom, spacing=0, grow=self.chart))
        self.follow(self._refresh, workspace.run, self._history.entries, self._history.chosen)

    def picture(self) -> QImage | None:
        return self.chart.picture().image() if self._drawn else None

    def _refresh(self) -> None:
        run = run_or_placeholder(self, "its ROC and precision–recall curves")
        if run is None or run.is_numeric:
            self._drawn = None
            self.drop_work()
            if run:
                self.show_placeholder(
                    "These curves need a nominal class. Errors plots predicted against actual."
                )
            return
        if run.labels != self._labels:
            self._labels = run.labels
            self.positive.set_items(list(run.labels), _rarer_class(run))
        positive, others = self.positive.currentIndex(), self._other_runs(run)
        set_reason(
            self.overlay,
            None if others else "No other run has this data and test",
            "Those selected in the list, or else the best",
        )
        others = others if self.overlay.isChecked() else {}
        known = [self._known.setdefault(other, {}) for other in others.values()]
        entry = self._history.shown.value
        name = _name(entry.name, run) if entry and entry.result is run else run.learner.scheme_name()

        def work(progress: Progress) -> _Drawn:
            for other, cache in zip(others.values(), known, strict=True):
                progress.check()
                if positive not in cache:
                    cache[positive] = outlines(threshold_curve(other.predictions, positive))
            curve = threshold_curve(run.predictions, positive)
            named = [(name, outlines(curve)), *zip(others, (cache[positive] for cache in known), strict=True)]
            return _Drawn(run, positive, curve, named)

        self.compute("Drawing the curves", work, self._adopt)

    def _other_runs(self, run: Run) -> dict[str, Run]:
        shown = self._history.shown.value
        entries = self._history.chosen.value or (self.workspace.classifying.rivals(shown) if shown else [])
        others = {
            _name(entry.name, other): other
            for entry in entries
            if isinstance(other := entry.result, Run) and other is not run and other.labels == run.labels
        }
        best = sorted(others, key=lambda name: run.criterion.advantage(0, others[name].score))[
            :_MOST_OTHER_RUNS
        ]
        return {name: other for name, other in others.items() if name in best}

    def _adopt(self, drawn: _Drawn) -> None:
        self._drawn = drawn
        self.show_content()
        self._draw()

    def _draw(self) -> None:
        if self._drawn is None:
            return
        run, positive, curve, named = self._drawn
        threshold, is_roc = self.threshold.value() / _STOPS, self.kind.currentIndex() == 0
        counts = curve.matrix_at(threshold)
        (hits, misses), (alarms, rejections) = counts.tolist()
        recall, fallout = ratio(hits, hits + misses), ratio(alarms, alarms + rejections)
        precision, share = ratio(hits, hits + alarms), ratio(hits + misses, counts.sum())
        own, *others = (
            Series(
                f"{name} {fixed(line.area)}",
                line.x,
                line.y,
                class_index=len(run.labels) + number - 1 if number else None,
            )
            for number, (name, line) in enumerate((name, lines[not is_roc]) for name, lines in named)
        )
        chance = Series(
            "", np.array([0.0, 1.0]), np.array([0.0, 1.0] if is_roc else [share, share]), "dashed"
        )
        x, y = (fallout, recall) if is_roc else (recall, precision)
        point = Series("", np.array([x]), np.array([y]), "points", class_index=positive)
        titles = ("False positive rate", "True positive rate") if is_roc else ("Recall", "Precision")
        caption = "The figures are the areas under the curves."
        if not 0 < share < 1:
            caption = "There is no curve, as the test rows are all of this class or none is."
        self.chart.set_chart(
            Chart("", *titles, (point, own, chance, *others), caption, None if math.isnan(x) else x)
        )
        self.matrix.chosen = None
        rest = 1 - positive if len(run.labels) == 2 else None
        self.matrix.set_matrix(
            counts, [run.labels[positive], "others" if rest is None else run.labels[rest]], [positive, rest]
        )
        self.rule_text.setText(f"Threshold {threshold:.2f}")
        self.rates.setText(f"Recall {percent(recall)} · precision {percent(precision)}")
        self.shares.setText(
            f"False alarms {percent(fallout)} · correct {percent(ratio(hits + rejections, counts.sum()))}"
        )

    def _select(self, cell: Cell | None) -> None:
        if self._drawn is None or not is_linked(self.workspace):
            return
        if cell is None:
            self.workspace.selection.set(Selection())
            return
        run, positive, threshold = self._drawn.run, self._drawn.positive, self.threshold.value() / _STOPS
        self.compute(
            "Selecting",
            lambda _: ids_at_threshold(run, positive, threshold, cell[0] == 0, cell[1] == 0),
            lambda row_ids: self.workspace.selection.set(Selection(row_ids, self)),
            "select",
        )


def _name(entry_name: str, run: Run) -> str:
    return f"{entry_name}, {run.learner.scheme_name()}:"


def _rarer_class(run: Run) -> int:
    """Of two classes, the rarer is usually the one that is sought."""
    return (
        int(run.confusion.sum(axis=1).argmin()) if run.confusion is not None and len(run.labels) == 2 else 0
    )
