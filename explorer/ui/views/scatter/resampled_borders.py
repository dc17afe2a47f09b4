"""The layer of a boundary plot that shows where the trees of resamples draw their borders."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QColor, QPen

from explorer.core.arrays import Ints
from explorer.presentation.boundary.resampled import border_counts
from explorer.presentation.boundary.scene import Scene
from explorer.presentation.plots.scale import View, ViewRange
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import Layer
from explorer.ui.views.scatter.items import Image
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.widgets.text_painting import translucent
from explorer.ui.widgets.throttle import ThrottledJob

_OPACITY = 0.12
"""Of one tree's border. Borders in the same place add up."""


def resampled_pen() -> QPen:
    return QPen(translucent(theme.colours.value.text, 3 * _OPACITY), 1)


class ResampledBorders:
    def __init__(self, plot: ScatterPlot, failed: Callable[[str], None]) -> None:
        self.counts: Ints | None = None
        self._canvas, self._extent = plot.canvas, ViewRange(0, 1, 0, 1)
        self._asked: tuple[object, ...] | None = None
        self._counting = ThrottledJob(plot, "Drawing the resamples' boundaries", failed)
        plot.follow(self._present, theme.colours)

    def show(self, scene: Scene, view: View) -> None:
        """The old borders stay until the new ones are ready."""
        if scene.regrown is None:
            self.clear()
        elif (asked := (scene.regrown, view, scene.request.moved)) != self._asked:
            self._asked = asked
            work = partial(border_counts, scene.plane, scene.regrown, view)
            self._counting.ask(work, partial(self._adopt, view.range))

    def clear(self) -> None:
        if self._asked:
            self._counting.drop()
            self._asked = self.counts = None
            self._present()

    def _adopt(self, extent: ViewRange, counts: Ints) -> None:
        self.counts, self._extent = counts, extent
        self._present()

    def _present(self) -> None:
        if self.counts is None:
            self._canvas.set_layer(Layer.RESAMPLES, [])
            return
        ink, steps = QColor(theme.colours.value.text), np.arange(self.counts.max() + 1)
        colours = np.tile(np.array([ink.red(), ink.green(), ink.blue(), 0], np.uint8), (len(steps), 1))
        colours[:, 3] = 255 * (1 - (1 - _OPACITY) ** steps)
        image = Image(colours.take(self.counts, axis=0), self._extent, is_smooth=True)
        self._canvas.set_layer(Layer.RESAMPLES, [image])
