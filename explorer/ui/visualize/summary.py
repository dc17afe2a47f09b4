"""One attribute by another, as a chart above its table."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QFormLayout, QStackedWidget

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.data.selection import Selection
from explorer.data.summary import MOST_SERIES, bars_of
from explorer.presentation.summaries.by_group import GroupSummary, summarize
from explorer.ui.views.histogram.bars import Bars
from explorer.ui.views.histogram.plot import HistogramView
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.visualize.means_plot import MeansPlot
from explorer.ui.widgets.controls import STRETCH, ComboBox, column, holder, label, splitter
from explorer.ui.widgets.panel import Panel
from explorer.workspace.workspace import Workspace

_HINT = "Labels are counted, and numbers averaged. A numeric attribute makes groups of round intervals."


class SummaryView(Panel):
    title = "Summary"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._data: Dataset | None = None
        self.summary: GroupSummary | None = None
        self.attribute_box, self.by_box = ComboBox("Summarize"), ComboBox("By")
        self.shares = QCheckBox("Show shares")
        self.shares.setChecked(True)
        self.shares.toggled.connect(self._draw)
        form = QFormLayout()
        for box in (self.attribute_box, self.by_box):
            form.addRow(label(box.accessibleName()), box)
            box.activated.connect(self._compute)
        self.controls = holder(
            column(form, self.shares, STRETCH, label(_HINT, "muted", wrap=True), spacing=9)
        )
        self.histogram, self.means, self._charts = HistogramView(), MeansPlot(), QStackedWidget()
        self.histogram.bar_chosen.connect(self._select_rows)
        self._charts.addWidget(holder(column(self.histogram, margin=6)))
        self._charts.addWidget(self.means)
        self._charts.setAutoFillBackground(True)
        self._charts.setBackgroundRole(self.palette().ColorRole.Base)
        self.table = SectionsView("Summary table")
        both = splitter(self._charts, self.table, (600, 400))
        both.setOrientation(Qt.Orientation.Vertical)
        self.set_content(both)
        self.follow(self._show_data, workspace.document)

    def picture(self) -> QImage | None:
        if self.summary is None:
            return None
        return (self.histogram if self.summary.means is None else self.means).picture().image()

    def _show_data(self) -> None:
        """An edit keeps the two choices, if their attributes are still there."""
        if (opened := self.workspace.document.value) is None:
            return
        self._data, schema = opened.data, opened.data.schema
        names = [attribute.name for attribute in schema.attributes]
        for box, default in zip((self.attribute_box, self.by_box), _first_choices(schema), strict=True):
            kept = schema.find(box.currentText())
            box.set_items(names, default if kept is None else kept)
        self._compute()

    def _compute(self) -> None:
        if (data := self._data) is not None:
            attribute, by = self.attribute_box.currentIndex(), self.by_box.currentIndex()
            self.summary = None
            self.compute_content("Summarizing", lambda p: summarize(data, attribute, by, p), self._show)

    def _show(self, summary: GroupSummary) -> None:
        self.summary = summary
        self.table.set_sections([summary.table()])
        self._draw()

    def _draw(self) -> None:
        if (summary := self.summary) is None:
            return
        self.shares.setVisible(summary.means is None)
        self._charts.setCurrentIndex(summary.means is not None)
        if summary.means is None:
            self.histogram.show_bars(Bars(summary.by, summary.histogram, self.shares.isChecked()))
        else:
            self.means.show_summary(summary)

    def _select_rows(self, bar: int | None) -> None:
        data, summary, by = self._data, self.summary, self.by_box.currentIndex()
        if data is None or summary is None:
            return

        def work(progress: Progress) -> Ints:
            return data.row_ids[bars_of(data.column(by), summary.histogram) == bar]

        self.compute("Selecting", work, lambda ids: self.workspace.selection.set(Selection(ids)), "selection")


def _first_choices(schema: Schema) -> tuple[int, int]:
    """The class, by the first attribute that has a few labels."""
    few_labels = (j for j in schema.predictors if 1 < schema.label_counts[j] <= MOST_SERIES)
    return schema.class_index or 0, next(few_labels, next(iter(schema.predictors), 0))
