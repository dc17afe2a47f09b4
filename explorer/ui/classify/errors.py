"""Where a run goes wrong: the confusion matrix, or predicted against actual, above each row's prediction."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget

from explorer.core.progress import Progress
from explorer.core.text.number_format import amount, counted
from explorer.data.selection import Selection
from explorer.evaluation.run import Run
from explorer.ui.classify.columns import error_column, figure_column, value_column
from explorer.ui.classify.fit_plot import FitPlot
from explorer.ui.classify.matrix import Cell, Matrix
from explorer.ui.classify.view import WIDE, is_linked, run_or_placeholder
from explorer.ui.widgets.controls import ComboBox, ElidedLabel, column, label, row, rule, scroll_area
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.table import Columns, Table, attribute_columns
from explorer.workspace.tabs.prediction_rows import Listing, listing
from explorer.workspace.workspace import Workspace


class ErrorsView(Panel):
    title = "Errors"
    in_report = True

    @staticmethod
    def applies_to(result: object) -> bool:
        return isinstance(result, Run)  # a saved model has no test results

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.matrix = Matrix("Confusion matrix")
        self.matrix.cell_chosen.connect(lambda cell: self._list_rows(select=True))
        self.plot = FitPlot(workspace)
        self._top = QStackedWidget()
        self._top.addWidget(scroll_area(self.matrix))
        self._top.addWidget(self.plot)
        self.unclassified = label(role="warning", wrap=True)
        self.unclassified.setContentsMargins(8, 4, 8, 4)
        self.caption = ElidedLabel()
        self.which = ComboBox("Rows to list")
        self.which.set_items(["All rows", "Mistakes"], 0)
        self.which.activated.connect(self._change_list)
        self.table = Table(workspace, "Held-out predictions")
        bar = row(self.caption, self.which, grow=self.caption)
        bar.setContentsMargins(8, 2, 4, 2)
        self._splitter = QSplitter(Qt.Orientation.Vertical)
        self._splitter.addWidget(self._top)
        self._list = Panel(workspace)
        self._list.set_content(column(bar, rule(), self.table, spacing=0))
        self._splitter.addWidget(self._list)
        self._splitter.setStretchFactor(1, 1)
        self.set_content(column(self.unclassified, self._splitter, spacing=0, grow=self._splitter))
        self._shape: tuple[int, bool] | None = None
        self._divided_by_hand: tuple[int, bool] | None = None
        self._splitter.splitterMoved.connect(self._note_division)
        self._row_ids = np.empty(0, np.int32)
        self.table.rows_chosen.connect(self._explain_test_row)
        self.follow(self._refresh, workspace.run)

    def picture(self) -> QImage | None:
        run = self.workspace.run.value
        # A report has the matrix as a table of its own.
        return self.plot.picture() if run and run.is_numeric else None

    def _refresh(self) -> None:
        run = run_or_placeholder(self, "which rows it gets wrong")
        if run is None:
            self._list.drop_work()
            return
        self.show_content()
        self._top.setCurrentIndex(int(run.is_numeric))
        self.which.setVisible(not run.is_numeric)
        self.unclassified.setText(_unclassified_text(run))
        self.unclassified.setVisible(run.unclassified > 0)
        self._top.setVisible(not _is_all_unclassified(run))
        if run.confusion is None:
            self.plot.show_run(run, is_linked(self.workspace))
        else:
            self.matrix.set_matrix(run.confusion, run.labels)
        self._divide_space()
        self._list_rows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._divide_space()

    def _note_division(self) -> None:
        self._divided_by_hand = self._shape

    def _divide_space(self) -> None:
        """Place the divider. The user's own position is kept until the classes or the direction change."""
        run, is_wide = self.workspace.run.value, self.width() >= WIDE
        self._shape = (len(run.labels), is_wide) if run else None
        if run is None or self._shape == self._divided_by_hand:
            return
        self._divided_by_hand = None
        self._splitter.setOrientation(Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical)
        wanted = self.size() * 0.55 if run.is_numeric else self.matrix.sizeHint() + QSize(16, 4)
        space, first = (self.width(), wanted.width()) if is_wide else (self.height(), wanted.height())
        first = min(first, space * 3 // 5)
        self._splitter.setSizes([first, space - first])

    def _explain_test_row(self) -> None:
        run, rows = self.workspace.run.value, self.table.chosen_rows()
        if run and run.test_data is not None and len(rows) == 1:
            self.workspace.explain_outside_row(run.test_data, int(self._row_ids[rows[0]]), "the test file")

    def _change_list(self) -> None:
        self.matrix.chosen = None
        self.matrix.viewport().update()
        self._list_rows()

    def _list_rows(self, select: bool = False) -> None:
        run = self.workspace.run.value
        if run is None:
            return
        has_matrix = not (run.is_numeric or _is_all_unclassified(run))
        cell: Cell | None = self.matrix.chosen if has_matrix else None
        only_mistakes = self.which.currentIndex() == 1 and not run.is_numeric
        if cell:
            which = f": {self.matrix.describe(cell)}"
        elif only_mistakes:
            which = " predicted wrongly or not at all" if run.unclassified else " predicted wrongly"
        else:
            which = ". Click a cell for its rows." if has_matrix else ""

        def work(progress: Progress) -> tuple[Listing, Columns]:
            if cell:
                listed = listing(run, run.predictions.in_cell(*cell))
            else:
                listed = listing(run, np.flatnonzero(run.predictions.wrong) if only_mistakes else None)
            return listed, _columns(run, listed)

        def show(found: tuple[Listing, Columns]) -> None:
            listed, columns = found
            linked, self._row_ids = is_linked(self.workspace), listed.row_ids
            noun = "prediction" if run.predictions.repeats > 1 else "test row"
            self.caption.setText(counted(len(listed.entries), noun) + which)
            self.table.set_columns(columns, len(listed.entries), listed.row_ids, linked)
            if select and linked:
                self.workspace.selection.set(Selection(listed.row_ids, self) if cell else Selection())

        self._list.compute_content("Listing the predictions", work, show)


def _is_all_unclassified(run: Run) -> bool:
    return bool(run.unclassified > 0 and np.isnan(run.predictions.predicted).all())


def _unclassified_text(run: Run) -> str:
    if _is_all_unclassified(run):
        return f"Unclassified: all {amount(run.total)}. No test row has a prediction to show."
    picture = "plot" if run.is_numeric else "matrix"
    return (
        f"Unclassified: {amount(run.unclassified)} of {amount(run.total)}. "
        f"The model predicts nothing for these test rows, so they are not in the {picture}."
    )


@np.errstate(over="ignore")  # an error may be larger than any float
def _columns(run: Run, listed: Listing) -> Columns:
    predictions, entries, rows = run.predictions, listed.entries, listed.rows
    actual, predicted = predictions.actual[entries], predictions.predicted[entries]
    columns = [
        value_column("Actual", predictions.target, actual),
        value_column("Predicted", predictions.target, predicted),
    ]
    if run.is_numeric:
        columns.append(error_column(predictions.target, predicted - actual))
    else:
        sure = predictions.distribution[entries, np.nan_to_num(predicted).astype(np.intp)]
        sure = np.where(np.isnan(predicted), np.nan, sure)
        columns.append(figure_column("Probability", sure, "Of the predicted class", decimals=3))
    if predictions.folds > 1:
        columns.append(figure_column("Fold", predictions.fold[entries] + 1.0, decimals=0))
    if predictions.repeats > 1:
        columns.append(figure_column("Repeat", predictions.repeat[entries] + 1.0, decimals=0))
    others = [j for j in range(len(rows.attributes)) if j != rows.schema.class_index]
    return attribute_columns(rows, others, columns)
