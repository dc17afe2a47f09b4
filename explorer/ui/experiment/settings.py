"""The side of the Experiment tab: the data sets, the learners, the test, and Start."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from explorer.evaluation.experiment.design import DataFile, Method, RepeatedTest, distinct_names
from explorer.evaluation.protocols import PROTOCOLS
from explorer.learners.registry import LEARNERS
from explorer.ui.experiment.method_dialog import MethodDialog
from explorer.ui.widgets.controls import (
    STRETCH,
    add_action,
    button,
    column,
    holder,
    label,
    menu_button,
    row,
    rule,
    scroll_area,
    set_least_width,
    set_reason,
    tooltip,
    without_mnemonics,
)
from explorer.ui.widgets.dialogs import DATA_FILES, ask_files_to_open
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.ui.widgets.forms.picker import SchemeSearch
from explorer.ui.widgets.keys import OnKey
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.ui.widgets.runs.run_controls import SchemeEditor
from explorer.workspace.observed import Observed
from explorer.workspace.samples import samples
from explorer.workspace.workspace import Workspace

_TESTS = ("CrossValidation", "RepeatedSplit", "GroupFolds", "CopyFolds")
_MOST_LINES = 6


class ItemList(QWidget):
    """A heading with links, above a list that is as tall as its items."""

    def __init__(self, title: str, links: Sequence[QPushButton], remove: Callable[[int], None]) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.setAccessibleName(title)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.remover = button("Remove", lambda: remove(self.list.currentRow()), "link")
        OnKey(self.list, Qt.Key.Key_Delete, self.remover.click)
        self.list.currentRowChanged.connect(self._enable)
        heading = row(label(title, "heading"), STRETCH, *links, self.remover, spacing=0)
        self.setLayout(column(heading, self.list, spacing=4))

    def set_items(self, names: Sequence[str], details: Sequence[str]) -> None:
        chosen = self.list.currentRow() if len(names) <= self.list.count() else len(names)
        self.list.clear()
        for name, detail in zip(names, details, strict=True):
            QListWidgetItem(name, self.list).setToolTip(tooltip(detail))
        self.list.setCurrentRow(min(chosen, len(names) - 1))
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 0) * min(len(names), _MOST_LINES) + 6)
        self.list.setVisible(bool(names))
        self._enable()

    def _enable(self) -> None:
        set_reason(self.remover, None if self.list.currentRow() >= 0 else "Select one in the list first")


class Settings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._state = workspace, workspace.experiment
        state = self._state
        self.data_menu, self.learner_menu = self._data_menu(), QMenu(self)
        add_action(self.learner_menu, "Choose a learner…", self._choose_learner)
        add_action(
            self.learner_menu, "The learner in Classify", lambda: state.add(Method(workspace.learner.value))
        )
        self.data = ItemList(
            "Data sets", [menu_button("Add", self.data_menu, "link")], partial(self._remove, "data")
        )
        self.editor = button("Edit…", self._edit_learner, "link")
        links = [menu_button("Add", self.learner_menu, "link"), self.editor]
        self.learners = ItemList("Learners", links, partial(self._remove, "methods"))
        self.learners.list.itemActivated.connect(self._edit_learner)
        self._test = Observed(state.design.value.test)
        self.test = SchemeEditor("Test", PROTOCOLS, self._test, ParameterForm(), self._change_test, False)
        self.test.picker.schemes = [PROTOCOLS.find(name) for name in _TESTS]
        self.test.picker.set_scheme(type(self._test.value))
        self.scheduler = QLineEdit(placeholderText="Dask scheduler, such as tcp://host:8786")
        self.scheduler.setAccessibleName("Dask scheduler")
        self.scheduler.textChanged.connect(partial(setattr, state, "scheduler"))
        self.scheduler.hide()
        self.cluster_link = button("▸ Run on a cluster", self._toggle_cluster, "link")
        self.start, self.stop = button("Start", state.start, "primary"), button("Stop", state.stop)
        self.notice = label(role="warning", wrap=True)
        parts = (
            self.data,
            rule(),
            self.learners,
            rule(),
            self.test,
            row(self.cluster_link, STRETCH),
            self.scheduler,
        )
        scroller = scroll_area(holder(column(*parts, STRETCH, margin=10, spacing=8)), sideways=False)
        ending = column(self.notice, row(self.start, self.stop, spacing=8, grow=self.start), margin=10)
        self.setLayout(column(scroller, rule(), ending, spacing=0, grow=scroller))
        set_least_width(self, 290)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self._start_by_key)
        call_and_watch(self, self._show_design, state.design)
        call_and_watch(self, self._show_state, state.design, state.notice, workspace.jobs.active)
        watch(self, workspace.document, self._show_state)

    def _data_menu(self) -> QMenu:
        menu = QMenu(self, toolTipsVisible=True)
        self._open_data = add_action(menu, "The open data, with its recipe", self._add_open_data)
        add_action(menu, "Files…", self._add_files)
        menu.addSeparator()
        for sample in samples():
            add_action(
                menu, without_mnemonics(sample.name), partial(self._state.add, DataFile.at(sample.path))
            )
        return menu

    def _add_open_data(self) -> None:
        if (now := self._workspace.document.value) and now.path:
            self._state.add(DataFile.at(now.path, now.reading.options if now.reading else None, now.recipe))

    def _add_files(self) -> None:
        self._state.add(*map(DataFile.at, ask_files_to_open(self, "Add data sets", DATA_FILES)))

    def _choose_learner(self) -> None:
        search = SchemeSearch(self, LEARNERS.listed())
        search.chosen.connect(lambda scheme: self._add_learner(Method(scheme())))
        search.show_below(self.learners)

    def _add_learner(self, method: Method) -> None:
        """A learner that is there already needs other options, so they are asked for."""
        if method in self._state.design.value.methods:
            MethodDialog(self, method, self._state.add).open()
        else:
            self._state.add(method)

    def _edit_learner(self) -> None:
        def replace(new: Method) -> None:
            design = self._state.design.value
            methods = tuple(new if method == old else method for method in design.methods)
            self._state.change(dataclasses.replace(design, methods=methods))

        old = self._state.design.value.methods[self.learners.list.currentRow()]
        MethodDialog(self, old, replace).open()

    def _remove(self, field: str, place: int) -> None:
        design = self._state.design.value
        items = getattr(design, field)
        self._state.change(dataclasses.replace(design, **{field: items[:place] + items[place + 1 :]}))

    def _change_test(self, test: RepeatedTest) -> None:
        design = self._state.design.value
        if type(test) is not type(design.test):
            test = test.replace(repeats=design.test.repeats)
        self._state.change(dataclasses.replace(design, test=test))

    def _toggle_cluster(self) -> None:
        """Closing it clears the address, so that no hidden setting sends the data away."""
        self.scheduler.clear()
        self.scheduler.setVisible(self.scheduler.isHidden())
        self.cluster_link.setText(f"{'▸' if self.scheduler.isHidden() else '▾'} Run on a cluster")

    def _start_by_key(self) -> None:
        self.start.setFocus()  # so that a box that is being typed in commits its value
        self.start.click()

    def _show_design(self) -> None:
        design = self._state.design.value
        details = [f"{each.path}\n{each.recipe}".strip() for each in design.data]
        self.data.set_items(distinct_names([each.name for each in design.data]), details)
        names = [each.name for each in design.methods]
        self.learners.set_items(names, names)
        set_reason(self.editor, None if names else "Add a learner first", "Set its options and its own steps")
        self._test.set(design.test)

    def _show_state(self) -> None:
        state, design, now = self._state, self._state.design.value, self._workspace.document.value
        reason = None if design.data and design.methods else "Add a data set and a learner first"
        set_reason(
            self.start, "It is running" if state.is_running else reason, "Run what is not done (Ctrl+Enter)"
        )
        set_reason(self.stop, None if state.is_running else "Nothing is running", "Stop running (Esc)")
        self.notice.setText(state.notice.value)
        self.notice.setVisible(bool(state.notice.value))
        self._open_data.setEnabled(bool(now and now.path))
        self._open_data.setToolTip("" if now and now.path else "It is in no file: save it, and open that")
