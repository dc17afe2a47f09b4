"""The controls for the import options that concern a whole file."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from explorer.core.parameters import Parameter
from explorer.formats.encoding import ENCODINGS, OTHER_ENCODINGS
from explorer.formats.options import ImportOptions
from explorer.ui.widgets.controls import ComboBox, label, tooltip

_AUTOMATIC = "Automatic"


class FileSettings(QWidget):
    changed = Signal(str, object)
    """The user gave this field this value."""

    def __init__(self) -> None:
        super().__init__()
        self.controls: dict[str, QWidget] = {}
        self._declared = [declared for declared in ImportOptions.parameters() if not declared.role]
        self._values: dict[str, list[str]] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        for declared in self._declared:
            control = self.controls[declared.field] = self._control(declared)
            control.setAccessibleName(declared.label)
            control.setToolTip(tooltip(declared.help))
            if declared.kind == "switch":
                self._form.addRow(control)
            else:
                self._form.addRow(label(declared.label), control)
            self._form.setRowVisible(control, False)

    def show_options(self, options: ImportOptions, guesses: Mapping[str, Any], sheets: Sequence[str]) -> None:
        """A control appears once its option is known to affect the file, and then stays."""
        names = {"sheet": sheets, "table": guesses.get("tables", ())}
        for declared in self._declared:
            control, value = self.controls[declared.field], getattr(options, declared.field)
            if declared.field in guesses or value != declared.default:
                self._form.setRowVisible(control, True)
            guess = guesses.get(declared.field) if value == declared.default else None
            if isinstance(control, ComboBox):
                items = _items(declared, value, guess, names.get(declared.field, ()))
                self._values[declared.field] = list(items)
                control.set_items(list(items.values()), list(items).index(value))
            elif isinstance(control, QSpinBox):
                control.setSpecialValueText(_AUTOMATIC if guess is None else f"{_AUTOMATIC}: {guess}")
                control.setValue(value)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
            elif isinstance(control, QLineEdit) and not control.hasFocus():
                control.setText(value if isinstance(value, str) else "; ".join(value))

    def _control(self, declared: Parameter) -> QWidget:
        tell = partial(self.changed.emit, declared.field)
        if declared.kind == "switch":
            tick = QCheckBox(declared.label)
            tick.clicked.connect(lambda: tell(tick.isChecked()))
            return tick
        if declared.kind == "integer":
            count = QSpinBox(minimum=declared.default, maximum=10**6, value=declared.default)
            count.setKeyboardTracking(False)
            count.valueChanged.connect(lambda value: tell(value))
            return count
        if declared.kind == "names":
            box = QLineEdit(placeholderText="Separate several with ;")
            box.textEdited.connect(lambda text: tell(tuple(filter(None, map(str.strip, text.split(";"))))))
            return box
        if declared.field == "query":
            query = QLineEdit(placeholderText="SELECT … FROM …")
            query.setMinimumWidth(260)
            query.textEdited.connect(lambda text: tell(text))
            return query
        choice = ComboBox(declared.label, letters=22)
        choice.activated.connect(lambda index: tell(self._values[declared.field][index]))
        return choice


def _items(declared: Parameter, value: str, guess: Any, names: Sequence[str]) -> dict[str, str]:
    """Each value with its label. The label of the automatic value names the guess."""
    items = {choice.value: choice.label for choice in declared.choices} or {"": _AUTOMATIC}
    items |= {name: name for name in names}
    if declared.field == "encoding":
        items |= {name: f"{script} ({name})" for name, script in (ENCODINGS | OTHER_ENCODINGS).items()}
    if guess and guess != declared.default:
        items[declared.default] = f"{_AUTOMATIC}: {items.get(guess, guess)}"
    items.setdefault(value, value)
    return items
