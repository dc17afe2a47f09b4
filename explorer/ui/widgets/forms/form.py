"""The form for any learner, filter or test protocol, generated from its parameter declarations."""

import contextlib
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable, Parameter
from explorer.core.text.option_strings import without_flags
from explorer.ui.widgets.controls import STRETCH, button, column, holder, label, row
from explorer.ui.widgets.forms.base import Form
from explorer.ui.widgets.forms.cost_field import CostField
from explorer.ui.widgets.forms.fields import (
    ChoiceField,
    Field,
    FileField,
    NameField,
    NamesField,
    NumberField,
    SwitchField,
    TextField,
)
from explorer.ui.widgets.forms.formula_field import FormulaField
from explorer.ui.widgets.forms.members_field import MembersField
from explorer.ui.widgets.forms.order_field import OrderField
from explorer.ui.widgets.forms.picker import SchemePicker

Suggest = Callable[[Parameter, dict[str, Any]], list[str]]
Accessory = Callable[[tuple[str, ...], Parameter], QWidget | None]


class ParameterForm(Form):
    def __init__(self, suggest: Suggest | None = None, accessory: Accessory | None = None) -> None:
        """`suggest` gives the names that a parameter with a role may take, given the form's values.

        `accessory` may give a small widget to stand beside a number, which is named by its path of fields.
        """
        super().__init__()
        self.fields: dict[str, Field] = {}
        self._suggest, self._accessory = suggest, accessory
        self._main, self._folded = column(spacing=8), column(spacing=8)
        self._drawer = holder(self._folded)
        self.more = button("", self._toggle_drawer, "link")
        self.reset = button("Reset", self._reset, "link", "Return every option to its default")
        self.error = label(role="error", wrap=True)
        self.error.hide()
        self._is_open = False
        self.setLayout(column(self._main, row(self.more, STRETCH, self.reset), self._drawer, self.error))

    def set_configuration(self, configuration: Configurable) -> None:
        """Show a configuration without a signal. Disabled options keep what the user typed."""
        if configuration == self.configuration and self.error.isHidden():
            return
        if type(configuration) is not type(self.configuration):
            self._build(type(configuration))
        self._show(configuration)
        if any(not declared.main for declared in configuration.changed_parameters()):
            self._is_open = True  # an option that changes the result should not hide
        self._arrange()

    def refresh_suggestions(self) -> None:
        for form in (self, *self.findChildren(ParameterForm)):
            form._refresh_own_suggestions()

    def inner_form(self, part_name: str) -> "ParameterForm":
        """A form for one of the configuration's parts, such as a base learner."""

        def accessory(path: tuple[str, ...], declared: Parameter) -> QWidget | None:
            return self._accessory((part_name, *path), declared) if self._accessory else None

        form = ParameterForm(self._suggest, accessory)
        form.setContentsMargins(12, 4, 0, 0)
        return form

    def _refresh_own_suggestions(self) -> None:
        if self._suggest and self.configuration is not None:
            for field in self.fields.values():
                if field.declared.role:
                    field.set_suggestions(self._suggest(field.declared, self.configuration.values()))

    def _build(self, scheme: type[Configurable]) -> None:
        for field in self.fields.values():
            field.blockSignals(True)  # on losing the focus, it would commit what was being typed
            field.setParent(None)
            field.deleteLater()
        self.fields = {declared.field: self._field(declared) for declared in scheme.parameters()}
        self._is_open = False
        has_main = any(declared.main for declared in scheme.parameters())
        for field in self.fields.values():
            (self._main if field.declared.main or not has_main else self._folded).addWidget(field)
            field.edited.connect(self._edited)

    def _field(self, declared: Parameter) -> Field:
        match declared.kind:
            case "integer" | "real":
                number = NumberField(declared)
                if self._accessory and (extra := self._accessory((declared.field,), declared)):
                    number.controls.addWidget(extra)
                return number
            case "nested":
                return NestedField(declared, self.inner_form(declared.field))
            case "members":
                return MembersField(declared, self.inner_form)
            case "text" if declared.role in ("costs", "file"):
                return CostField(declared) if declared.role == "costs" else FileField(declared)
            case "text" if declared.role == "formula":
                return FormulaField(declared)
            case "names" if declared.role == "order":
                return OrderField(declared)
            case "text":
                is_name = self._suggest and declared.role in ("attribute", "label")
                return NameField(declared) if is_name else TextField(declared)
        return {"switch": SwitchField, "choice": ChoiceField, "names": NamesField}[declared.kind](declared)

    def _show(self, configuration: Configurable) -> None:
        self.configuration = configuration
        self.error.hide()
        for name, value in configuration.values().items():
            self.fields[name].set_value(value)

    def _arrange(self) -> None:
        assert self.configuration is not None
        idle = self.configuration.idle_parameters(self._values())
        for name, field in self.fields.items():
            field.set_idle(idle.get(name))
        self._refresh_own_suggestions()
        self.more.setText("▾ Fewer options" if self._is_open else "▸ More options")
        self.more.setVisible(self._folded.count() > 0)
        self._drawer.setVisible(self._is_open and self._folded.count() > 0)
        self.reset.setVisible(self._folded.count() > 0 or len(self.fields) > 3)
        self.reset.setEnabled(bool(self.configuration.changed_parameters()) or not self.error.isHidden())

    def _values(self) -> dict[str, Any]:
        """The values in the controls. A mistyped one is replaced by its last valid value."""
        assert self.configuration is not None
        values = self.configuration.values()
        for name, field in self.fields.items():
            with contextlib.suppress(OptionError):
                values[name] = field.value()
        return values

    def _edited(self) -> None:
        assert self.configuration is not None
        earlier = self.configuration
        idle = earlier.idle_parameters(self._values())
        try:
            self.configuration = earlier.from_form(
                {name: field.value() for name, field in self.fields.items() if name not in idle}
            )
            self.error.hide()
        except OptionError as error:
            message = str(error)
            for declared in earlier.parameters():
                message = message.replace(declared.mention, declared.label)
            self.error.setText(without_flags(message))
            self.error.show()
        self._arrange()
        if self.configuration != earlier:
            self.changed.emit(self.configuration)

    def _toggle_drawer(self) -> None:
        self._is_open = not self._is_open
        self._arrange()

    def _reset(self) -> None:
        assert self.configuration is not None
        self._show(type(self.configuration)())
        self._arrange()
        self.changed.emit(self.configuration)


class NestedField(Field):
    """A learner or kernel inside another, with its own form."""

    def __init__(self, declared: Parameter, form: ParameterForm) -> None:
        super().__init__(declared)
        assert declared.family
        self.picker = SchemePicker(declared.label, declared.family().listed())
        self.picker.chosen.connect(self._chosen)
        self.form = form
        self.form.changed.connect(self.edited)
        self.setLayout(column(self._heading(), self.picker, self.form, spacing=2))

    def value(self) -> Configurable | None:
        return self.form.configuration

    def set_value(self, value: Configurable) -> None:
        self.picker.set_scheme(type(value))
        self.form.set_configuration(value)
        self.form.setVisible(bool(value.parameters()))

    def _chosen(self, scheme: type[Configurable]) -> None:
        if scheme is not type(self.value()):
            self.set_value(scheme())
            self.edited.emit()
