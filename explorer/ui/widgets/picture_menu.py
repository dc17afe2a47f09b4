"""The menu that copies or saves a picture, with its choices of size and colours."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from explorer.ui import theme
from explorer.ui.widgets.controls import add_action
from explorer.ui.widgets.dialogs import ask_file_to_save
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.panel import Panel, Tab

_FILE_TYPES = {"PNG picture": "*.png", "SVG drawing": "*.svg", "PDF page": "*.pdf"}
_SIZES = {1: "Small, for a web page", 2: "Medium, for a slide", 4: "Large, for print"}
"""By the pixels of a PNG for each pixel on the screen."""

Around = TypeVar("Around")
Undo = Callable[[], None]


class PictureMenu(QMenu):
    def __init__(
        self,
        owner: QWidget,
        name: str,
        picture: Callable[[], Picture],
        reshape: Callable[[], Undo] | None = None,
    ) -> None:
        """`name` ends the file's name. `reshape` gives the owner a picture's shape, until it is undone."""
        super().__init__(owner)
        self.name, self._owner, self._picture, self._reshape = name, owner, picture, reshape
        add_action(self, "Copy picture", self._copy)
        add_action(self, "Save picture…", self._save)
        self._options = self.addMenu("Picture size and colours")
        self._options.aboutToShow.connect(self._list_options)

    def _list_options(self) -> None:
        self._options.clear()
        sizes = QActionGroup(self._options)
        for scale, text in _SIZES.items():
            action = sizes.addAction(
                add_action(self._options, text, partial(QSettings().setValue, "picture scale", scale))
            )
            action.setCheckable(True)
            action.setChecked(scale == _scale())
        self._options.addSeparator()
        light = add_action(
            self._options, "Always light", lambda: QSettings().setValue("light pictures", not _is_light())
        )
        light.setCheckable(True)
        light.setChecked(_is_light())

    def _copy(self) -> None:
        self._take(lambda picture: QGuiApplication.clipboard().setImage(picture.image(_scale())))

    def _save(self) -> None:
        tab = _around(self._owner, Tab)
        stem = "-".join(filter(None, [tab.subject if tab else "", self.name]))
        if (
            path := ask_file_to_save(self._owner, "Save picture", stem, _FILE_TYPES)
        ) and self._owner.isVisible():
            self._take(lambda picture: picture.save(path, _scale()))

    def _take(self, use: Callable[[Picture], None]) -> None:
        """New colours or a new shape may start jobs that draw. The picture waits for those."""
        panel, usual = _around(self._owner, Panel), theme.colours.value
        active = panel.workspace.jobs.active if panel else None
        earlier, wanted = (
            set(active.value if active else ()),
            theme.LIGHT if _is_light() and usual.is_dark else usual,
        )
        theme.colours.set(wanted)
        undo = self._reshape() if self._reshape else None

        def finish_if_drawn() -> None:
            if active and not earlier.issuperset(active.value) and self._owner.isVisible():
                QTimer.singleShot(20, self, finish_if_drawn)
                return
            try:
                if self._owner.isVisible() or not panel:
                    use(self._picture())
            finally:
                theme.colours.set(usual)
                if undo:
                    undo()

        finish_if_drawn()


def copy_by_key(widget: QWidget, menu: PictureMenu) -> None:
    """Let the usual key copy the picture while the widget has the focus."""
    copy = menu.actions()[0]
    copy.setShortcut(QKeySequence.StandardKey.Copy)
    copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    widget.addAction(copy)


def _scale() -> int:
    return next((scale for scale in _SIZES if str(scale) == str(QSettings().value("picture scale"))), 2)


def _is_light() -> bool:
    return bool(QSettings().value("light pictures", True, bool))


def _around(widget: QWidget | None, kind: type[Around]) -> Around | None:
    while widget is not None and not isinstance(widget, kind):
        widget = widget.parentWidget()
    return widget
