"""A tab's results as a sortable table. Choosing a row shows it; choosing several compares them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent

from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.filters.recipe import Recipe
from explorer.ui.widgets.panel import call_and_watch
from explorer.ui.widgets.table import Column, Table
from explorer.workspace.history import Entry
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

_MEASURED = 50
"""The widths of figures follow the latest runs."""


class RunColumn(NamedTuple):
    """A column of the table."""

    title: str
    share: float
    """The column's relative width."""
    text: Callable[[Entry[Any]], str]
    number: Callable[[Entry[Any]], float | None] | None = None
    """The sort key, if the column is not sorted by its text."""
    help: str = ""


def _number_text(entry: Entry[Any]) -> str:
    return "live" if entry.number is None else str(entry.number)


def data_text(entry: Entry[Any]) -> str:
    if entry.setup is None:
        return ""
    name = entry.setup.source.name or counted(len(entry.setup.source), "row")
    return " → ".join([name, *(step.describe() for step in entry.setup.recipe.steps)])


def _time_text(entry: Entry[Any]) -> str:
    seconds = entry.seconds
    if seconds is None:
        return ""
    return f"{max(1000 * seconds, 1):.0f} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


NUMBER = RunColumn(
    "Run", 0.55, _number_text, lambda entry: entry.number, "The live row is kept by pressing Start"
)
DATA = RunColumn("Data and recipe", 2.0, data_text)
TIME = RunColumn("Time", 0.75, _time_text, lambda entry: entry.seconds)


class HistoryTable(Table):
    def __init__(self, workspace: Workspace, runner: Runner[Any], columns: Sequence[RunColumn]) -> None:
        super().__init__(workspace, "Runs")
        self._runner, self._history, self._columns = runner, runner.history, columns
        self._is_choosing = False
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.setVerticalScrollMode(Table.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.remove = QAction("Remove from the list", self)
        self.remove.setShortcut(QKeySequence.StandardKey.Delete)
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.remove.triggered.connect(lambda: self._history.remove(*self._chosen_entries()))
        self.addAction(self.remove)
        self.rows_chosen.connect(self._take_choice)
        call_and_watch(self, self._fill, self._history.entries)
        call_and_watch(self, self._mark, self._history.shown, self._history.chosen)

    def show_columns(self, columns: Sequence[RunColumn]) -> None:
        self._columns = columns
        self._fill()

    def _share_width(self) -> None:
        """A figure is never cut short. The columns of words share the rest."""
        measure, entries = self.fontMetrics().horizontalAdvance, self._history.entries.value
        figures = {
            column: max(map(measure, [column.title, *map(column.text, entries[-_MEASURED:])])) + 18
            for column in self._columns
            if column.number
        }
        unit = (self.viewport().width() - sum(figures.values())) / sum(
            c.share for c in self._columns if not c.number
        )
        for number, column in enumerate(self._columns):
            self.setColumnWidth(number, figures.get(column) or max(int(unit * column.share), 50))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()
        if event.size().height() < event.oldSize().height() and len(rows := self.chosen_rows()):
            self.scrollTo(self.model().index(int(rows[-1]), 0))

    def _fill(self) -> None:
        entries = self._history.entries.value
        self._is_choosing = True
        self.set_columns([_column(column, entries) for column in self._columns], len(entries))
        self._is_choosing = False
        self._share_width()
        self._mark()

    def _mark(self) -> None:
        history = self._history
        marked = history.chosen.value or (history.shown.value,)
        rows = [row for row, entry in enumerate(history.entries.value) if entry in marked]
        if not self._is_choosing:
            self.updateGeometries()  # or it could not scroll to a row that has just come
            self.choose_rows(rows)
        self.remove.setEnabled(bool(rows))

    def _chosen_entries(self) -> list[Entry[Any]]:
        return [self._history.entries.value[row] for row in sorted(self.chosen_rows().tolist())]

    def _take_choice(self) -> None:
        if self._is_choosing:
            return
        chosen = self._chosen_entries()
        self._is_choosing = True
        self._history.chosen.set(tuple(chosen) if len(chosen) > 1 else ())
        if chosen and self._history.shown.value not in chosen:
            self._runner.show(chosen[0])
        self._is_choosing = False


def _column(column: RunColumn, entries: Sequence[Entry[Any]]) -> Column:
    def keys() -> np.ndarray:
        if column.number:
            return np.array([column.number(entry) for entry in entries], np.float64)
        return np.array([column.text(entry).casefold() for entry in entries])

    def text(row: int) -> str:
        return (_folder(entries[row], entries) if column.title == DATA.title else "") + column.text(
            entries[row]
        )

    is_figure = column.number is not None and column is not NUMBER
    return Column(column.title, text, keys, is_figure, help=column.help)


def _folder(entry: Entry[Any], entries: Sequence[Entry[Any]]) -> str:
    """If other runs are of other files of the same name: the part of this one's path that differs."""
    if not (entry.setup and (own := entry.setup.path)):
        return ""
    name = entry.setup.source.name
    others = {e.setup.path for e in entries if e.setup and e.setup.path and e.setup.source.name == name} - {
        own
    }
    if any(other.parent == own.parent for other in others):
        return f"({own.name}) "
    differing = [part for part in own.parent.parts if any(part not in other.parent.parts for other in others)]
    return f"{(differing or [own.parent.name])[-1]}/" if others else ""


def provenance(workspace: Workspace, source: Dataset, recipe: Recipe) -> str:
    """A warning if the result is not of the open data and its current recipe; otherwise empty."""
    current = workspace.document.value
    if current is None or not workspace.is_open(source):
        return "This run is not of the open data."
    return "" if recipe == current.recipe else "This run used a different recipe."
