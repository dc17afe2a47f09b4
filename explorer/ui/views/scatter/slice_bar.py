"""The choice of what a boundary shows and, for a slice, of the values of the other attributes."""

import math

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from explorer.data.dataset import Dataset
from explorer.presentation.boundary.scene import Scene
from explorer.presentation.plots.scale import Scale
from explorer.ui.views.scatter.legend import end_text
from explorer.ui.widgets.controls import ComboBox, ElidedLabel, button, holder, row, set_reason, tooltip
from explorer.ui.widgets.forms.fields import Slider

REFIT, SLICE, WHOLE, NONE = "Refit", "Slice", "Boundary", "Points only"
_STEPS = 200
_HELP = (
    "Refit: the learner is trained again on the two attributes alone, and tested as the run was. "
    "Slice: the run's own model, with every other attribute held at one value."
)


class SliceBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.moved: dict[str, float] = {}
        """By name, the attributes that are held at a value of the user's choice."""
        self.mode_box = ComboBox("What the boundary shows", letters=8)
        self.mode_box.set_items([REFIT, SLICE, NONE], 0)
        self.mode_box.setToolTip(tooltip(_HELP))
        self.mode_box.activated.connect(self.changed)
        self.attribute_box = ComboBox("Attribute that is held", letters=7)
        self.attribute_box.activated.connect(self._show_value)
        self.slider = Slider("Value at which it is held")
        self.slider.valueChanged.connect(self._move)
        self.value = ElidedLabel()
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance("0000000"))
        self.at_row = button("At row", self._hold_at_row, "link")
        self.reset = button("Reset", lambda: self._hold({}), "link")
        held_controls = self.attribute_box, self.slider, self.value, self.at_row, self.reset
        self._held = holder(row(*held_controls, spacing=4, grow=self.slider))
        self._held.hide()
        self._held.setMaximumWidth(560)
        self._note = ElidedLabel(role="muted")
        controls = row(self.mode_box, self._held, self._note, grow=self._held)
        controls.addStretch(0)
        controls.setContentsMargins(8, 4, 4, 4)
        self.setLayout(controls)
        self._scene: Scene | None = None
        self._row: Dataset | None = None

    @property
    def mode(self) -> str:
        return self.mode_box.currentText()

    def show_scene(self, scene: Scene, chosen_row: Dataset | None) -> None:
        self._scene, self._row = scene, chosen_row
        modes = [REFIT, SLICE, NONE] if scene.request.hidden else [WHOLE, NONE]
        if scene.request.hidden and not scene.request.can_refit:
            modes.remove(REFIT)
        self.mode_box.set_items(modes, modes.index(self.mode) if self.mode in modes else 0)
        is_slice = scene.typical is not None and self.mode != NONE
        self._held.setVisible(is_slice)
        self._note.setVisible(not is_slice)
        self._note.setText(self._note_for(scene))
        if is_slice:
            names = [scene.projection.data.attributes[a].name for a in scene.request.hidden]
            current = self.attribute_box.currentText()
            self.attribute_box.set_items(names, names.index(current) if current in names else 0)
            reason = None if chosen_row else "Click one point first, or type a row in Predict."
            set_reason(self.at_row, reason, "Hold every other attribute at the chosen row's value")
            reason = None if self.moved else "All are at their typical values."
            set_reason(self.reset, reason, "Back to medians and commonest labels")
            self._show_value()

    def _note_for(self, scene: Scene) -> str:
        if self.mode == NONE or not scene.request.hidden:
            return ""
        if scene.request.is_pair_picked:
            return "For an honest score, each fold picks its own best pair."
        return "Choose Slice to see the run's own model."

    def _chosen_attribute(self) -> tuple[int, Scale]:
        assert self._scene is not None
        data = self._scene.projection.data
        index = self._scene.request.hidden[self.attribute_box.currentIndex()]
        return index, Scale.of(data.attributes[index], data.column(index))

    def _show_value(self) -> None:
        assert self._scene is not None and self._scene.typical is not None
        index, scale = self._chosen_attribute()
        attribute = scale.attribute
        value = self.moved.get(attribute.name, self._scene.typical[index])
        self.value.setText("?" if math.isnan(value) else end_text(scale, value))
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, _STEPS if attribute.is_numeric else len(attribute.labels) - 1)
                step = scale.fractions(value).clip(0, 1) * _STEPS if attribute.is_numeric else value
                self.slider.setValue(round(float(np.nan_to_num(step))))

    def _move(self, step: int) -> None:
        _, scale = self._chosen_attribute()
        value = float(step)
        if scale.attribute.is_numeric:
            value = scale.low * (1 - step / _STEPS) + scale.high * (step / _STEPS)
            (value,) = scale.rounded(np.array([value]), 2 / _STEPS)
        self._hold({**self.moved, scale.attribute.name: value})

    def _hold_at_row(self) -> None:
        if self._row is not None:
            self._hold({a.name: float(self._row.column(j)[0]) for j, a in enumerate(self._row.attributes)})

    def _hold(self, moved: dict[str, float]) -> None:
        self.moved = moved
        self._show_value()
        self.changed.emit()
