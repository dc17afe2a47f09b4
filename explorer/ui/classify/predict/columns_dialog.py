"""Choosing which columns are saved with the predictions, under which headings, and in which order."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from explorer.core.errors import UserError
from explorer.evaluation.new_data.prediction_table import PredictionTable
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, button, column, row, set_reason, set_role

Pairs = Sequence[tuple[str, str]]
"""The name and the heading of each column to save."""

_NAME, _HEADING = range(2)


class ColumnsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        table: PredictionTable,
        class_name: str,
        chosen: Pairs | None,
        done: Callable[[Pairs], None],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Columns to save")
        self._table = table
        self.list = QTableWidget(len(table.names), 2)
        self.list.setAccessibleName("Columns to save")
        self.list.setHorizontalHeaderLabels(["Column", "Saved as (click to rename)"])
        self.list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.list.verticalHeader().hide()
        self.list.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.list.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.list.setTabKeyNavigation(False)
        self.list.itemChanged.connect(self._check)
        self.summary = ElidedLabel()
        self.use = button("Use these columns", self.accept, "primary")
        everything = [(name, name) for name in table.names]
        first = table.names[0]
        entry = [(first, first), (table.predicted, table.predicted if first == class_name else class_name)]
        help = "Only the first column, and the prediction under the name of the class"
        links = row(
            button("All", lambda: self._show(everything), "link"),
            button("None", lambda: self._show([]), "link"),
            button("ID and prediction", lambda: self._show(entry), "link", help),
            STRETCH,
            button("Move up", lambda: self._move(-1), "link"),
            button("Move down", lambda: self._move(1), "link"),
        )
        buttons = row(STRETCH, button("Cancel", self.reject), self.use)
        self.setLayout(column(links, self.list, self.summary, buttons, margin=12, spacing=8, grow=self.list))
        self.resize(520, 500)
        self.accepted.connect(lambda: done(self._pairs()))
        self._show(everything if chosen is None else chosen)

    def _show(self, chosen: Pairs) -> None:
        """List the chosen columns first, and then the others."""
        headings = dict(chosen)
        names = [*headings, *(name for name in self._table.names if name not in headings)]
        with QSignalBlocker(self.list):
            for place, name in enumerate(names):
                tick = QTableWidgetItem(name)
                tick.setFlags(tick.flags() & ~Qt.ItemFlag.ItemIsEditable)
                tick.setCheckState(Qt.CheckState.Checked if name in headings else Qt.CheckState.Unchecked)
                self.list.setItem(place, _NAME, tick)
                self.list.setItem(place, _HEADING, QTableWidgetItem(headings.get(name, name)))
        self._check()

    def _move(self, step: int) -> None:
        """Swap the current row with its neighbour."""
        old = self.list.currentRow()
        new = old + step
        if old < 0 or not 0 <= new < self.list.rowCount():
            return
        self.list.setCurrentCell(new, _NAME)  # first, to finish any typing
        with QSignalBlocker(self.list):
            for part in (_NAME, _HEADING):
                moved, neighbour = self.list.takeItem(old, part), self.list.takeItem(new, part)
                self.list.setItem(new, part, moved)
                self.list.setItem(old, part, neighbour)
        self._check()

    def _pairs(self) -> Pairs:
        pairs = []
        for place in range(self.list.rowCount()):
            tick, heading = self.list.item(place, _NAME), self.list.item(place, _HEADING)
            if tick and heading and tick.checkState() == Qt.CheckState.Checked:
                pairs.append((tick.text(), heading.text().strip() or tick.text()))
        return pairs

    def _check(self) -> None:
        """Show the headings that the file will have, or why it cannot be saved."""
        try:
            _, headings = self._table.chosen(self._pairs())
            reason, text = None, f"The headings will be: {', '.join(headings[:100])}"
        except UserError as error:
            reason = text = str(error)
        self.summary.setText(text)
        set_role(self.summary, "error" if reason else "muted")
        set_reason(self.use, reason)
