"""Lines from the row that is being explained to the training rows that decided its prediction."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QPen

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.presentation.boundary.scene import BoundaryRequest
from explorer.ui import theme
from explorer.ui.views.scatter.items import curve
from explorer.ui.views.scatter.legend import marker_key
from explorer.ui.views.scatter.markers import Marker, Markers, palette, row_marker
from explorer.ui.widgets.plot_legend import Key, line_key
from explorer.workspace.current_model import ChosenRow

_MAX_LINKS = 500


class Links(NamedTuple):
    request: BoundaryRequest
    start: tuple[float, float]
    """The coordinates of the explained row."""
    is_typed: bool
    ends: list[int]
    """The positions of its neighbours in the cloud."""

    @classmethod
    def of(cls, request: BoundaryRequest, chosen: ChosenRow, progress: Progress) -> "Links":
        """The neighbours are always those of the run's own model, so that they match the Working view."""
        cloud, (row, position) = request.cloud, chosen
        if position is None:
            x, y = (s.coordinates(row.column(a))[0] for s, a in zip(cloud.scales, request.pair, strict=True))
        else:
            x, y = cloud.x.coordinates[position], cloud.y.coordinates[position]
        explanation = chosen.model_to_explain(request.run.core_model).explain(row, progress)
        linked = explanation.linked_row_ids if explanation else None
        ends = [] if linked is None else np.flatnonzero(Selection(linked).among(cloud.data.row_ids)).tolist()
        return cls(request, (x, y), position is None, ends[:_MAX_LINKS])

    def keys(self) -> list[Key]:
        text = "neighbours in all attributes" if self.request.hidden else "neighbours"
        typed = marker_key("typed row", _diamond(3.5))
        return [typed] * self.is_typed + [line_key(text, _pen())] * bool(self.ends)

    def items(self) -> list[pg.GraphicsObject]:
        if not (self.is_typed or self.ends):
            return []
        cloud, colours = self.request.cloud, palette(self.request.cloud.colouring.scale)
        ends = np.column_stack([cloud.x.coordinates[self.ends], cloud.y.coordinates[self.ends]])
        lines = np.reshape([(self.start, end, (np.nan, np.nan)) for end in ends], (-1, 2))
        markers = [row_marker(colours[c], 4.5, is_selected=True) for c in cloud.colouring.codes[self.ends]]
        x, y = np.vstack([ends, self.start]).T
        points = Markers().set_markers(x, y, [*markers, _diamond(5.3)])
        return [curve(lines[:, 0], lines[:, 1], _pen()), points]


def _pen() -> QPen:
    return QPen(QColor(theme.colours.value.text), 1.2)


def _diamond(radius: float) -> Marker:
    return Marker("diamond", radius, theme.colours.value.text, theme.colours.value.surface, 1.2)
