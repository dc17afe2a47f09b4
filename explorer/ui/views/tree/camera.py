"""Which part of a figure is seen, and how large."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from explorer.core.arrays import Floats

SMALLEST_TEXT = 0.3
"""Below this zoom, a tree is drawn as a silhouette: only its edges, with no text."""
_LARGEST_ZOOM = 4.0


@dataclass
class Camera:
    """A point of the figure is seen at `point * scale + shift`. Pairs are (x, y)."""

    figure: Floats = field(default_factory=lambda: np.ones(2))
    view: Floats = field(default_factory=lambda: np.ones(2))
    zoom: float = 1.0
    shift: Floats = field(default_factory=lambda: np.zeros(2))

    @property
    def fitting_zoom(self) -> float:
        return float((self.view / self.figure).min())

    @property
    def scale(self) -> Floats:
        """A silhouette stops shrinking along an axis that already fits, or a wide tree would be a line."""
        return np.maximum(self.zoom, np.minimum(self.view / self.figure, SMALLEST_TEXT))

    @property
    def seen(self) -> QRectF:
        """The part of the figure that is in view."""
        return QRectF(*self.to_figure(np.zeros(2)).tolist(), *(self.view / self.scale).tolist())

    @property
    def sees_all(self) -> bool:
        return bool((self.shift > -6).all() and (self.to_view(self.figure) < self.view + 6).all())

    def to_view(self, points: Floats) -> Floats:
        return points * self.scale + self.shift

    def to_figure(self, points: Floats) -> Floats:
        return (points - self.shift) / self.scale

    def fit(self, minimum: float = 0, maximum: float = _LARGEST_ZOOM) -> None:
        self.zoom = min(max(self.fitting_zoom, minimum), maximum)
        self.pin(self.figure / 2, self.view / 2)

    def pin(self, point: Floats, place: Floats) -> None:
        """Put this point of the figure at this place in the view, but keep some of the figure visible."""
        half = self.view / 2
        self.shift = np.clip(place - point * self.scale, half - self.figure * self.scale, half)

    def zoom_by(self, factor: float, place: Floats) -> None:
        point = self.to_figure(place)
        self.zoom = min(max(self.zoom * factor, min(self.fitting_zoom, 0.5)), _LARGEST_ZOOM)
        self.pin(point, place)
        if self.zoom <= self.fitting_zoom * 1.001 and factor < 1:
            self.pin(self.figure / 2, self.view / 2)

    def bring_into_view(self, low: Floats, high: Floats) -> None:
        """Move as little as possible to show a rectangle. If it is too large, show its corner `low`."""
        self.shift = self.shift - np.maximum(self.to_view(high) - self.view, 0)
        self.shift = self.shift - np.minimum(self.to_view(low), 0)

    def close_gaps(self) -> None:
        """Leave no empty band on one side while the figure is cut off on the other."""
        spare = self.view - self.figure * self.scale
        self.shift = np.where(spare >= 0, spare / 2, np.clip(self.shift, spare, 0))


def pair(point: QPointF) -> Floats:
    return np.array([point.x(), point.y()])
