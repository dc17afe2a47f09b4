"""The bar above a scatter plot: its two attributes, and what a drag does."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from explorer.data.schema import Schema
from explorer.ui.views.scatter.canvas import Canvas
from explorer.ui.views.scatter.tools import Tools
from explorer.ui.widgets.controls import STRETCH, ComboBox, button, label, row, set_reason


class AxesBar(QWidget):
    def __init__(self, canvas: Canvas, target: str, choose: Callable[[tuple[str, str] | None], None]) -> None:
        """`choose` is given two names, or None for the pair that best predicts the `target`."""
        super().__init__()
        self._target = target
        self.x_box, self.y_box = (ComboBox(f"Attribute {way}", letters=7) for way in ("across", "upwards"))
        self.best_pair = button("Best pair", lambda: choose(None), "link")
        self.tools = Tools(canvas)
        axes = (label("x", "muted"), self.x_box, label("y", "muted"), self.y_box)
        layout = row(*axes, self.best_pair, STRETCH, self.tools, spacing=4)
        layout.setContentsMargins(8, 4, 4, 4)
        for box in (self.x_box, self.y_box):
            box.setMaximumWidth(200)
            box.activated.connect(lambda: choose((self.x_box.currentText(), self.y_box.currentText())))
            layout.setStretchFactor(box, 100)
        self.setLayout(layout)

    def show_pair(self, schema: Schema, pair: tuple[int, int], is_best: bool) -> None:
        names = [attribute.name for attribute in schema.attributes]
        for box, index in zip((self.x_box, self.y_box), pair, strict=True):
            box.set_items(names, index)
        reason = f"These two already predict {self._target} best." if is_best else None
        set_reason(self.best_pair, reason, f"Find the two attributes that best predict {self._target}")
