"""The buttons that choose what a drag does, and the actions on the selected rows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.filters.edits.rows import RemoveRows
from explorer.formats.writing import save
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import Canvas
from explorer.ui.views.scatter.view_box import Tool
from explorer.ui.widgets.controls import row, tooltip
from explorer.ui.widgets.dialogs import WRITABLE_DATA, ask_file_to_save
from explorer.ui.widgets.panel import Panel, watch
from explorer.workspace.saving import queue_saving

_ICON = 18


def _paint_arrows(painter: QPainter) -> None:
    painter.translate(_ICON / 2, _ICON / 2)
    for _ in range(4):
        painter.drawLine(0, 0, 7, 0)
        painter.drawPolyline([QPointF(5, -2), QPointF(7, 0), QPointF(5, 2)])
        painter.rotate(90)


def _paint_box(painter: QPainter) -> None:
    pen = painter.pen()
    pen.setDashPattern([1.6, 2.4])
    painter.setPen(pen)
    painter.drawRect(QRectF(2.5, 3.5, 13, 11))


def _paint_lasso(painter: QPainter) -> None:
    painter.drawEllipse(QRectF(2, 2.5, 14, 9))
    tail = QPainterPath(QPointF(4.5, 9))
    tail.cubicTo(8, 11, 8, 15, 4, 16)
    painter.drawPath(tail)


def _paint_dots(painter: QPainter) -> None:
    for x in (4, 9, 14):
        painter.drawEllipse(QPointF(x, 9), 0.7, 0.7)


_TOOLS: dict[Tool, tuple[str, str, Callable[[QPainter], None]]] = {
    "pan": ("Move", "Drag to move the plot. The wheel zooms, and a double click shows all.", _paint_arrows),
    "box": ("Rectangle", "Drag a rectangle around rows. Shift adds to the selection.", _paint_box),
    "lasso": ("Lasso", "Draw around rows. Shift adds to the selection.", _paint_lasso),
}


class Tools(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.buttons = {tool: _icon_button(*details) for tool, details in _TOOLS.items()}
        group = QButtonGroup(self)
        for tool, each in self.buttons.items():
            each.setCheckable(True)
            each.toggled.connect(lambda is_on, tool=tool: canvas.set_tool(tool) if is_on else None)
            group.addButton(each)
        self.buttons["pan"].setChecked(True)
        self.more = _icon_button("More", "Export the picture, or use the selected rows", _paint_dots)
        self.more.clicked.connect(
            lambda: canvas.export_menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))
        )
        self.setLayout(row(*self.buttons.values(), self.more, spacing=1))


def _icon_button(name: str, help: str, paint: Callable[[QPainter], None]) -> QToolButton:
    tool_button = QToolButton(autoRaise=True)
    tool_button.setIconSize(QSize(_ICON, _ICON))
    tool_button.setAccessibleName(name)
    tool_button.setToolTip(tooltip(f"{name}: {help}"))

    def draw() -> None:
        pixmap = QPixmap(2 * _ICON, 2 * _ICON)
        pixmap.setDevicePixelRatio(2)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours.value.text), 1.3, c=Qt.PenCapStyle.RoundCap))
            paint(painter)
        tool_button.setIcon(QIcon(pixmap))

    draw()
    watch(tool_button, theme.colours, draw)
    return tool_button


def selection_actions(panel: Panel) -> list[QAction]:
    """Keep, remove and save. The first two are steps of the recipe, which Undo takes back."""
    workspace = panel.workspace

    def edit(keeps: bool) -> None:
        row_ids, edited = workspace.selection.value.row_ids, workspace.document.value

        def add(step: RemoveRows) -> None:
            if workspace.document.value is edited:
                workspace.document.add_step(step)
                workspace.selection.set(Selection())

        workspace.jobs.latest(
            "listing rows", "Listing the rows", lambda _: RemoveRows.of(row_ids, keeps), add
        )

    def save_rows() -> None:
        current, selection = workspace.document.value, workspace.selection.value
        if current and (
            path := ask_file_to_save(
                panel, "Save selected rows", f"{current.data.name}-selected", WRITABLE_DATA
            )
        ):

            def work(progress: Progress) -> None:
                save(current.data.take(selection.among(current.data.row_ids)), path, progress)

            queue_saving(workspace.jobs, path, work)

    commands = {
        "Keep only the selected rows": partial(edit, True),
        "Remove the selected rows": partial(edit, False),
        "Save the selected rows…": save_rows,
    }
    actions = [QAction(text, panel) for text in commands]
    for action, command in zip(actions, commands.values(), strict=True):
        action.triggered.connect(lambda _=False, command=command: command())

    def enable() -> None:
        for action in actions:
            action.setEnabled(len(workspace.selection.value) > 0)

    panel.follow(enable, workspace.selection)
    return actions
