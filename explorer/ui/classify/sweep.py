"""The score against a parameter or the amount of data. Clicking a point adopts its value."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QImage

from explorer.core.text.number_format import plain
from explorer.evaluation.tuning.parameter_axes import Axis, sweepable
from explorer.evaluation.tuning.sweep import nested_score
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.widgets.controls import STRETCH, ComboBox, button, column, label, row, rule
from explorer.ui.widgets.panel import Panel
from explorer.workspace.history import Setup
from explorer.workspace.tabs.classify import SweepWish
from explorer.workspace.tabs.sweep import Swept, run_sweep, sweep_key
from explorer.workspace.workspace import Workspace

_QUICK = 0.5
"""Seconds. Work that is a dozen times as long as something this quick is done unasked."""


class SweepView(Panel):
    title = "Sweep"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = workspace.classifying
        self._setup: Setup | None = None
        self._axes: list[Axis | None] = []
        """None stands for the amount of data."""
        self._key: object = None
        """Of the sweep that is shown or on its way."""
        self.swept: Swept | None = None
        self._wants_honest_score = False
        self.axis = ComboBox("What to vary", letters=24)
        self.axis.activated.connect(self._choose_axis)
        self.go = button("Sweep", self._sweep, "primary")
        self.scores, self.sizes = ChartView("Score", clickable=True), ChartView("Model size", clickable=True)
        for chart in (self.scores, self.sizes):
            chart.point_chosen.connect(self._adopt_point)
        self.sizes.setMinimumHeight(96)
        self.words = label(wrap=True)
        self.nest = button(
            "Find the honest score", self._nest, "link", "Nested cross-validation: about ten sweeps"
        )
        charts = column(self.scores, self.sizes, spacing=0)
        charts.setStretch(0, 5)
        charts.setStretch(1, 2)
        footer = row(self.words, self.nest, grow=self.words)
        footer.setContentsMargins(10, 4, 6, 4)
        self._body = Panel(workspace)
        self._body.set_content(column(charts, rule(), footer, spacing=0, grow=charts))
        self._body.show_placeholder("")
        top = row(label("Vary", "muted"), self.axis, self.go, STRETCH)
        top.setContentsMargins(8, 4, 4, 4)
        self.set_content(column(top, rule(), self._body, spacing=0, grow=self._body))
        self.follow(self._follow_run, self._state.history.shown)
        self.follow(self._follow_wish, self._state.sweep)

    def picture(self) -> QImage | None:
        return self.scores.picture().image() if self.swept else None

    def ask_for_honest_score(self) -> None:
        """Find it for the sweep that is shown or on its way, however long that takes."""
        self._wants_honest_score = True
        if self.swept and not self.nest.isHidden():
            self._nest()

    @property
    def _axis(self) -> Axis | None:
        return self._axes[self.axis.currentIndex()]

    def _follow_run(self) -> None:
        entry = self._state.history.shown.value
        is_quick = entry is not None and entry.seconds is not None and entry.seconds < _QUICK
        self._show(entry.setup if entry else self._state.runner.setup, is_quick)

    def _follow_wish(self) -> None:
        wish = self._state.sweep.value
        if wish.setup:
            self._state.sweep.set(SweepWish(wish.path))
            self._show(wish.setup, True)

    def _choose_axis(self) -> None:
        self._state.sweep.set(SweepWish(self._axis.path if self._axis else (), self._setup))

    def _show(self, setup: Setup | None, may_sweep: bool) -> None:
        self._setup = setup
        if setup is None:
            self._clear("")
            self.ask_for_run(
                self.workspace.classifying.runner,
                "Run a learner to see its score against any of its parameters.",
            )
            return
        self.show_content()
        self._axes = [*sorted(sweepable(setup.scheme), key=lambda axis: not axis.parameter.main), None]
        paths, wanted = [axis.path if axis else () for axis in self._axes], self._state.sweep.value.path
        names = [axis.label if axis else "Amount of data (learning curve)" for axis in self._axes]
        self.axis.set_items(names, paths.index(wanted) if wanted in paths else 0)
        if sweep_key(setup, self._axis) == self._key:
            self._draw()
        elif may_sweep:
            self._sweep()
        else:
            self._clear("Press Sweep to try about a dozen values, each of which takes a run.")

    def _forget(self) -> None:
        self.drop_work()
        self._body.drop_work()
        self.swept = self._key = None

    def _clear(self, message: str) -> None:
        self._forget()
        self.go.show()
        self._body.show_placeholder(message)

    def _sweep(self) -> None:
        if (setup := self._setup) is None:
            return
        axis = self._axis
        self._forget()
        self._key = sweep_key(setup, axis)
        self.go.hide()
        self.nest.hide()
        self._body.placeholder.setText("Sweeping…")
        self._body.compute_content("Sweeping", partial(run_sweep, setup, axis), self._take, self._clear)

    def _take(self, swept: Swept) -> None:
        self.swept = swept
        self._draw()
        if swept.sweep is None:
            self.words.setText("If the held-out score is still improving at the right, more data would help.")
        elif swept.seconds < _QUICK or self._wants_honest_score:
            self._nest()
        else:
            self._tell_best("Click a point to adopt it.")

    def _draw(self) -> None:
        if self.swept and self._setup:
            marked = self._axis.value_in(self._setup.scheme) if self._axis else None
            places = [point.x for point in self.swept.points]
            current = places.index(marked) if marked in places else None
            scores, sizes = self.swept.score_chart(marked), self.swept.size_chart(marked)
            self.scores.set_chart(replace(scores, x_label="") if sizes else scores, current)
            if sizes:
                self.sizes.set_chart(sizes, current)
            self.sizes.setVisible(sizes is not None)

    def _tell_best(self, then: str, is_nesting: bool = False) -> None:
        if self.swept and (found := self.swept.sweep):
            best = f"{plain(found.best.x)}, at {found.criterion.text(found.best.score)}"
            self.words.setText(
                f"The best value is {best}, which flatters it, as it was chosen for that. {then}"
            )
            self.nest.setVisible(not is_nesting)

    def _nest(self) -> None:
        self._wants_honest_score = False
        if self.swept and (found := self.swept.sweep):
            testbed = self.swept.testbed
            self._tell_best("Finding its honest score…", is_nesting=True)
            self.compute(
                "Nested cross-validation",
                lambda progress: nested_score(found, testbed, progress).words,
                self.words.setText,
                "nested",
                self._tell_best,
            )

    def _adopt_point(self, index: int) -> None:
        if self.swept and self.swept.sweep:
            self.workspace.learner.set(self.swept.points[index].learner)
