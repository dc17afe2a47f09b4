"""A scatter plot of rules by support and confidence, coloured by lift."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainterPath

from explorer.core.arrays import Floats, Longs
from explorer.core.text.number_format import short
from explorer.data.schema import Attribute
from explorer.learners.association.rules import RuleSet
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.associate.listing import describe
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.plot import Plot
from explorer.ui.widgets.plot_legend import Heading, ramp_keys

_SHADES = 8
_CELLS = 150
"""The cells along each axis. Rules in one cell share a dot, so that any number of rules draws quickly."""
_MAX_LARGE_DOTS = 500


class RuleDots(NamedTuple):
    """The dots that stand for the listed rules."""

    rules: RuleSet
    entries: Longs
    """The indices of the listed rules, from the greatest lift to the least."""
    dot_of_entry: Longs
    top_rules: Longs
    """For each dot, the index of its rule with the greatest lift."""

    @classmethod
    def of(cls, rules: RuleSet, entries: Longs) -> "RuleDots":
        entries = entries[np.argsort(-rules.measures["lift"][entries], kind="stable")]
        x, y = (_bins(rules.measures[name], _CELLS)[entries] for name in ("support", "confidence"))
        _, firsts, dots = np.unique(x * _CELLS + y, return_index=True, return_inverse=True)
        return cls(rules, entries, dots, entries[firsts])


def _bins(values: Floats, count: int) -> Longs:
    """The bin of each value, among `count` bins of equal width from the least value to the greatest."""
    return np.minimum((values - values.min()) / (np.ptp(values) or 1) * count, count - 1).astype(np.int64)


def _scale(name: str, shares: Floats) -> Scale:
    margin = 0.03 * float(np.ptp(shares)) or 0.02
    return Scale(Attribute(name, "numeric"), float(shares.min()) - margin, float(shares.max()) + margin)


class RulePlot(Plot):
    picked = Signal(object)
    """The indices of the rules under a click."""

    def __init__(self) -> None:
        super().__init__("Rules by support and confidence")
        self.dots: RuleDots | None = None
        self.coordinates = np.empty((0, 2))
        """The x and y of each rule."""
        ring = QPainterPath()
        for radius in (0.5, 0.39):
            ring.addEllipse(QPointF(), radius, radius)
        self._rings = pg.ScatterPlotItem(symbol=ring, size=19, pen=None)
        self._points = pg.ScatterPlotItem()
        self.addItem(self._rings)
        self.addItem(self._points)

    def show_dots(self, dots: RuleDots) -> None:
        self.dots, colours, measures = dots, theme.colours.value, dots.rules.measures
        x, y = _scale("Support", measures["support"]), _scale("Confidence", measures["confidence"])
        self.x_axis.set_scale(x)
        self.y_axis.set_scale(y)
        self.coordinates = np.column_stack(
            [x.coordinates(measures["support"]), y.coordinates(measures["confidence"])]
        )
        lifts = measures["lift"]
        shades = [theme.ramp_colour(shade / (_SHADES - 1)) for shade in range(_SHADES)]
        brushes = np.array([pg.mkBrush(shade) for shade in shades], object)
        order = np.argsort(lifts[dots.top_rules])  # the greatest lift is drawn on top
        is_few = len(order) < _MAX_LARGE_DOTS
        self._points.setData(
            pos=self.coordinates[dots.top_rules[order]],
            data=order,
            brush=brushes[_bins(lifts, _SHADES)[dots.top_rules[order]]],
            pen=pg.mkPen(colours.muted, width=0.7) if is_few or colours.is_dark else None,
            size=10 if is_few else 6,
        )
        self.set_texts(Heading(colours=ramp_keys(f"Lift {short(lifts.min(), 2)}", short(lifts.max(), 2))))

    def mark(self, picked: tuple[int, ...]) -> None:
        """Ring the dots of these rules."""
        if dots := self.dots:
            ringed = dots.top_rules[np.unique(dots.dot_of_entry[np.isin(dots.entries, picked)])]
            self._rings.setData(pos=self.coordinates[ringed], brush=theme.colours.value.accent)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self._rules_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = ""
        if self.dots and (rules := self._rules_at(event.position())):
            others = f"\nWith {len(rules) - 1:,} more at this point." if rules[1:] else ""
            text = describe(self.dots.rules, rules[0]) + others
        self.setToolTip(tooltip(text))

    def _rules_at(self, pixel: QPointF) -> list[int]:
        if self.dots is None:
            return []
        dots = [point.data() for point in self._points.pointsAt(self.from_pixel(pixel))]
        return self.dots.entries[np.isin(self.dots.dot_of_entry, dots)].tolist()
