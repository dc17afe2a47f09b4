"""The side of a tab where a scheme is chosen, tuned and run."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable
from explorer.core.registry import Registry
from explorer.ui.widgets.controls import (
    STRETCH,
    button,
    column,
    holder,
    label,
    row,
    rule,
    scroll_area,
    set_least_width,
    set_reason,
    tooltip,
)
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.forms.picker import SchemePicker
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

_WIDTH = 290
_SHORT_WAIT = 200
"""Milliseconds. Enabling Stop for shorter work would only make it flicker."""


class SchemeEditor(QWidget):
    """A picker and a form that show `value`, and change it."""

    def __init__(
        self,
        name: str,
        registry: Registry[Any],
        value: Observed[Any],
        form: ParameterForm,
        change: Callable[[Any], None] | None = None,
        pastes: bool = True,
    ) -> None:
        """`change` receives the user's choices. By default they are set on `value`."""
        super().__init__()
        self._registry, self._value, self._change = registry, value, change or value.set
        self._remembered: dict[type[Configurable], Configurable] = {}
        self.picker = SchemePicker(name, registry.listed())
        self.picker.chosen.connect(lambda scheme: self._change(self._remembered.get(scheme) or scheme()))
        self.form = form
        self.form.changed.connect(self._change)
        self.error = label(role="error", wrap=True)
        heading = row(label(name, "heading"), STRETCH, spacing=0)
        if pastes:
            heading.addWidget(button("Copy", self._copy, "link", "Copy these options as text"))
            heading.addWidget(button("Paste", self._paste, "link", "Take options copied here or in Weka"))
        self.setLayout(column(heading, self.picker, self.error, self.form))
        call_and_watch(self, self._show_value, value)

    def _show_value(self) -> None:
        value = self._value.value
        self._remembered[type(value)] = value
        self.error.hide()
        self.picker.set_scheme(type(value))
        self.form.set_configuration(value)
        self.form.setVisible(bool(value.parameters()))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._value.value.spec)

    def _paste(self) -> None:
        try:
            self._change(self._registry.parse(QGuiApplication.clipboard().text()))
        except OptionError as error:
            self.error.setText(str(error)[:400])
            self.error.show()


class RunControls(QWidget):
    """The scrolling settings, with Start, Stop and Live fixed below them."""

    def __init__(self, workspace: Workspace, runner: Runner[Any], settings: Sequence[QWidget | QLayout]):
        super().__init__()
        self._workspace, self._runner = workspace, runner
        self.start = button("Start", runner.start, "primary")
        self.stop = button("Stop", runner.stop)
        self.live = QCheckBox("Live")
        self.live.setToolTip(tooltip("Run again whenever a setting changes"))
        self.live.clicked.connect(runner.set_live)
        self.notice = label(role="warning", wrap=True)
        parts = [part for setting in settings for part in (rule(), setting)][1:]
        self.scroller = scroller = scroll_area(holder(column(*parts, STRETCH, margin=10, spacing=10)))
        buttons = row(self.start, self.stop, self.live, spacing=8, grow=self.start)
        self.setLayout(
            column(scroller, rule(), column(self.notice, buttons, margin=10), spacing=0, grow=scroller)
        )
        set_least_width(self, _WIDTH)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self._start_by_key)
        self._timer = QTimer(self, singleShot=True, interval=_SHORT_WAIT)
        self._timer.timeout.connect(self._enable_stop)
        call_and_watch(self, self._show_state, workspace.document, runner.live, runner.notice)
        watch(self, workspace.jobs.active, self._follow_work)
        self._enable_stop()

    def _start_by_key(self) -> None:
        self.start.setFocus()  # so that a box that is being typed in commits its value
        self.start.click()

    def _show_state(self) -> None:
        notice = self._runner.notice.value
        reason = None if self._workspace.document.value else "Open some data first"
        set_reason(self.start, reason, "Run, and keep the result in the list (Ctrl+Enter)")
        self.live.setChecked(self._runner.live.value)
        self.notice.setText(notice.text)
        self.notice.setVisible(bool(notice.text) and not notice.is_refusal)

    def _follow_work(self) -> None:
        if not self._runner.is_busy:
            self._timer.stop()
            self._enable_stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _enable_stop(self) -> None:
        set_reason(self.stop, None if self._runner.is_busy else "Nothing is running", "Stop running (Esc)")
