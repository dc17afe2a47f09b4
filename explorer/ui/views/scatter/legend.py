"""The legend's keys to the colours and markers of a scatter plot."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from explorer.core.text.number_format import significant
from explorer.data.value_format import number_texts
from explorer.presentation.plots.cloud import Cloud, Colouring
from explorer.presentation.plots.scale import Scale
from explorer.ui import theme
from explorer.ui.views.scatter.markers import MAX_MARKERS, Marker, palette, ring_marker, row_marker
from explorer.ui.widgets.plot_legend import Key, ramp_keys


def marker_key(text: str, *markers: Marker, code: int | None = None) -> Key:
    def paint(painter: QPainter, box: QRectF) -> None:
        for marker in markers:
            marker.paint(painter, box.center())

    return Key(text, paint, 12, code)


def colour_keys(colouring: Colouring) -> list[Key]:
    if (scale := colouring.scale) is None:
        return []
    attribute, colours = scale.attribute, palette(scale)
    keys, missing_code = [Key(f"{attribute.name}:")], len(colours) - 1
    if attribute.is_numeric:
        keys = ramp_keys(f"{attribute.name}: {end_text(scale, scale.low)}", end_text(scale, scale.high))
    labels = [*enumerate(attribute.labels[:missing_code])]
    labels += [(missing_code, colouring.missing_name)] * scale.has_missing
    return keys + [marker_key(text, row_marker(colours[code], 4.5), code=code) for code, text in labels]


def marker_keys(cloud: Cloud) -> list[Key]:
    keys, grey = [], QColor(theme.colours.value.muted)
    if cloud.wrong is not None:
        shade = "paler" if theme.colours.value.is_dark else "darker"
        text = f"misclassified ({shade} where dense)" if len(cloud) > MAX_MARKERS else "misclassified"
        keys.append(marker_key(text, row_marker(grey, 4.5, is_wrong=True)))
    if cloud.size_name:
        keys.append(marker_key(f"size: {cloud.size_name}", row_marker(grey, 6)))
    if cloud.ring_name:
        keys.append(marker_key(cloud.ring_name, row_marker(grey, 3), ring_marker(3)))
    return keys


def end_text(scale: Scale, value: float) -> str:
    """A value, with enough digits to distinguish the two ends of the scale."""
    if scale.attribute.kind != "numeric":
        return scale.attribute.text(value)
    return number_texts((value, scale.low, scale.high), 3, significant)[0]
