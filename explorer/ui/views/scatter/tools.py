"""The buttons that choose what a drag does, and the actions on the selected rows."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QButtonGroup, QMenu, QToolButton, QWidget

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

_ICON_SIZE = 18
_ICON = (
    '<svg viewBox="0 0 18 18" fill="none" stroke="{colour}" stroke-width="1.3" stroke-linecap="round">'
    "{shapes}</svg>"
)
_ARROWS = '<path d="M2 9h14M9 2v14M4 7l-2 2 2 2M14 7l2 2-2 2M7 4l2-2 2 2M7 14l2 2 2-2"/>'
_BOX = '<rect x="2.5" y="3.5" width="13" height="11" stroke-dasharray="2.1 3.1"/>'
_LASSO = '<ellipse cx="9" cy="7" rx="7" ry="4.5"/><path d="M4.5 9C8 11 8 15 4 16"/>'
_DOTS = '<circle cx="4" cy="9" r="0.7"/><circle cx="9" cy="9" r="0.7"/><circle cx="14" cy="9" r="0.7"/>'

_TOOLS: dict[Tool, tuple[str, str, str]] = {
    "pan": ("Move", "Drag to move the plot. The wheel zooms, and a double click shows all.", _ARROWS),
    "box": ("Rectangle", "Drag a rectangle around rows. Shift adds to the selection.", _BOX),
    "lasso": ("Lasso", "Draw around rows. Shift adds to the selection.", _LASSO),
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
        self.more = _icon_button("More", "Export the picture, or use the selected rows", _DOTS)
        self.more.clicked.connect(
            lambda: canvas.export_menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))
        )
        self.setLayout(row(*self.buttons.values(), self.more, spacing=1))


def _icon_button(name: str, help: str, shapes: str) -> QToolButton:
    tool_button = QToolButton(autoRaise=True)
    tool_button.setIconSize(QSize(_ICON_SIZE, _ICON_SIZE))
    tool_button.setAccessibleName(name)
    tool_button.setToolTip(tooltip(f"{name}: {help}"))

    def draw() -> None:
        pixmap = QPixmap(2 * _ICON_SIZE, 2 * _ICON_SIZE)
        pixmap.fill(Qt.GlobalColor.transparent)
        drawing = QSvgRenderer(_ICON.format(colour=theme.colours.value.text, shapes=shapes).encode())
        with QPainter(pixmap) as painter:
            drawing.render(painter)
        tool_button.setIcon(QIcon(pixmap))

    draw()
    watch(tool_button, theme.colours, draw)
    return tool_button


def add_selection_actions(panel: Panel, menu: QMenu) -> list[QAction]:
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
        if (opened := workspace.document.value) is None:
            return
        data, selection = opened.data, workspace.selection.value
        if path := ask_file_to_save(panel, "Save selected rows", f"{data.name}-selected", WRITABLE_DATA):

            def work(progress: Progress) -> None:
                save(data.take(selection.among(data.row_ids)), path, progress)

            queue_saving(workspace.jobs, path, work)

    menu.addSeparator()
    actions = [
        menu.addAction("Keep only the selected rows", lambda: edit(keeps=True)),
        menu.addAction("Remove the selected rows", lambda: edit(keeps=False)),
        menu.addAction("Save the selected rows…", save_rows),
    ]

    def enable() -> None:
        for action in actions:
            action.setEnabled(len(workspace.selection.value) > 0)

    panel.follow(enable, workspace.selection)
    return actions
