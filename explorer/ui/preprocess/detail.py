"""One attribute: its statistics, and its histogram by class."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QGridLayout

from explorer.core.arrays import Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.data.summary import bars_of, histogram
from explorer.presentation.attribute_overview import Statistic, statistics
from explorer.ui.views.histogram.bars import Bars
from explorer.ui.views.histogram.plot import HistogramView
from explorer.ui.widgets.controls import ElidedLabel, column, label, row
from explorer.ui.widgets.panel import Panel, watch
from explorer.workspace.observed import Observed
from explorer.workspace.tabs.preprocess import PreprocessState
from explorer.workspace.workspace import Workspace

_COLUMNS, _MAX_STATISTICS = 4, 8


class AttributeDetail(Panel):
    title = "Attribute"

    def __init__(self, workspace: Workspace, state: PreprocessState, as_shares: Observed[bool]) -> None:
        super().__init__(workspace)
        self._state, self._as_shares = state, as_shares
        self._shown: tuple[Dataset, int] | None = None
        """The data, and the index of the attribute that is shown."""
        self.name, self.kind = ElidedLabel(role="figure"), label(role="muted")
        self.figures = [
            (ElidedLabel(role="muted"), ElidedLabel(role="heading")) for _ in range(_MAX_STATISTICS)
        ]
        grid = QGridLayout()
        grid.setSpacing(8)
        for slot, pair in enumerate(self.figures):
            grid.addLayout(column(*pair, spacing=0), *divmod(slot, _COLUMNS))
            grid.setColumnStretch(slot % _COLUMNS, 1)
        self.histogram = HistogramView()
        self.histogram.bar_chosen.connect(self._select_rows)
        self.note = label(role="muted", wrap=True)
        sheet = QFrame()
        sheet.setAutoFillBackground(True)
        sheet.setBackgroundRole(sheet.palette().ColorRole.Base)
        heading = row(self.name, self.kind, grow=self.name)
        sheet.setLayout(
            column(heading, grid, self.histogram, self.note, margin=14, spacing=10, grow=self.histogram)
        )
        self.set_content(sheet)
        self.follow(self._refresh, state.shown, state.chosen, as_shares)
        watch(self, workspace.selection, self._follow_selection)

    def picture(self) -> QImage:
        return self.histogram.picture().image()

    def _refresh(self) -> None:
        data = self._state.shown.value
        if data is None:
            return
        index, as_shares = self._state.focus(data.schema), self._as_shares.value

        def work(progress: Progress) -> tuple[Bars, list[Statistic]]:
            bars = Bars(data.attributes[index], histogram(data, index, data.schema.class_index), as_shares)
            return bars, statistics(data, index, progress)

        self.compute("Summarizing", work, lambda found: self._show(data, index, *found))

    def _show(self, data: Dataset, index: int, bars: Bars, found: list[Statistic]) -> None:
        self._shown = data, index
        self.name.setText(bars.attribute.name)
        self.kind.setText(
            bars.attribute.kind.capitalize() + (" class" if index == data.schema.class_index else "")
        )
        for slot, pair in enumerate(self.figures):
            for part, text in zip(pair, found[slot] if slot < len(found) else ("", ""), strict=True):
                part.setText(text[:200])
                part.setVisible(slot < len(found))
        self.histogram.show_bars(bars)
        labels, drawn = len(bars.attribute.labels), bars.count
        self.note.setText(f"The {drawn} most common of {labels:,} labels." if labels > drawn else "")
        self.note.setVisible(labels > drawn)
        self.show_content()

    def _select_rows(self, bar: int | None) -> None:
        if self._shown is None or (bars := self.histogram.bars) is None:
            return
        data, index = self._shown

        def work(progress: Progress) -> Ints:
            return data.row_ids[bars_of(data.column(index), bars.histogram) == bar]

        self.compute(
            "Selecting", work, lambda ids: self.workspace.selection.set(Selection(ids, self)), "selection"
        )

    def _follow_selection(self) -> None:
        if self.workspace.selection.value.origin is not self:
            self.histogram.chosen = None
            self.histogram.viewport().update()
