"""The probability of each class, as bars."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.core.arrays import Floats
from explorer.core.text.number_format import percent
from explorer.ui import theme
from explorer.ui.widgets.text_painting import LEFT, RIGHT, translucent, write

_MAX_BARS = 6
_BAR = 6


class ProbabilityBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Probabilities")
        self.bars: list[tuple[int, str, float]] = []

    def set_probabilities(self, labels: Sequence[str], distribution: Floats) -> None:
        """Show the classes in declared order. If there are many, show the most probable ones."""
        is_many = len(labels) > _MAX_BARS
        codes = (
            np.argsort(-distribution, kind="stable")[:_MAX_BARS].tolist() if is_many else range(len(labels))
        )
        self.bars = [(c, labels[c], float(distribution[c])) for c in codes if distribution[c] or not is_many]
        self.setAccessibleDescription(", ".join(f"{name} {percent(share)}" for _, name, share in self.bars))
        self.setFixedHeight(len(self.bars) * self._step)
        self.update()

    @property
    def _step(self) -> int:
        return self.fontMetrics().height() + _BAR + 6

    def paintEvent(self, event: QPaintEvent) -> None:
        line, width, ink = self.fontMetrics().height(), self.width(), theme.colours.value.text
        figure = self.fontMetrics().horizontalAdvance(percent(1)) + 6
        with QPainter(self) as painter:
            for place, (code, name, share) in enumerate(self.bars):
                top, colour = place * self._step, theme.class_colour(code)
                write(painter, QRectF(0, top, width - figure, line), name, LEFT, ink)
                write(painter, QRectF(width - figure, top, figure, line), percent(share), RIGHT, ink)
                painter.fillRect(QRectF(0, top + line + 1, width, _BAR), translucent(colour, 0.18))
                painter.fillRect(QRectF(0, top + line + 1, width * share, _BAR), colour)
