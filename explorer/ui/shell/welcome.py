"""What the window shows with no data: a drop target and the samples."""

from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from explorer.ui import theme
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, button, column, holder, label, menu_button, row
from explorer.workspace.samples import Sample, samples

_COLUMNS = 4


class Welcome(QWidget):
    file_wanted = Signal()
    sample_chosen = Signal(Path)
    generated_sample_wanted = Signal()

    def __init__(self, lessons: QMenu) -> None:
        super().__init__()
        self.target = _DropTarget(button("Open a file…", self.file_wanted.emit, "primary"))
        self.cards = {sample.name: self._card(sample) for sample in samples()}
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, card in enumerate(self.cards.values()):
            grid.addWidget(card, *divmod(place, _COLUMNS))
            grid.setColumnStretch(place % _COLUMNS, 1)
        generate = button("Generate a sample…", self.generated_sample_wanted.emit, "link")
        self.links = holder(row(generate, menu_button("Follow a lesson", lessons, "link")))
        self.links.setEnabled(False)  # until the workbench has loaded
        heading = row(label("Or start with a sample", "heading"), STRETCH, self.links)
        page = holder(column(STRETCH, self.target, heading, grid, STRETCH, spacing=14))
        page.setMaximumWidth(1200)
        self.setLayout(row(page, margin=24))

    def _card(self, sample: Sample) -> QPushButton:
        card = button("", lambda: self.sample_chosen.emit(sample.path))
        card.setAccessibleName(f"{sample.name}: {sample.about}")
        lines = column(label(sample.name, "heading"), ElidedLabel(sample.about, "muted"), spacing=1)
        lines.setContentsMargins(12, 7, 8, 7)
        card.setLayout(lines)
        card.setFixedHeight(lines.sizeHint().height())
        return card


class _DropTarget(QWidget):
    def __init__(self, open_button: QPushButton) -> None:
        super().__init__()
        self._is_lit = False
        lines = [
            label("Drop a data file here", "figure"),
            label("ARFF, CSV, Excel, JSON and more. You can also paste cells from a spreadsheet.", "muted"),
        ]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(*lines, row(STRETCH, open_button, STRETCH), margin=40, spacing=12))

    def set_lit(self, is_lit: bool) -> None:
        self._is_lit = is_lit
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours.value
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QPen(QColor(colours.accent if self._is_lit else colours.border), 2, Qt.PenStyle.DashLine)
            )
            painter.setBrush(QColor(colours.highlight if self._is_lit else colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 10, 10)
