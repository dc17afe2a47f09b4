"""A control for each kind of parameter."""

import contextlib
import dataclasses
import math
import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSlider,
    QWidget,
)

from explorer.core.errors import OptionError
from explorer.core.parameters import Parameter
from explorer.core.text.number_format import plain
from explorer.ui.widgets.controls import (
    ComboBox,
    ElidedLabel,
    button,
    column,
    label,
    row,
    set_reason,
    without_mnemonics,
)
from explorer.ui.widgets.dialogs import DATA_FILES, ask_file_to_open, dropped_files
from explorer.ui.widgets.drops import accept_copy
from explorer.ui.widgets.text_painting import resized

_MAX_LISTED = 500
"""The maximum number of ticked names to list besides the suggestions. Thousands would be slow."""


class Field(QWidget):
    edited = Signal()

    def __init__(self, declared: Parameter) -> None:
        super().__init__()
        self.declared = declared
        self.setObjectName(declared.field)

    def value(self) -> Any:
        """Raises OptionError if what is typed is not a value."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        """Show a value without emitting a signal."""
        raise NotImplementedError

    def set_suggestions(self, suggestions: list[str]) -> None:
        """Give the attribute names or labels to choose from."""

    def set_idle(self, reason: str | None) -> None:
        set_reason(self, reason, f"{self.declared.help}\n{self.declared.mention}")

    def _heading(self, *after: QWidget) -> QHBoxLayout:
        """The plain label, with Weka's name beside it where that says something more."""
        declared = self.declared
        is_same = declared.name.casefold() == declared.label.replace(" ", "").casefold()
        name = ElidedLabel("" if is_same else declared.name, "muted")
        name.setFont(resized(name.font(), 0.85))
        name.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.caption = label(declared.label)
        return row(self.caption, name, *after, grow=name)


class SwitchField(Field):
    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self.box = QCheckBox(without_mnemonics(declared.label))
        self.box.clicked.connect(self.edited)
        self.setLayout(row(self.box))

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


class Slider(QSlider):
    """Lets the wheel scroll the page unless it has the focus."""

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class NumberField(Field):
    """A box that takes any legal value and, if the parameter declares a range, a slider over round ones."""

    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self.box = QLineEdit()
        self.box.setAccessibleName(declared.label)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00001") + 12)
        self.box.editingFinished.connect(self._typed)
        self.stops = slider_stops(declared)
        self.slider: Slider | None = None
        if not self.stops:
            self.controls = self._heading(self.box)
            self.setLayout(self.controls)
            return
        self.slider = Slider(declared.label)
        self.slider.setRange(0, len(self.stops) - 1)
        self.slider.setPageStep(max(1, len(self.stops) // 10))
        self.slider.valueChanged.connect(self._slid)
        self.controls = row(self.slider, self.box, grow=self.slider)
        self.setLayout(column(self._heading(), self.controls, spacing=1))

    def value(self) -> float:
        text = self.box.text().strip().replace("−", "-")
        # A comma is a decimal mark, except between the thousands of a whole number.
        is_grouped = self.declared.kind == "integer" and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text)
        spelled = text.replace(",", "" if is_grouped else ".")
        return self.declared.checked(self.declared.read(spelled))

    def set_value(self, value: float) -> None:
        self.box.setText(plain(value) if isinstance(value, float) else str(value))
        self.box.setCursorPosition(0)
        if self.slider:
            with QSignalBlocker(self.slider):
                self.slider.setValue(min(range(len(self.stops)), key=lambda i: abs(self.stops[i] - value)))

    def set_slider_range(self, span: tuple[float, float]) -> None:
        """For a number whose scale depends on another option. `set_value` then places the handle."""
        if self.slider:
            self.stops = slider_stops(dataclasses.replace(self.declared, slider=span))
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(self.stops) - 1)

    def _slid(self, stop: int) -> None:
        self.set_value(self.stops[stop])
        self.edited.emit()

    def _typed(self) -> None:
        if self.box.isModified():
            with contextlib.suppress(OptionError):  # the form shows it
                self.set_value(self.value())
            self.edited.emit()


