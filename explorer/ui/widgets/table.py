"""A table that asks only for the cells on screen, so that a million rows scroll as ten do."""

import csv
import functools
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from explorer.core.arrays import Bools, Ints
from explorer.core.errors import UserError
from explorer.data.conform import recode
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.formats.csv_injection import inert
from explorer.ui import theme
from explorer.ui.widgets.controls import tooltip
from explorer.ui.widgets.panel import watch
from explorer.workspace.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_ALIGN = {
    False: Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
    True: Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
}
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_LONG_FRACTION = re.compile(r"(?=.{17})-?\d{1,6}\.\d+(e-\d+)?")
_MAX_COPIED_CELLS = 100_000
_SORT_AT_ONCE = 20_000
_MAX_COLUMNS_KEPT = 200


@dataclass(frozen=True)
class Column:
    """Each function takes a row's position in the data, whatever the table's sort order."""

    title: str
    text: Callable[[int], str]
    sort_keys: Callable[[], NDArray[Any]] | None = None
    """A key for every row, NaN last. It may be called on a worker thread."""
    numeric: bool = False
    swatch: Callable[[int], QColor | None] | None = None
    edit: Callable[[int, str], None] | None = None
    help: str = ""

    def shown(self, row: int) -> str:
        """A computed number is cut to a readable length. Its tooltip, its editor and a copy have it whole."""
        text = self.text(row)
        return f"{float(text):.7g}" if self.numeric and _LONG_FRACTION.fullmatch(text) else text


def attribute_column(data: Dataset, index: int) -> Column:
    attribute, stored = data.attributes[index], data.store.column(index)

    def sort_keys() -> NDArray[Any]:
        if attribute.kind != "string":
            return data.column(index)
        return recode(
            data.column(index), np.argsort(np.argsort(np.array(attribute.labels, object))).astype(np.float64)
        )

    def swatch(row: int) -> QColor | None:
        value = stored[data.rows[row]]
        return None if np.isnan(value) else theme.class_colour(int(value))

    is_class = index == data.schema.class_index and attribute.is_nominal
    return Column(
        attribute.name,
        lambda row: attribute.text(stored[data.rows[row]]),
        sort_keys,
        attribute.kind == "numeric",
        swatch if is_class else None,
    )


class Columns:
    """Creates each column on demand. Collecting thousands as garbage would stall the window."""

    def __init__(self, titles: list[str], make: Callable[[int], Column]) -> None:
        self.titles, self._make = titles, functools.lru_cache(_MAX_COLUMNS_KEPT)(make)

    def __len__(self) -> int:
        return len(self.titles)

    def __getitem__(self, place: int) -> Column:
        return self._make(place)

    def __iter__(self) -> Iterator[Column]:
        return map(self._make, range(len(self)))


def attribute_columns(data: Dataset, attributes: Sequence[int], first: Sequence[Column] = ()) -> Columns:
    def make(place: int) -> Column:
        return first[place] if place < len(first) else attribute_column(data, attributes[place - len(first)])

    return Columns(
        [*(column.title for column in first), *(data.attributes[j].name for j in attributes)], make
    )


class ColumnModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns = _listed([])
        self.order: NDArray[np.integer] = np.empty(0, np.int32)
        self.highlighted: Bools | None = None
        self.row_ids: Ints | None = None

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.order)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.columns[index.column()].shown(int(self.order[index.row()]))
        if role == Role.EditRole:
            return self.columns[index.column()].text(int(self.order[index.row()]))
        if role == Role.TextAlignmentRole:
            return _ALIGN[self.columns[index.column()].numeric]
        if role == Role.DecorationRole:
            swatch = self.columns[index.column()].swatch
            return swatch(int(self.order[index.row()])) if swatch else None
        if (
            role == Role.BackgroundRole
            and self.highlighted is not None
            and self.highlighted[self.order[index.row()]]
        ):
            return QColor(theme.colours.value.highlight)
        if role == Role.ToolTipRole and len(text := self.data(index, Role.EditRole)) > 16:
            return tooltip(text[:2000])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Role.DisplayRole and self.row_ids is not None and section < len(self.order):
                return str(self.row_ids[self.order[section]] + 1)
            return _ALIGN[True] if role == Role.TextAlignmentRole else None
        if section >= len(self.columns):
            return None
        if role == Role.DisplayRole:
            return self.columns[section].title
        if role == Role.TextAlignmentRole:
            return _ALIGN[self.columns[section].numeric]
        if role == Role.ToolTipRole:
            return tooltip(self.columns[section].help or self.columns[section].title)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.columns[index.column()].edit else _READ_ONLY

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        edit = self.columns[index.column()].edit
        if edit and value != self.data(index, Role.EditRole):
            edit(int(self.order[index.row()]), str(value))
        return True


