"""A dataset on two attributes of the user's choice, with a run's boundary if there is one."""

import dataclasses
from typing import NamedTuple

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QBoxLayout

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.run import Run
from explorer.presentation.boundary.scene import BoundaryRequest
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.plots.pairs import best_pair
from explorer.ui.views.resamples import ResampleBar, add_stability_action
from explorer.ui.views.scatter.axes_bar import AxesBar
from explorer.ui.views.scatter.overlay import ModelOverlay
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.views.scatter.slice_bar import NONE, REFIT, WHOLE, SliceBar
from explorer.ui.views.scatter.tools import add_selection_actions
from explorer.ui.views.stages import StageBar
from explorer.ui.widgets.controls import column, holder, rule
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.throttle import ThrottledJob
from explorer.workspace.workspace import Workspace


class PointStyle(NamedTuple):
    """The attributes that give the points their colour and size, and the jitter from 0 to 1."""

    colour: int | None
    size: int | None = None
    jitter: float = 0.0


class PlotContent(NamedTuple):
    data: Dataset
    style: PointStyle
    run: Run | None = None
    """A run whose training data is `data`."""
    is_linked: bool = True
    """Whether the selection applies to these rows."""
    only: Ints | None = None
    """The positions of the rows to draw, if not all."""
    caption: tuple[str, str] = ("", "")
    """A title and its detail, where there is no run to give them."""


class Plotted(NamedTuple):
    shown: PlotContent
    names: tuple[str, str] | None
    pair: tuple[int, int]
    is_picked: bool
    cloud: Cloud
    whole: Cloud
    """The cloud with the rows that `only` leaves out."""


class PairView(Panel):
    title = "Plot"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plotted: Plotted | None = None
        self._shown: PlotContent | None = None
        self._names: tuple[str, str] | None = None
        """The user's choice of axes, which is kept when the data changes. None for the best pair."""
        self.plot = ScatterPlot(workspace)
        self.overlay = ModelOverlay(self.plot)
        self.overlay.changed.connect(self._show_slice)
        self._placing = ThrottledJob(self, "Placing the points", self.show_placeholder)
        self.axes = AxesBar(self.plot.canvas, "the class", self.choose)
        self.slice_bar = SliceBar()
        self.slice_bar.changed.connect(self._show_run)
        self._fill_menu()
        self.stage_bar = StageBar(workspace)
        self.resample_bar = ResampleBar(workspace)
        steps = column(self.stage_bar, self.resample_bar, spacing=0)
        self._bars = column(steps, self.slice_bar, spacing=0, grow=steps)
        self._footer = holder(column(rule(), self._bars, spacing=0))
        self.set_content(column(self.axes, rule(), self.plot, self._footer, spacing=0, grow=self.plot))
        self.follow(self._show_run, workspace.stage, workspace.shows_stability, workspace.resample)

    def show_data(self, shown: PlotContent) -> None:
        if self._shown and self._shown.data.attributes != shown.data.attributes:
            self.slice_bar.moved = {}
        self._shown = shown
        self._footer.setVisible(shown.run is not None)
        self.show_content()
        self.when_shown(self._compute_points)

    def show_nothing(self, advice: str) -> None:
        self._shown = self.plotted = None
        self._placing.drop()
        self.overlay.show(None)
        self.ask_for_run(self.workspace.classify.runner, advice)

    def choose(self, names: tuple[str, str] | None) -> None:
        self._names = names
        self.when_shown(self._compute_points)

    def start_afresh(self) -> None:
        self.slice_bar.mode_box.setCurrentIndex(0)
        self.choose(None)

    def picture(self) -> QImage | None:
        return self.plot.picture() if self.plotted else None

    def _fill_menu(self) -> None:
        menu = self.plot.canvas.export_menu
        self.errors = menu.addAction("Mark errors")
        self.errors.setCheckable(True)
        self.errors.setChecked(True)
        self.errors.toggled.connect(self._show_run)
        self.stability = add_stability_action(menu, self.workspace)
        add_selection_actions(self, menu)

    def _compute_points(self) -> None:
        if (shown := self._shown) is None:
            return
        names, earlier = self._names, self.plotted
        has_same_rows = earlier and earlier.shown.data is shown.data and earlier.shown.only is shown.only
        earlier = earlier if earlier and has_same_rows and earlier.names == names else None
        if earlier and earlier.shown.style == shown.style:
            self._placing.drop()
            self._adopt(earlier._replace(shown=shown))
            return

        def work(progress: Progress) -> Plotted:
            x, y = map(shown.data.schema.find, names) if names else (None, None)
            if x is not None and y is not None:
                pair, is_picked = (x, y), False
            else:
                rows = shown.data if shown.only is None else shown.data.take(shown.only)
                pair, is_picked = earlier.pair if earlier else best_pair(rows, progress), True
            whole = Cloud.of(shown.data, *pair, shown.style.colour, shown.style.size, shown.style.jitter)
            cloud = whole if shown.only is None else whole.take(shown.only)
            return Plotted(shown, names, pair, is_picked, cloud, whole)

        self._placing.ask(work, self._adopt)

    def _adopt(self, plotted: Plotted) -> None:
        self.plotted = plotted
        self.axes.show_pair(plotted.shown.data.schema, plotted.pair, plotted.is_picked)
        for action in (self.errors, self.stability):
            action.setVisible(plotted.shown.run is not None)
        self._show_run()

    def _show_run(self) -> None:
        if self.plotted is None:
            return
        shown, _, pair, is_picked, cloud, _ = self.plotted
        mode, self.overlay.marks_errors = self.slice_bar.mode, self.errors.isChecked()
        self.overlay.has_boundary = mode != NONE
        if shown.run is None:
            self.overlay.show(None)
            self.plot.show_cloud(cloud, shown.is_linked, *shown.caption)
        else:
            workspace, refits = self.workspace, mode in (REFIT, WHOLE)
            request = BoundaryRequest(shown.run, cloud, pair, is_picked, refits, None, self.slice_bar.moved)
            if shown.run is workspace.run.value and workspace.is_resampling and mode != NONE:
                request = dataclasses.replace(
                    request, shows_stability=True, resample=workspace.resample.value
                )
            elif shown.run is workspace.run.value:
                request = dataclasses.replace(request, stage=workspace.stage.value)
            self.overlay.show(request)

    def _show_slice(self) -> None:
        if self.overlay.drawn:
            scene, chosen = self.overlay.drawn.scene, self.overlay.chosen_row()
            self.slice_bar.show_scene(scene, chosen.row if chosen else None)
            self.stage_bar.set_stages(None if scene.regrown else scene.projection.model.stages)
            self.resample_bar.set_shown(scene.regrown is not None)
            # With no attribute to hold, the slice bar is one small box and needs no row of its own.
            shares_row = not scene.request.hidden and not self.stage_bar.isHidden()
            directions = QBoxLayout.Direction
            self._bars.setDirection(directions.LeftToRight if shares_row else directions.TopToBottom)
