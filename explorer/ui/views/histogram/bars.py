"""What the large histogram and its thumbnails share: the labels and colours of the bars."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor, QFontMetricsF

from explorer.core.arrays import Floats
from explorer.core.text.number_format import amount
from explorer.data.schema import Attribute
from explorer.data.summary import Histogram
from explorer.data.value_format import share_text
from explorer.presentation.plots.ticks import Tick
from explorer.presentation.summaries.bar_labels import bar_label, edge_text
from explorer.ui import theme
from explorer.ui.widgets.plot_legend import Heading, swatch_key

_MAX_BAR_PIXELS = 96


@dataclass(frozen=True, eq=False)
class Bars:
    """The bars of one attribute. Each is a stack with one part for each class."""

    attribute: Attribute
    histogram: Histogram
    as_shares: bool = False

    @property
    def count(self) -> int:
        return len(self.histogram.weights)

    @property
    def totals(self) -> Floats:
        return np.asarray(self.histogram.weights.sum(axis=1))

    @property
    def shows_shares(self) -> bool:
        """Bars that are not split by class would all be full, so they keep their counts."""
        return self.as_shares and bool(self.histogram.series)

    @property
    def lengths(self) -> Floats:
        """From 0 to 1."""
        return np.sign(self.totals) if self.shows_shares else self.totals / self.totals.max()

    def label(self, bar: int) -> str:
        return bar_label(self.attribute, self.histogram, bar)

    def describe(self, bar: int) -> str:
        weights, total = self.histogram.weights[bar], self.totals[bar]
        named = zip(self.histogram.series, weights, strict=False)
        parts = [f"{name}: {amount(w)} ({share_text(w / total)})" for name, w in named if w]
        return "\n".join([self.label(bar), f"Rows: {amount(total)}", *parts])

    def colour(self, series: int) -> QColor:
        if not self.histogram.series:
            return QColor(theme.colours.value.accent)
        has_no_class = series == self.histogram.unlabelled
        return QColor(theme.colours.value.muted) if has_no_class else theme.class_colour(series)

    def heading(self) -> Heading:
        names = enumerate(self.histogram.series)
        return Heading(colours=[swatch_key(name, self.colour(series)) for series, name in names])

    def widest_label(self, metrics: QFontMetricsF) -> float:
        return max(metrics.horizontalAdvance(self.label(bar)) for bar in range(self.count))

    def is_horizontal(self, metrics: QFontMetricsF, width: float, height: float) -> bool:
        """Bars lie on their side if their labels do not fit side by side, but fit one above another."""
        return (
            self.histogram.codes is not None
            and (self.widest_label(metrics) + 6) * self.count > width
            and (metrics.height() - 2) * self.count <= height
        )

    def thickness(self, spacing: float) -> float:
        """The pixels across a bar, given those from one bar to the next. Numeric intervals almost touch."""
        if self.histogram.edges is not None and self.count > 2:
            return spacing - 1 if spacing > 4 else spacing
        return min(0.76 * spacing, _MAX_BAR_PIXELS)

    def stacks(self, length: float) -> Floats:
        """Where the parts of each bar start and end, indexed [bar, boundary], if the longest has `length`.

        A bar that has any rows is at least 1 long, so that one row among a million still shows.
        """
        totals = self.totals[:, None]
        lengths = np.maximum(self.lengths[:, None] * length, 1)
        shares = self.histogram.weights.cumsum(axis=1) / np.where(totals > 0, totals, 1)
        return np.pad(shares * lengths, ((0, 0), (1, 0)))

    def ticks(self, max_count: float) -> list[Tick]:
        """Labels at the edges of intervals, or else at the middles of bars. The bars span 0 to 1."""
        edges = self.histogram.edges
        if edges is None or self.histogram.is_of_single_values:
            found = [Tick((bar + 0.5) / self.count, self.label(bar)) for bar in range(self.count)]
        else:
            found = [
                Tick(index / self.count, edge_text(self.attribute, edge)) for index, edge in enumerate(edges)
            ]
        step = next((n for n in (1, 2, 4, 5, 10, 20) if n * max_count >= self.count), self.count)
        first = 0
        if edges is not None and self.count > 1:
            # Start at a multiple of the step, so that 0, 50, 100 are chosen rather than 10, 60, 110.
            first = -math.floor(edges[0] / (edges[1] - edges[0]) + 0.6) % step
        return found[first::step] or found[:1]
