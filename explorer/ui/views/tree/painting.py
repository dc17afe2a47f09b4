"""Painting the part of a tree that is in view: in full or, when zoomed far out, as a silhouette."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, qGray
from PySide6.QtWidgets import QApplication

from explorer.core.arrays import Floats, Longs
from explorer.core.text.number_format import amount, percent
from explorer.presentation.tree.cards import Card, LetterWidths
from explorer.presentation.tree.figure import PADDING, FontWidths
from explorer.presentation.tree.scene import Scene
from explorer.ui import theme
from explorer.ui.views.tree.camera import SMALLEST_TEXT, Camera
from explorer.ui.widgets.plot_legend import Heading, ramp_keys, swatch_key
from explorer.ui.widgets.text_painting import CENTRE, bold, translucent, write

_MAX_CURVES = 500
_MAX_LINES = 3000
_MAX_CLASSES_NAMED = 8
_RAMP_STEPS = 24
_DIMMED = 0.35
_CORNER = 5
_DARKEST_UNDER_BLACK = 115
_BADGE_HEIGHT = 13
_LINE_HASH = 4099.0 ** np.arange(4)
"""Turns the four coordinates of a line into one number."""


@functools.cache
def fonts() -> tuple[QFont, QFont, QFont]:
    """For titles, plain text and badges. They are unhinted, so that text keeps its length at every zoom."""

    def sized(pixels: int) -> QFont:
        font = QFont(QApplication.font())
        font.setPixelSize(pixels)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    return bold(sized(13)), sized(12), bold(sized(10))


@functools.cache
def letter_widths() -> FontWidths:
    def font_widths(font: QFont) -> LetterWidths:
        measure = QFontMetricsF(font).horizontalAdvance
        widths = {letter: measure(letter) for letter in map(chr, range(0x20, 0x180)) if letter.isprintable()}
        return LetterWidths(widths | dict.fromkeys("≤≥≠", widths["="] + 2), font.pixelSize())

    return FontWidths(font_widths(fonts()[0]), font_widths(fonts()[1]))


def class_heading(scene: Scene) -> Heading:
    """With many classes the legend is empty. Each leaf names its own class anyway."""
    labels = scene.figure.source.model.schema.class_attribute.labels
    named = labels if len(labels) <= _MAX_CLASSES_NAMED else ()
    keys = [swatch_key(name, theme.class_colour(index)) for index, name in enumerate(named)]
    return Heading(colours=keys, markers=ramp_keys("test recurs in 0", "100 %") if scene.recurrence else ())


def rectangle(sides: Floats) -> QRectF:
    left, top, right, bottom = sides.tolist()
    return QRectF(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Marks:
    selected: int | None = None
    """An item."""
    found: frozenset[int] = frozenset()
    """The items that match the search."""


class TreePainter:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.figure, self.outline = scene, scene.figure, scene.figure.outline
        source = self.figure.source
        outcomes = source.outcome[self.outline.node]
        self._is_numeric = not source.tree.class_count
        known = source.outcome[np.isfinite(source.outcome)]
        if self._is_numeric and len(known):
            outcomes = (outcomes - known.min()) / (np.ptp(known) or 1) * _RAMP_STEPS
        self._levels = np.nan_to_num(outcomes, nan=-1, posinf=-1, neginf=-1)
        self._is_removed = source.is_removed[self.outline.node]
        self._colour_codes = np.where(self._is_removed | (self.outline.weight == 0), -1, self._levels).astype(
            np.int64
        )

    def paint(self, painter: QPainter, camera: Camera, marks: Marks) -> None:
        seen, (left, top, right, bottom) = camera.seen, self.figure.bounds
        items = np.flatnonzero(
            (right >= seen.left()) & (left <= seen.right()) & (bottom >= seen.top()) & (top <= seen.bottom())
        )
        painter.save()
        if camera.zoom < SMALLEST_TEXT:
            self.paint_silhouette(painter, camera, items)
            self._paint_rough_marks(painter, camera, items, marks)
        else:
            self._paint_in_full(painter, camera, items, marks)
        painter.restore()

    def paint_silhouette(self, painter: QPainter, camera: Camera, items: Longs, colour: str = "") -> None:
        """Draw the edges as straight lines. Lines that fall on the same pixels are drawn once."""
        items = items[items > 0]
        starts, ends = self.figure.centres[self.outline.parent[items]], self.figure.centres[items]
        lines = np.hstack([camera.to_view(starts), camera.to_view(ends)])
        cell_size = 1.0
        while len(items) > _MAX_LINES:
            cells = lines // cell_size
            if len(items) > 4 * _MAX_LINES:  # most equal lines are neighbours, so no sort is needed
                kept = np.flatnonzero(np.diff(cells @ _LINE_HASH, prepend=np.nan))
            else:
                kept = np.unique(cells @ _LINE_HASH, return_index=True)[1]
            items, lines, cell_size = items[np.sort(kept)], lines[np.sort(kept)], cell_size * 1.5
        is_sparse = len(items) <= _MAX_CURVES
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_sparse)
        colour_codes = self._colour_codes[items]
        for ink in np.unique(colour_codes).tolist():
            painter.setPen(QPen(QColor(colour) if colour else translucent(self._colour(ink), 0.85), 1))
            painter.drawLines(list(map(QLineF, *lines[colour_codes == ink].T.tolist())))
        if is_sparse and SMALLEST_TEXT > camera.zoom > SMALLEST_TEXT / 8 and not colour:
            half = (self.figure.boxes[items, 2:] - self.figure.boxes[items, :2]) * camera.zoom / 2
            for sides, ink in zip(
                np.hstack([lines[:, 2:] - half, lines[:, 2:] + half]), colour_codes, strict=True
            ):
                painter.fillRect(rectangle(sides), self._colour(ink))

    def _paint_rough_marks(self, painter: QPainter, camera: Camera, items: Longs, marks: Marks) -> None:
        colours = theme.colours.value
        if self.scene.reached is not None:
            painter.fillRect(QRectF(0, 0, *camera.view.tolist()), translucent(colours.surface, 1 - _DIMMED))
            self.paint_silhouette(painter, camera, items[self.scene.reached[items] > 0], colours.text)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        found = items[np.isin(items, list(marks.found))]
        selected = [] if marks.selected is None else [marks.selected]
        for ringed, colour in (
            (found[:: len(found) // _MAX_CURVES + 1], colours.warning),
            (selected, colours.accent),
        ):
            painter.setPen(QPen(QColor(colour), 2))
            for x, y in camera.to_view(self.figure.centres[ringed]).tolist():
                painter.drawEllipse(QPointF(x, y), 4, 4)

    def _paint_in_full(self, painter: QPainter, camera: Camera, items: Longs, marks: Marks) -> None:
        has_curves = len(items) <= _MAX_CURVES or camera.sees_all
        if not has_curves:
            self.paint_silhouette(painter, camera, items)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(*camera.shift.tolist())
        painter.scale(camera.zoom, camera.zoom)
        selected_path, item = set(), marks.selected or 0
        while item:
            selected_path.add(item)
            item = int(self.outline.parent[item])
        for item in items[items > 0].tolist() if has_curves else ():
            self._paint_edge(painter, item, item in selected_path)
        seen, centres = camera.seen.adjusted(-300, -60, 300, 60), self.figure.centres[items]
        near = (centres > (seen.left(), seen.top())) & (centres < (seen.right(), seen.bottom()))
        for item in items[near.all(axis=1)].tolist():
            self._paint_item(painter, item, marks)

    def _colour(self, ink: int) -> QColor:
        if ink < 0:
            return QColor(theme.colours.value.muted)
        return theme.ramp_colour(ink / _RAMP_STEPS) if self._is_numeric else theme.class_colour(ink)

    def _is_dimmed(self, item: int) -> bool:
        return self.scene.reached is not None and self.scene.reached[item] == 0

    def _paint_edge(self, painter: QPainter, item: int, on_selected_path: bool) -> None:
        figure = self.figure
        start, fork, bend, end = (
            QPointF(*points[item].tolist()) for points in (figure.start, figure.fork, figure.bend, figure.end)
        )
        pull = (
            QPointF((bend.x() - fork.x()) / 2, 0)
            if figure.is_sideways
            else QPointF(0, (bend.y() - fork.y()) / 2)
        )
        path = QPainterPath(start)
        path.lineTo(fork)
        path.cubicTo(fork + pull, bend - pull, bend)
        path.lineTo(end)
        is_highlighted = on_selected_path or (self.scene.reached is not None and not self._is_dimmed(item))
        usual_strength = 0.16 if self._is_dimmed(item) else 0.3 if self._is_removed[item] else 0.55
        strength = 1 if is_highlighted else usual_strength
        width = max(figure.thickness[item], 2.5 if is_highlighted else 1.2)
        # The bright end of the ramp would be lost in a thin line.
        pen = QPen(
            translucent(self._colour(-1 if self._is_numeric else self._colour_codes[item]), strength), width
        )
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.strokePath(path, pen)

    def _paint_item(self, painter: QPainter, item: int, marks: Marks) -> None:
        colours, card, box = theme.colours.value, self.figure.card(item), rectangle(self.figure.boxes[item])
        is_removed, colour = self._is_removed[item], self._colour(self._colour_codes[item])
        is_marked = item == marks.selected or item in marks.found
        painter.setOpacity(_DIMMED if self._is_dimmed(item) and not is_marked else 1)
        if is_marked:
            halo = colours.accent if item == marks.selected else colours.warning
            painter.setPen(QPen(QColor(halo), 2.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(-1, -1, 1, 1), _CORNER + 1, _CORNER + 1)
        is_faint = is_removed or self.outline.weight[item] == 0
        ink = colours.muted if is_faint else colours.text
        share = self._recurrence(item)
        if share is not None:
            fill = theme.ramp_colour(share)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(fill)
            ink = "#000000" if qGray(fill.rgb()) > _DARKEST_UNDER_BLACK else "#ffffff"
        elif is_faint:
            painter.setPen(QPen(translucent(colours.muted, 0.8), 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        else:
            painter.setPen(QPen(colour if card.is_leaf else translucent(colours.muted, 0.6), 1))
            painter.setBrush(translucent(colour, 0.17) if card.is_leaf else QColor(colours.window))
        painter.drawRoundedRect(box, _CORNER, _CORNER)
        inner = box.adjusted(PADDING - 2, 0, 2 - PADDING, 0)
        title, plain, _ = fonts()
        painter.setFont(title)
        write(painter, QRectF(inner.left(), box.top() + 2, inner.width(), 17), card.title, CENTRE, ink)
        painter.setFont(plain)
        label_ink = colours.muted if is_faint else colours.text
        write(painter, rectangle(self.figure.labels[item]).translated(0, -1), card.label, CENTRE, label_ink)
        if share is None:
            self._paint_bar(painter, item, card, QRectF(inner.left(), box.top() + 20, inner.width(), 5))
            self._paint_counts(painter, item, card, QRectF(inner.left(), box.top() + 25, inner.width(), 16))
        else:
            write(
                painter, QRectF(box.left(), box.top() + 21, box.width(), 17), percent(share, 0), CENTRE, ink
            )
        if hidden := self.outline.hidden[item]:
            _paint_badge(painter, self.hidden_badge(item), f"+{hidden:,}", colours.grid, colours.text)
        painter.setOpacity(1)

    def _recurrence(self, item: int) -> float | None:
        """None unless stability is shown and the item is a test."""
        if self.scene.recurrence is None or self.figure.card(item).is_leaf:
            return None
        share = float(self.scene.recurrence.shares[self.outline.node[item]])
        return None if math.isnan(share) else share

    def _paint_bar(self, painter: QPainter, item: int, card: Card, bar: QRectF) -> None:
        """The classes' shares or, for a numeric class, how high the mean is among those of all nodes."""
        strength, left = 0.4 if self._is_removed[item] else 1, bar.left()
        painter.fillRect(bar, translucent(theme.colours.value.muted, 0.2))
        level = self._levels[item]
        for ink, share in [(int(level), max(level / _RAMP_STEPS, 0.04))] if self._is_numeric else card.bar:
            segment = QRectF(left, bar.top(), share * bar.width(), bar.height())
            painter.fillRect(segment, translucent(self._colour(ink), strength))
            left = segment.right()

    def _paint_counts(self, painter: QPainter, item: int, card: Card, area: QRectF) -> None:
        """The class counts or, if selected rows reach this item, a badge that says how many do."""
        colours, reached = theme.colours.value, 0 if self.scene.reached is None else self.scene.reached[item]
        is_path = bool(self.scene.path)
        if reached == 0 or (is_path and math.isclose(reached, 1)):
            write(painter, area, card.counts, CENTRE)
            return
        text = f"{amount(100 * reached)} %" if is_path else amount(reached)
        if not is_path and _badge(f"{text} selected").width() <= area.width():
            text += " selected"
        badge = _badge(text)
        badge.moveCenter(area.center() + QPointF(0, 0.5))
        _paint_badge(painter, badge, text, colours.accent, colours.on_accent)

    def hidden_badge(self, item: int) -> QRectF:
        """The rectangle in which a collapsed item shows how many nodes it holds."""
        box, badge = rectangle(self.figure.boxes[item]), _badge(f"+{self.outline.hidden[item]:,}")
        if self.figure.is_sideways:
            badge.moveCenter(QPointF(box.right() + 3 + badge.width() / 2, box.center().y()))
        else:
            badge.moveCenter(QPointF(box.center().x(), box.bottom() + 3 + _BADGE_HEIGHT / 2))
        return badge


def _badge(text: str) -> QRectF:
    return QRectF(0, 0, QFontMetricsF(fonts()[2]).horizontalAdvance(text) + 9, _BADGE_HEIGHT)


def _paint_badge(painter: QPainter, badge: QRectF, text: str, fill: str, ink: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(badge, _BADGE_HEIGHT / 2, _BADGE_HEIGHT / 2)
    painter.setFont(fonts()[2])
    write(painter, badge, text, CENTRE, ink)
