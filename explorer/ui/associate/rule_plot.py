"""Rules by support and confidence, coloured by lift."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from explorer.core.arrays import Floats, Longs
from explorer.core.text.number_format import short
from explorer.learners.association.rules import RuleSet
from explorer.ui import theme
from explorer.ui.associate.listing import describe
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.plot import Plot

_SHADES = 8
_CELLS = 150
"""Along each axis. Rules that share a cell share a dot, so that any number of them draws quickly."""


class Dots(NamedTuple):
    rules: RuleSet
    entries: Longs
    dot_of_entry: Longs
    leaders: Longs
    """For each dot, its rule of greatest lift."""

    @classmethod
    def of(cls, rules: RuleSet, entries: Longs) -> "Dots":
        entries = entries[np.argsort(-rules.measures["lift"][entries], kind="stable")]
        x, y = (_steps(rules.measures[name], _CELLS)[entries] for name in ("support", "confidence"))
        _, firsts, dots = np.unique(x * _CELLS + y, return_index=True, return_inverse=True)
        return cls(rules, entries, dots, entries[firsts])

    def places(self, entries: Longs) -> dict[str, Floats]:
        return {"x": self.rules.measures["support"][entries], "y": self.rules.measures["confidence"][entries]}


def _steps(values: Floats, count: int) -> Longs:
    """Which of so many equal steps from the least to the greatest each value is in."""
    return np.minimum((values - values.min()) / (np.ptp(values) or 1) * count, count - 1).astype(np.int64)


class RulePlot(Plot):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Rules by support and confidence")
        self.set_axis_titles("Support", "Confidence")
        self.dots: Dots | None = None
        self._points = pg.ScatterPlotItem(hoverable=True, tip=None)
        self._points.sigHovered.connect(self._explain)
        self._rings = pg.ScatterPlotItem(size=17, brush=None)
        self.addItem(self._rings)
        self.addItem(self._points)
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_dots(self, dots: Dots) -> None:
        self.dots, colours, lifts = dots, theme.colours.value, dots.rules.measures["lift"]
        shades = [theme.ramp_colour(shade / (_SHADES - 1)) for shade in range(_SHADES)]
        brushes = np.array([pg.mkBrush(shade) for shade in shades], object)
        order = np.argsort(lifts[dots.leaders])  # the greatest on top
        is_few = len(order) < 500
        self._points.setData(
            **dots.places(dots.leaders[order]),
            data=order,
            brush=brushes[_steps(lifts, _SHADES)[dots.leaders[order]]],
            pen=pg.mkPen(colours.muted, width=0.7) if is_few or colours.is_dark else None,
            size=10 if is_few else 6,
        )
        ramp = "".join(f'<span style="color: {shade.name()}">●</span>' for shade in shades)
        self.setTitle(
            f"Lift {short(lifts.min(), 2)} {ramp} {short(lifts.max(), 2)}", color=colours.text, size="9pt"
        )
        spans = []
        for values in dots.places(np.arange(len(dots.rules))).values():
            margin = 0.07 * np.ptp(values) or 0.02
            spans.append((values.min() - margin, values.max() + margin))
        self.setRange(xRange=spans[0], yRange=spans[1], padding=0)

    def mark(self, picked: tuple[int, ...]) -> None:
        if dots := self.dots:
            leaders = dots.leaders[np.unique(dots.dot_of_entry[np.isin(dots.entries, picked)])]
            self._rings.setData(**dots.places(leaders), pen=pg.mkPen(theme.colours.value.accent, width=2))

    def _entries_at(self, points: Any) -> list[int]:
        if self.dots is None:
            return []
        return self.dots.entries[np.isin(self.dots.dot_of_entry, [point.data() for point in points])].tolist()

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            place = self._points.mapFromScene(event.scenePos())
            self.picked.emit(self._entries_at(self._points.pointsAt(place)))

    def _explain(self, item: Any, points: Any, event: Any) -> None:
        text = ""
        if self.dots and (entries := self._entries_at(points)):
            others = f"\nWith {len(entries) - 1:,} more at this point." if entries[1:] else ""
            text = describe(self.dots.rules, entries[0]) + others
        self.setToolTip(tooltip(text))