def slider_stops(declared: Parameter) -> list[float]:
    """About a hundred round values that span the slider's range, the default among them."""
    if declared.slider is None:
        return []
    low, high = declared.slider
    if declared.logarithmic:
        start = low if low > 0 else 1 if declared.kind == "integer" else high / 1000
        stops = [float(f"{start * (high / start) ** (step / 100):.2g}") for step in range(101)]
    else:
        rough = (high - low) / 120
        unit = 10 ** math.floor(math.log10(rough))
        gap = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= rough)
        stops = [round(gap * step, 12) for step in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
    kind = round if declared.kind == "integer" else float
    return sorted({kind(stop) for stop in (*stops, low, high, declared.default) if low <= stop <= high})


class ChoiceField(Field):
    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self.box = ComboBox(declared.label)
        self.box.set_items([choice.label for choice in declared.choices], 0)
        self.box.activated.connect(self.edited)
        self.setLayout(column(self._heading(), self.box, spacing=2))

    def value(self) -> str:
        return self.declared.choices[self.box.currentIndex()].value

    def set_value(self, value: str) -> None:
        self.box.setCurrentIndex([choice.value for choice in self.declared.choices].index(value))


class TextField(Field):
    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self.box = QLineEdit()
        self.box.setAccessibleName(declared.label)
        self.box.editingFinished.connect(self.edited)
        self.setLayout(column(self._heading(), self.box, spacing=2))

    def value(self) -> str:
        return self.box.text()

    def set_value(self, value: str) -> None:
        self.box.setText(value)


class FileField(Field):
    """A data file, chosen or dropped."""

    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self._value = ""
        self.name = ElidedLabel()
        self.choose = button("Choose…", self._ask, help="Choose a file, or drop one here")
        self.setAcceptDrops(True)
        self.setLayout(column(self._heading(), row(self.name, self.choose, grow=self.name), spacing=2))

    def value(self) -> str:
        return self._value

    def set_value(self, value: str) -> None:
        self._value = value
        self.name.setText(Path(value).name or "None yet")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_copy(event, bool(dropped_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        if accept_copy(event):
            self._take(dropped_files(event.mimeData())[0])

    def _ask(self) -> None:
        if path := ask_file_to_open(self, self.declared.label, DATA_FILES):
            self._take(path)

    def _take(self, path: Path) -> None:
        self.set_value(str(path))
        self.edited.emit()


class NameField(Field):
    """A choice of one name. An empty name leaves the choice to the scheme."""

    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self._value = ""
        self._suggestions: list[str] = []
        self._names: list[str] = []
        self.box = ComboBox(declared.label)
        self.box.setPlaceholderText("Choose…")
        self.box.activated.connect(self._chosen)
        self.setLayout(column(self._heading(), self.box, spacing=2))

    def value(self) -> str:
        return self._value

    def set_value(self, value: str) -> None:
        self._value = value
        names = self._suggestions if not value or value in self._suggestions else [*self._suggestions, value]
        self._names = names
        self.box.set_items(
            [name or "Automatic" for name in names], names.index(value) if value in names else -1
        )

    def set_suggestions(self, suggestions: list[str]) -> None:
        self._suggestions = suggestions
        self.set_value(self._value)

    def _chosen(self, place: int) -> None:
        self._value = self._names[place]
        self.edited.emit()


class NamesField(Field):
    """A choice of any number of names."""

    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self._value: tuple[str, ...] = ()
        self._suggestions: list[str] = []
        self.list = QListWidget()
        self.list.setAccessibleName(declared.label)
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._ticked)
        self.setLayout(column(self._heading(), self.list, spacing=2))

    def value(self) -> tuple[str, ...]:
        return self._value

    def set_value(self, value: tuple[str, ...]) -> None:
        if value != self._value:
            self._value = value
            self._fill()

    def set_suggestions(self, suggestions: list[str]) -> None:
        if suggestions != self._suggestions:
            self._suggestions = suggestions
            self._fill()

    def _fill(self) -> None:
        ticked = set(self._value)
        with QSignalBlocker(self.list):
            self.list.clear()
            names = dict.fromkeys([*self._suggestions, *self._value[:_MAX_LISTED]])
            for name in names:
                item = QListWidgetItem(name, self.list)
                item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
            if unlisted := len(ticked) - len(ticked.intersection(names)):
                QListWidgetItem(f"and {unlisted:,} more", self.list).setFlags(Qt.ItemFlag.NoItemFlags)
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 18) * min(max(self.list.count(), 2), 7) + 6)

    def _ticked(self, item: QListWidgetItem) -> None:
        others = tuple(name for name in self._value if name != item.text())
        self._value = (*others, item.text()) if item.checkState() == Qt.CheckState.Checked else others
        self.edited.emit()
