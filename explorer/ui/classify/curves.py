"""The curves of one class for several runs, and the confusion matrix at a threshold that can be adopted."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QImage, QPalette, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox

from explorer.core.progress import Progress
from explorer.core.text.number_format import fixed, percent, plain
from explorer.data.selection import Selection
from explorer.evaluation.curves import threshold_curve
from explorer.evaluation.run import Run
from explorer.evaluation.scores.threshold_choice import USUAL_THRESHOLD
from explorer.ui.classify.matrix import Cell, Matrix
from explorer.ui.classify.view import WIDE, is_linked, run_or_placeholder
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    ElidedLabel,
    button,
    column,
    holder,
    label,
    row,
    rule,
    set_reason,
    tooltip,
)
from explorer.ui.widgets.forms.fields import Slider
from explorer.ui.widgets.panel import Panel
from explorer.workspace.tabs.classify import Outcome, ranked
from explorer.workspace.tabs.thresholds import AXES, Curves, Rates, thinned_curves
from explorer.workspace.workspace import Workspace

_MAX_OTHER_RUNS = 6
_SLIDER_STEPS = 100
"""The steps of the threshold's slider."""


class CurvesView(Panel):
    title = "Curves"
    in_report = True

    @staticmethod
    def applies_to(result: Outcome) -> bool:
        return isinstance(result, Run) and not result.is_numeric

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._history = workspace.classify.history
        self._drawn: Curves | None = None
        self._followed: tuple[object, ...] = ()
        """The classes, class of interest and threshold of the last run. The controls follow a change."""
        self._threshold = USUAL_THRESHOLD
        self.kind, self.positive = ComboBox("Curve", letters=12), ComboBox("Positive class", letters=12)
        self.kind.set_items(list(AXES), 0)
        self.kind.activated.connect(self._draw)
        self.positive.activated.connect(self._refresh)
        self.overlay = QCheckBox("Other runs")
        self.overlay.setChecked(True)
        self.overlay.clicked.connect(self._refresh)
        self.chart = ChartView("Curves")
        self.chart.is_square = True
        self.threshold = Slider("Threshold")
        self.threshold.setRange(0, _SLIDER_STEPS)
        self.threshold.setValue(_SLIDER_STEPS // 2)
        self.threshold.valueChanged.connect(self._slide)
        self.threshold.setToolTip(
            tooltip("A row is predicted as this class if its probability is at least this")
        )
        self.rule_text = ElidedLabel()
        self.adopt = button("Adopt", self._adopt, "link")
        self.rates, self.shares = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self.matrix = Matrix("Confusion matrix at the threshold")
        self.matrix.setFixedWidth(240)
        self.matrix.cell_chosen.connect(self._select)
        top = row(self.kind, label("of", "muted"), self.positive, STRETCH, self.overlay, margin=4)
        heading = row(self.rule_text, self.adopt, grow=self.rule_text)
        texts = column(STRETCH, heading, self.threshold, self.rates, self.shares, STRETCH, spacing=2)
        texts.setContentsMargins(10, 4, 10, 4)
        self._side = row(texts, self.matrix, spacing=0, grow=texts)
        self._body = column(self.chart, self._side, spacing=0, grow=self.chart)
        page = holder(self._body)
        page.setBackgroundRole(QPalette.ColorRole.Base)
        page.setAutoFillBackground(True)
        self.set_content(column(top, rule(), page, spacing=0, grow=page))
        self.follow(self._refresh, workspace.run, self._history.entries, self._history.chosen)

    def picture(self) -> QImage | None:
        return self.chart.picture().image() if self._drawn else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        horizontal, vertical = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        is_wide = self.width() >= WIDE
        self._body.setDirection(horizontal if is_wide else vertical)
        self._side.setDirection(vertical if is_wide else horizontal)
        self.matrix.setMaximumHeight((10 if is_wide else 6) * self.fontMetrics().height())

    def _refresh(self) -> None:
        run = run_or_placeholder(self, "its ROC, lift and calibration curves")
        if run is None or run.is_numeric:
            self._drawn = None
            self.drop_work()
            return
        self._follow_choices(run)
        positive, others = self.positive.currentIndex(), self._other_runs(run)
        set_reason(
            self.overlay,
            None if others else "No other run has this data and test",
            "Also draw the runs that are selected in the list, or else the best runs",
        )
        others = others if self.overlay.isChecked() else []
        entry = self._history.shown.value
        name, *names = _names([(entry.name if entry else "", run), *others])

        def work(progress: Progress) -> Curves:
            curve = threshold_curve(run.predictions, positive)
            named = [(name, thinned_curves(run.predictions, positive, curve))]
            for other_name, (_, other) in zip(names, others, strict=True):
                progress.check()
                its_curve = threshold_curve(other.predictions, positive)
                named.append((other_name, thinned_curves(other.predictions, positive, its_curve)))
            return Curves(run, positive, curve, named)

        self.compute_content("Drawing the curves", work, self._show)

    def _follow_choices(self, run: Run) -> None:
        assert run.interest
        if (choices := (run.labels, run.interest.code, run.threshold)) != self._followed:
            self._followed = choices
            self.positive.set_items(list(run.labels), run.interest.code)
            self._threshold = USUAL_THRESHOLD if run.threshold is None else run.threshold
            with QSignalBlocker(self.threshold):
                self.threshold.setValue(round(self._threshold * _SLIDER_STEPS))

    def _slide(self, step: int) -> None:
        self._threshold = step / _SLIDER_STEPS
        self._draw()

    def _adopt(self) -> None:
        if drawn := self._drawn:
            self.workspace.classify.adopt_threshold(plain(self._threshold), drawn.run.labels[drawn.positive])

    def _reason_not_to_adopt(self, drawn: Curves) -> str | None:
        target = self.workspace.classify.target
        if target != drawn.run.model.schema.class_attribute or not self.workspace.is_open(drawn.run.data):
            return "This run is not of the open data and its class"
        return (
            None
            if drawn.positive < drawn.run.model.schema.class_count
            else "The model does not know this class"
        )

    def _other_runs(self, run: Run) -> list[tuple[str, Run]]:
        shown = self._history.shown.value
        entries = self._history.chosen.value or (self.workspace.classify.rivals(shown) if shown else [])
        alike = [
            (e.name, other) for e, other in ranked(entries) if other is not run and other.labels == run.labels
        ]
        return alike[:_MAX_OTHER_RUNS]

    def _show(self, drawn: Curves) -> None:
        self._drawn = drawn
        self._draw()

    def _draw(self) -> None:
        if (drawn := self._drawn) is None:
            return
        counts = drawn.curve.matrix_at(self._threshold)
        rates = Rates.of(counts)
        self.chart.set_chart(drawn.chart(self.kind.currentText(), rates))
        self.chart.export_menu.name = self.kind.currentText()
        self.matrix.chosen = None
        rest = 1 - drawn.positive if len(drawn.run.labels) == 2 else None
        self.matrix.set_matrix(counts, ["this class", "others"], [drawn.positive, rest])
        is_round = round(self._threshold, 2) == self._threshold
        self.rule_text.setText(
            f"Threshold {fixed(self._threshold, 2) if is_round else plain(self._threshold)}"
        )
        set_reason(
            self.adopt, self._reason_not_to_adopt(drawn), "Run with this threshold. A saved model keeps it"
        )
        self.rates.setText(f"Recall {percent(rates.recall)} · precision {percent(rates.precision)}")
        self.shares.setText(
            f"False alarms {percent(rates.false_positive_rate)} · correct {percent(rates.accuracy)}"
        )

    def _select(self, cell: Cell | None) -> None:
        if self._drawn is None or not is_linked(self.workspace):
            return
        if cell is None:
            self.workspace.selection.set(Selection())
            return
        drawn, threshold = self._drawn, self._threshold
        self.compute(
            "Selecting",
            lambda _: drawn.row_ids(threshold, cell[0] == 0, cell[1] == 0),
            lambda row_ids: self.workspace.selection.set(Selection(row_ids, self)),
            "select",
        )


def _names(runs: list[tuple[str, Run]]) -> list[str]:
    """The learners' names. Options, and then the runs' own names, are added only to tell them apart."""
    choices = [
        (run.learner.scheme_name(), run.learner.spec, f"{run.learner.spec} ({name})") for name, run in runs
    ]
    return [
        next((own[n] for n in range(2) if [each[n] for each in choices].count(own[n]) == 1), own[2])
        for own in choices
    ]
