"""The form for the step that is being tried out."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from explorer.core.errors import UserError
from explorer.core.parameters import Parameter
from explorer.filters.attribute_ranges import find_attribute
from explorer.filters.base import Filter
from explorer.filters.edits.reorder import Reorder
from explorer.filters.edits.rows import SetCells
from explorer.filters.registry import FILTERS
from explorer.ui.widgets.controls import (
    STRETCH,
    button,
    column,
    holder,
    label,
    row,
    scroll_area,
    set_reason,
    tooltip,
)
from explorer.ui.widgets.forms.fields import TextField
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.forms.formula_field import FormulaField
from explorer.ui.widgets.panel import watch
from explorer.workspace.tabs.preprocess import Draft, PreprocessState

_LONGEST_SPEC = 30_000
"""Characters. A text box holds at most 32,767."""
_MAX_SUGGESTED = 500
_MAX_ORDERED = 1000


def shown_spec(step: Filter) -> str:
    """The step's option string; empty if it is too long for a text box, as quoting it would be slow."""
    words = step.option_words()
    return step.spec if len(words) + sum(map(len, words)) < _LONGEST_SPEC else ""


class StepEditor(QWidget):
    def __init__(self, state: PreprocessState) -> None:
        super().__init__()
        self._state = state
        self.heading, self.summary = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.form = ParameterForm(self._suggest)
        self.form.changed.connect(state.revise)
        self.spec = QLineEdit()
        self.spec.setAccessibleName("Option string")
        self.spec.setPlaceholderText("Options, if not too long to show")
        self.spec.setToolTip(
            tooltip("The step as --filter takes it. A configuration copied from Weka works too.")
        )
        self.spec.editingFinished.connect(self._read_spec)
        self.apply = button("Apply", self._apply, "primary")
        self.cancel = button("Cancel", state.cancel)
        page = column(self.heading, self.summary, self.form, STRETCH, spacing=8)
        page.setContentsMargins(10, 8, 10, 0)
        self._scroller = scroll_area(holder(page), sideways=False)
        foot = column(self.spec, row(STRETCH, self.cancel, self.apply), margin=10)
        self.setLayout(column(self._scroller, foot, spacing=0, grow=self._scroller))
        self.hide()
        watch(self, state.draft, self._show)
        watch(self, state.refusal, self._enable)
        watch(self, state.examples, self._enable)

    def event(self, event: QEvent) -> bool:
        """Here Esc cancels the step. Elsewhere it is a menu shortcut that stops all work."""
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter finishes an edit. For a learned step it only confirms a number, to see its preview."""
        draft = self._state.draft.value
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and draft and (self.apply.hasFocus() or not (draft.step.learns or self.spec.hasFocus())):
            self._apply()
        elif event.key() == Qt.Key.Key_Escape:
            self._state.cancel()
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        draft, was_hidden = self._state.draft.value, self.isHidden()
        self.setVisible(draft is not None)
        if draft is None:
            return
        step, is_other = draft.step, type(draft.step) is not type(self.form.configuration)
        self.heading.setText(step.title)
        self.summary.setText(step.summary)
        self.form.setVisible(not isinstance(step, SetCells))  # its three lists only make sense side by side
        self.form.set_configuration(step)
        self.form.refresh_suggestions()
        self._hide_unused(draft)
        self.spec.setText(shown_spec(step))
        self.spec.setCursorPosition(0)
        typed = [field for field in self.form.fields.values() if isinstance(field, TextField)]
        for field in typed if is_other else ():
            field.box.textEdited.connect(field.edited)  # the preview follows every key
        if was_hidden or (is_other and not self.spec.hasFocus()):
            fields: list[FormulaField | TextField] = [*self._formulas, *typed]
            boxes = (field.box for field in fields if not field.isHidden())
            next(boxes, self.apply).setFocus()
        self._enable()

    @property
    def _formulas(self) -> list[FormulaField]:
        return [field for field in self.form.fields.values() if isinstance(field, FormulaField)]

    def _hide_unused(self, draft: Draft) -> None:
        with contextlib.suppress(UserError):  # the preview reports the error
            unused = set() if draft.before is None else draft.step.unused_fields(draft.before.schema)
            for name, field in self.form.fields.items():
                field.setHidden(name in unused)

    def _enable(self) -> None:
        refusal = self._state.refusal.value
        set_reason(self.apply, refusal.message if refusal else None)
        for field in self._formulas:
            field.show_outcome(self._state.examples.value, refusal.mistake if refusal else None)

    def _suggest(self, declared: Parameter, values: dict[str, Any]) -> list[str]:
        draft = self._state.draft.value
        if draft is None or draft.before is None:
            return []
        schema, step = draft.before.schema, draft.step
        if declared.role == "label":
            with contextlib.suppress(UserError):
                return list(
                    schema.attributes[find_attribute(schema, values["attribute"])].labels[:_MAX_SUGGESTED]
                )
            return []
        if declared.role == "formula":
            return [attribute.name for attribute in schema.attributes]
        if declared.role == "order":
            with contextlib.suppress(UserError):
                order = Reorder(values[declared.field]).affected_attributes(schema)
                # A part of the order cannot be shown, since a move would then remove the other attributes.
                return [schema.attributes[j].name for j in order] if len(order) <= _MAX_ORDERED else []
            return []
        spared = schema.class_index if step.learns else None

        def suiting(attributes: Iterable[int | None]) -> Iterator[str]:
            return (
                schema.attributes[j].name
                for j in attributes
                if j is not None and j != spared and schema.attributes[j].kind in step.kinds
            )

        names = list(islice(suiting(range(len(schema.attributes))), _MAX_SUGGESTED + 1))
        if len(names) > _MAX_SUGGESTED:
            names[:0] = islice(suiting(map(schema.find, self._state.chosen.value)), _MAX_SUGGESTED)
        return list(dict.fromkeys(names))[:_MAX_SUGGESTED]

    def _read_spec(self) -> None:
        if self.spec.isModified():
            try:
                step: Filter = FILTERS.parse(self.spec.text())
            except UserError as error:
                self._state.refuse(error)
            else:
                self._state.revise(step)

    def _apply(self) -> None:
        if focused := QApplication.focusWidget():
            focused.clearFocus()  # so that a number which is still being typed counts
        if self.form.error.isHidden() and not self.spec.isModified():
            self._state.apply()
