"""The silhouette of each row, as bars grouped by cluster."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPen

from explorer.core.text.number_format import short
from explorer.data.schema import Attribute
from explorer.data.selection import Selection
from explorer.evaluation.clustering.silhouettes import MAX_CLUSTERS, Silhouettes
from explorer.presentation.plots.scale import Scale
from explorer.presentation.plots.ticks import Tick
from explorer.ui import theme
from explorer.ui.cluster.views import run_or_placeholder
from explorer.ui.views.scatter.items import curve
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.plot import Curve, Plot
from explorer.ui.widgets.plot_legend import Heading, line_key
from explorer.workspace.workspace import Workspace

_GAPS = 0.08
"""The share of the height that lies between the clusters."""
_MAX_DRAWN = 60
_CAPTION = (
    "Each bar is a row. Near 1 it is well inside its cluster; below 0 it is nearer to another. "
    "Click a bar to select the rows of its cluster that score no more."
)


class SilhouettePlot(Plot):
    bar_clicked = Signal(int)
    """The bar's place in the silhouettes."""

    def __init__(self) -> None:
        super().__init__("Silhouettes")
        self.silhouettes: Silhouettes | None = None
        self.bars = np.empty(0, np.int64)
        """The places of the silhouettes that are drawn, from the top."""
        self.tops = self.bottoms = np.empty(0)
        self.set_grid(x=True, y=False)

    def show_silhouettes(self, found: Silhouettes) -> None:
        self.silhouettes, colours = found, theme.colours.value
        sizes = np.bincount(found.clusters, found.weights)
        shown = np.sort(np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MAX_DRAWN)])
        self.bars = np.flatnonzero(np.isin(found.clusters, shown))
        groups = np.searchsorted(shown, found.clusters[self.bars])
        heights = (1 - _GAPS) * found.weights[self.bars] / sizes[shown].sum()
        self.bottoms = 1 - heights.cumsum() - _GAPS * (groups + 0.5) / len(shown)
        self.tops = self.bottoms + heights
        scale = Scale(Attribute("Silhouette"), min(float(found.values.min()), 0.0), 1.0)
        ends, zero, ticks = scale.coordinates(found.values[self.bars]), scale.coordinates(0.0), []
        self.view_box.clear()
        for group, cluster in enumerate(shown.tolist()):
            own, colour = groups == group, theme.class_colour(cluster)
            x = np.pad(np.repeat(ends[own], 2), 1, constant_values=zero)
            y = np.pad(np.column_stack([self.tops[own], self.bottoms[own]]).ravel(), 1, "edge")
            self.view_box.addItem(Curve(x, y, pen=pg.mkPen(colour), fillLevel="enclosed", brush=colour))
            ticks.append(Tick((y[0] + y[-1]) / 2, f"{cluster} ({found.cluster_mean(cluster):z.2f})"))
        pen = QPen(QColor(colours.text), 1.3, Qt.PenStyle.DashLine)
        self.view_box.addItem(curve(scale.coordinates([found.mean] * 2), [0, 1], pen))
        self.x_axis.set_scale(scale)
        self.y_axis.set_title("Cluster (its mean)")
        self.y_axis.set_tick_finder(lambda *_: ticks[::-1], is_nominal=True)
        hidden = f" The largest {len(shown)} clusters are drawn." * (len(self.bars) < len(found.values))
        heading = Heading(f"Mean silhouette {short(found.mean, 3)}", found.scope, (), [line_key("mean", pen)])
        self.set_texts(heading, _CAPTION + hidden)

    def apply_theme(self) -> None:
        super().apply_theme()
        if self.silhouettes:
            self.show_silhouettes(self.silhouettes)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_inside = self.area().contains(event.position())
        if event.button() == Qt.MouseButton.LeftButton and is_inside and len(self.bars):
            y = self.from_pixel(event.position()).y()
            self.bar_clicked.emit(int(self.bars[np.maximum(self.bottoms - y, y - self.tops).argmin()]))


class SilhouetteView(Panel):
    title = "Silhouette"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state = workspace.cluster
        self.plot = SilhouettePlot()
        self.plot.bar_clicked.connect(self._select)
        self.set_content(self.plot)
        self.follow(self._refresh, self._state.history.shown)

    def picture(self) -> QImage | None:
        return self.plot.picture().image() if self.plot.silhouettes else None

    def _refresh(self) -> None:
        self.plot.silhouettes = None
        if run := run_or_placeholder(self, "how well each row fits its cluster"):
            self.compute_content("Measuring the silhouettes", run.silhouettes, self._show)

    def _show(self, found: Silhouettes) -> None:
        if len(found.values):
            self.plot.show_silhouettes(found)
        else:
            self.show_placeholder(f"Silhouettes need at least two clusters, and at most {MAX_CLUSTERS:,}.")

    def _select(self, bar: int) -> None:
        if (found := self.plot.silhouettes) and (run := self._state.run) and self._state.is_linked:
            is_chosen = (found.clusters == found.clusters[bar]) & (found.values <= found.values[bar])
            self.workspace.selection.set(Selection(np.unique(run.data.row_ids[found.rows[is_chosen]]), self))
