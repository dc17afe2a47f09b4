"""A cost matrix as a grid with the classes around it, and as the text that Weka writes."""

import re

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError
from explorer.core.parameters import Parameter
from explorer.core.text.number_format import plain
from explorer.data.costs import costs_text, parse_costs
from explorer.ui.widgets.controls import label, shortened, tooltip
from explorer.ui.widgets.forms.fields import TextField

_MAX_CLASSES = 30
_MAX_ROWS_SHOWN = 7
_LONGEST_HEADING = 9


class CostField(TextField):
    def __init__(self, declared: Parameter) -> None:
        super().__init__(declared)
        self._labels: list[str] = []
        self.box.setPlaceholderText("None: each mistake costs 1")
        self.box.setClearButtonEnabled(True)
        self.box.textEdited.connect(lambda text: None if text else self.edited.emit())
        self.key = label("Rows are true classes, columns predicted.", "muted", wrap=True)
        self.grid = QTableWidget()
        self.grid.setAccessibleName(f"{declared.label}, as a grid")
        self.grid.setTabKeyNavigation(False)
        self.grid.setCornerButtonEnabled(False)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.horizontalHeader().setMinimumSectionSize(36)
        self.grid.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.grid.itemChanged.connect(self._cell_typed)
        layout = self.layout()
        assert layout
        for part in (self.grid, self.key):
            layout.addWidget(part)
        self.edited.connect(self._fill)
        self._fill()

    def set_value(self, value: str) -> None:
        super().set_value(value)
        self._fill()

    def set_suggestions(self, suggestions: list[str]) -> None:
        """`suggestions` are the labels of the class."""
        labels = suggestions if len(suggestions) <= _MAX_CLASSES else []
        if labels != self._labels:
            self._labels = labels
            self._fill()

    def _matrix(self) -> Floats:
        """The matrix in the text box, or the default matrix if that does not fit the class."""
        usual = 1 - np.eye(len(self._labels))
        try:
            matrix = parse_costs(self.value())
        except OptionError:
            return usual
        return matrix if matrix.shape == usual.shape else usual

    def _fill(self) -> None:
        grid, count = self.grid, len(self._labels)
        with QSignalBlocker(grid):
            grid.setRowCount(count)
            grid.setColumnCount(count)
            for number, (name, short) in enumerate(zip(self._labels, _headings(self._labels), strict=True)):
                for place in (grid.setHorizontalHeaderItem, grid.setVerticalHeaderItem):
                    heading = QTableWidgetItem(short)
                    heading.setToolTip(tooltip(name))
                    place(number, heading)
            for (actual, predicted), cost in np.ndenumerate(self._matrix()):
                if (cell := grid.item(actual, predicted)) is None:
                    grid.setItem(actual, predicted, cell := QTableWidgetItem())
                    cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                cell.setText(plain(cost))
        body = min(count, _MAX_ROWS_SHOWN) * grid.verticalHeader().defaultSectionSize()
        grid.setFixedHeight(grid.horizontalHeader().sizeHint().height() + body + (15 if count > 4 else 4))
        for part in (grid, self.key):
            part.setHidden(count == 0)

    def _cell_typed(self, cell: QTableWidgetItem) -> None:
        matrix = self._matrix()
        try:
            matrix[cell.row(), cell.column()] = float(cell.text().replace(",", "."))
        except ValueError:
            self._fill()
            return
        self.box.setText(costs_text(matrix))
        self.edited.emit()


def _headings(labels: list[str]) -> list[str]:
    """Long labels lose the start that they all share, and then their ends. Equal headings are numbered."""
    if max(map(len, labels), default=0) <= _LONGEST_HEADING:
        return labels
    common = next((n for n, own in enumerate(zip(*labels, strict=False)) if len(set(own)) > 1), 0)
    shared = len(re.sub(r"[^\W_]*$", "", labels[0][:common]))
    short = [shortened(name[shared:] or name, _LONGEST_HEADING) for name in labels]
    return short if len(set(short)) == len(short) else [f"{n} {name}" for n, name in enumerate(short, 1)]
