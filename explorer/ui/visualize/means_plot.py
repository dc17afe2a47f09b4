"""The mean of each group, with its confidence interval."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from explorer.presentation.plots.scale import Scale
from explorer.presentation.plots.ticks import Tick
from explorer.presentation.summaries.by_group import GroupSummary
from explorer.ui import theme
from explorer.ui.widgets.plot import Curve, ErrorBars, Plot
from explorer.ui.widgets.plot_legend import Heading

_CAPTION = "A line is the mean's 95 % confidence interval. The dashed line is the mean of all the rows."


class MeansPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Means")
        self._summary: GroupSummary | None = None
        self.y_axis.label_share = 0.3
        self.view_box.invertY(True)  # the first group is at the top
        self.set_grid(x=True, y=False)

    def show_summary(self, summary: GroupSummary) -> None:
        assert summary.means is not None
        self._summary = summary
        means, overall, margins = summary.means.mean[:-1], summary.means.mean[-1], summary.means.margin[:-1]
        # The interval of a group of two or three rows may be far wider than the data.
        limits = summary.means.minimum[-1], summary.means.maximum[-1]
        starts, ends = (np.clip(means + sign * np.nan_to_num(margins), *limits) for sign in (-1, 1))
        scale = Scale.of(summary.attribute, np.concatenate([starts, ends])[np.isfinite([*starts, *ends])])
        middles = (np.arange(len(means)) + 0.5) / max(len(means), 1)
        ticks = list(map(Tick, middles, summary.groups))
        self.x_axis.set_scale(scale)
        self.x_axis.set_title(f"Mean of {summary.attribute.name}")
        self.y_axis.set_title(summary.by.name)
        self.y_axis.set_tick_finder(lambda start, end, count: ticks, is_nominal=True)
        self.set_texts(Heading(), _CAPTION)
        self.view_box.clear()
        if (known := np.isfinite(means)).any():
            colours, y = theme.colours.value, middles[known]
            x, left, right = (scale.coordinates(values[known]) for values in (means, starts, ends))
            dashed = pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine)
            self.view_box.addItem(Curve(scale.coordinates(np.full(2, overall)), np.arange(2.0), pen=dashed))
            pen = pg.mkPen(colours.accent, width=1.8)
            self.view_box.addItem(ErrorBars(x=x, y=y, left=x - left, right=right - x, pen=pen))
            self.view_box.addItem(pg.ScatterPlotItem(x, y, size=8, brush=colours.accent, pen=None))

    def apply_theme(self) -> None:
        super().apply_theme()
        if self._summary:
            self.show_summary(self._summary)