class Table(QTableView):
    rows_chosen = Signal(object)
    """The user selected these rows."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._workspace = workspace
        self._model = ColumnModel(self)
        self._sorting: tuple[str, bool] | None = None
        self._is_linked = self._is_selecting = False
        self.setModel(self._model)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setIconSize(QSize(10, 10))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            # Otherwise painting a header would query every cell of a selected row or column.
            header.setSelectionModel(QItemSelectionModel(self._model, header))
            header.setSectionsClickable(header is self.horizontalHeader())
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().sectionPressed.disconnect()  # it would select the column
        self.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.selectionModel().selectionChanged.connect(self._announce)
        watch(self, workspace.selection, self._highlight_selection)
        queue = id(self)
        self.destroyed.connect(lambda: workspace.jobs.drop(queue))

    def set_columns(
        self,
        columns: Columns | list[Column],
        row_count: int,
        row_ids: Ints | None = None,
        linked: bool = True,
    ) -> None:
        """Rows with ids are numbered by them and, if `linked`, share the workspace's selection.

        Sorting, widths and the scroll position stay as they are if the titles do.
        """
        model = self._model
        columns = _listed(columns) if isinstance(columns, list) else columns
        is_new = columns.titles != model.columns.titles
        keeps_order = not is_new and row_count == len(model.order) and self._sorting
        self._workspace.jobs.drop(id(self))
        self._is_linked = linked and row_ids is not None
        model.highlighted = None
        if is_new or row_count != len(model.order):
            model.beginResetModel()
            model.columns, model.row_ids, model.order = columns, row_ids, np.arange(row_count, dtype=np.int32)
            model.endResetModel()
        else:
            model.columns, model.row_ids = columns, row_ids
            model.order = model.order if keeps_order else np.arange(row_count, dtype=np.int32)
        self.verticalHeader().setVisible(row_ids is not None)
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(f"{row_count}0") + 14)
        if is_new:
            self._fit_columns()
            # Painting takes as long as this did, so it waits for the next turn of the event loop.
            self.setUpdatesEnabled(False)
            QTimer.singleShot(0, self, lambda: self.setUpdatesEnabled(True))
        if self._sorting and self._sorting[0] not in columns.titles:
            self._sorting = None
        self._sort()
        self._highlight_selection()

    def fit_around(self, stretched: int) -> None:
        """Make each column as wide as its text. One column takes the remaining width."""
        header, measure, rows = (
            self.horizontalHeader(),
            self.fontMetrics().horizontalAdvance,
            len(self._model.order),
        )
        sampled = [*range(min(rows, 30)), *range(rows)[-1:]]
        for number, each in enumerate(self._model.columns):
            widest = max(measure(text[:60]) for text in (f"{each.title} ", *map(each.text, sampled)))
            header.setSectionResizeMode(number, QHeaderView.ResizeMode.Interactive)
            self.setColumnWidth(number, min(widest + (36 if each.swatch else 16), 170))
        header.setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)

    def chosen_rows(self) -> Ints:
        spans = [
            self._model.order[part.top() : part.bottom() + 1]
            for part in self.selectionModel().selection().toList()
        ]
        return np.concatenate([np.empty(0, np.int32), *spans]).astype(np.int32)

    def choose_rows(self, rows: Sequence[int]) -> None:
        """Select a few rows without a signal, and scroll to the first."""
        self._is_selecting = True
        chooser, flag = self.selectionModel(), self.selectionModel().SelectionFlag
        chooser.clearSelection()
        for number, place in enumerate(np.flatnonzero(np.isin(self._model.order, rows))):
            index = self._model.index(int(place), max(self.currentIndex().column(), 0))
            (chooser.select if number else chooser.setCurrentIndex)(index, flag.Select | flag.Rows)
        self._is_selecting = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.key() == Qt.Key.Key_F3 and self.currentIndex().isValid():
            self._sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _copy(self) -> None:
        columns, rows = self._model.columns, self.chosen_rows()
        if len(rows) * len(columns) > _MAX_COPIED_CELLS:
            raise UserError(
                f"More than {_MAX_COPIED_CELLS:,} cells are too many to copy: save them as a file"
            )
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(map(inert, columns.titles))
        cells = [[c.text(row) if c.numeric else inert(c.text(row)) for row in rows.tolist()] for c in columns]
        writer.writerows(zip(*cells, strict=True))
        QGuiApplication.clipboard().setText(text.getvalue())

    def _fit_columns(self) -> None:
        """Measure only the first rows and columns, because measuring them all would be slow."""
        measure = self.fontMetrics().horizontalAdvance
        for number, column in zip(range(60), self._model.columns, strict=False):
            cells = [measure(column.shown(row)[:60]) for row in range(min(len(self._model.order), 20))]
            cell = max(cells, default=0) + (30 if column.swatch else 16)
            self.setColumnWidth(number, min(max(measure(column.title[:60]) + 28, cell), 280))

    def _sort_by(self, section: int) -> None:
        """Cycle through ascending, descending and the original order."""
        column = self._model.columns[section]
        if column.sort_keys:
            ascending, descending = (column.title, False), (column.title, True)
            self._sorting = {ascending: descending, descending: None}.get(self._sorting, ascending)  # type: ignore[arg-type]
        self._sort(restore=True)

    def _sort(self, restore: bool = False) -> None:
        header, count = self.horizontalHeader(), len(self._model.order)
        header.setSortIndicatorShown(self._sorting is not None)
        self._workspace.jobs.drop(id(self))
        if self._sorting is None:
            if restore:
                self._show_order(np.arange(count, dtype=np.int32))
            return
        title, descending = self._sorting
        section = self._model.columns.titles.index(title)
        header.setSortIndicator(
            section, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        )
        if keys := self._model.columns[section].sort_keys:
            if count <= _SORT_AT_ONCE:
                self._show_order(_sorted(keys(), descending))
            else:
                self._workspace.jobs.latest(
                    id(self), "Sorting", lambda _: _sorted(keys(), descending), self._show_order
                )

    def _show_order(self, order: NDArray[np.integer]) -> None:
        chosen = self.chosen_rows()
        self._model.order = order
        self.choose_rows(chosen.tolist() if len(chosen) <= 200 else [])
        self._repaint()

    def _announce(self) -> None:
        if not self._is_selecting:
            rows = self.chosen_rows()
            if self._is_linked and self._model.row_ids is not None:
                self._workspace.selection.set(Selection(self._model.row_ids[rows], self))
            self.rows_chosen.emit(rows)

    def _highlight_selection(self) -> None:
        selection, model = self._workspace.selection.value, self._model
        if self._is_linked and model.row_ids is not None:
            model.highlighted = selection.among(model.row_ids)
            if selection.origin is not self:
                self.choose_rows([])
                if model.highlighted.any():
                    self.scrollTo(
                        model.index(int(model.highlighted[model.order].argmax()), max(self.columnAt(0), 0))
                    )
        self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()
        self.verticalHeader().viewport().update()


def _listed(columns: list[Column]) -> Columns:
    return Columns([column.title for column in columns], columns.__getitem__)


def _sorted(keys: NDArray[Any], descending: bool) -> NDArray[np.integer]:
    """Equal keys keep their order, and missing ones come last either way."""
    ranks = keys if keys.dtype.kind in "fi" else np.unique(keys, return_inverse=True)[1]
    return np.argsort(-ranks if descending else ranks, kind="stable")
