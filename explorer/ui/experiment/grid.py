"""The table of an experiment: a row for each data set, and a column for each learner."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from explorer.core.text.number_format import fixed
from explorer.evaluation.experiment.analysis import Analysis
from explorer.presentation.experiment import table
from explorer.ui import theme
from explorer.ui.widgets.controls import shortened, tooltip
from explorer.ui.widgets.table import Index, Role
from explorer.ui.widgets.text_painting import CENTRE, LEFT, one_line, translucent

_LONGEST_TITLE = 28


class _Model(QAbstractTableModel):
    """The last row is the tally of the marks."""

    analysis: Analysis | None = None
    with_deviations = False

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.analysis.figures) + 1 if self.analysis else 0

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.analysis.results.learner_names) if self.analysis else 0

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.analysis
        analysis, row, column, colours = self.analysis, index.row(), index.column(), theme.colours.value
        if role == Role.TextAlignmentRole:
            return CENTRE
        if row == len(analysis.figures):
            return table.tally_text(analysis, column) if role == Role.DisplayRole else None
        mark = analysis.figures[row][column].mark
        if role == Role.DisplayRole:
            return f"{table.figure_text(analysis, row, column, self.with_deviations)} {mark}".strip()
        if role == Role.BackgroundRole and mark:
            return translucent(
                colours.classes[2] if analysis.is_win(row, column) else colours.classes[5], 0.22
            )
        if role == Role.ForegroundRole and not analysis.results.is_finished(row, column):
            return QColor(colours.error if analysis.results.cell(row, column).error else colours.muted)
        return tooltip(_about(analysis, row, column)) if role == Role.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        analysis, is_column = self.analysis, orientation == Qt.Orientation.Horizontal
        if analysis is None or section >= (self.columnCount() if is_column else self.rowCount()):
            return None
        if is_column:
            title = analysis.results.learner_names[section]
        else:
            title = table.row_title(analysis, section) if section < len(analysis.figures) else table.TALLY
        if role == Role.DisplayRole:
            is_base = is_column and section == analysis.base
            return shortened(one_line(title), _LONGEST_TITLE) + (" (base)" if is_base else "")
        if role == Role.TextAlignmentRole:
            return CENTRE if is_column else LEFT
        if role == Role.ToolTipRole:
            return tooltip(f"{title}\nClick to compare the others with it." if is_column else title)
        return None


def _about(analysis: Analysis, row: int, column: int) -> str:
    figure = analysis.figures[row][column]
    lines = [analysis.results.cell(row, column).error or table.figure_text(analysis, row, column)]
    if figure.p_value is not None:
        verdict = "Better than" if analysis.is_win(row, column) else "Worse than"
        p_value = "p < 0.001" if figure.p_value < 0.001 else f"p = {fixed(figure.p_value)}"
        lines.append(f"{verdict if figure.mark else 'Not clearly different from'} the base ({p_value}).")
    lines += [table.why_untested(analysis, row, column), "Click to open this run in Classify."]
    return "\n".join(filter(None, lines))


class Grid(QTableView):
    cell_chosen = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Results of the experiment")
        self._model = _Model(self)
        self.setModel(self._model)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setSectionsClickable(False)
        self.horizontalHeader().sectionPressed.disconnect()  # it would select the column
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
        self.clicked.connect(self._choose)

    def show_analysis(self, analysis: Analysis, with_deviations: bool) -> None:
        model, old = self._model, self._model.analysis
        names = analysis.results.data_names, analysis.results.learner_names
        is_new = old is None or names != (old.results.data_names, old.results.learner_names)
        if is_new:
            model.beginResetModel()
        model.analysis, model.with_deviations = analysis, with_deviations
        if is_new:
            model.endResetModel()
        model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, model.columnCount() - 1)
        model.headerDataChanged.emit(Qt.Orientation.Vertical, 0, model.rowCount() - 1)
        # A column has room for a cell that is still filling, so that it does not move as results arrive.
        least = self.fontMetrics().horizontalAdvance("100.00 (9 of 10)")
        for column in range(model.columnCount()):
            wanted = max(
                self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column), least
            )
            self.setColumnWidth(column, wanted + 6)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if 0 <= index.row() < self._model.rowCount() - 1:
            self.cell_chosen.emit(index.row(), index.column())
