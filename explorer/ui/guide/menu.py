"""The Lessons menu: the built-in lessons by topic, and then those in a teacher's own folder."""

from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QMenu

from explorer.core.errors import UserError
from explorer.ui.guide.panel import Guide
from explorer.ui.widgets.controls import add_action, without_mnemonics
from explorer.ui.widgets.dialogs import ask_folder
from explorer.workspace.lessons.lesson import built_in_folder, copy_lessons, lessons_in
from explorer.workspace.saving import SAVING
from explorer.workspace.workspace import Workspace

_OWN_FOLDER = "lessons"
_WIDEST_TITLE = 420


class LessonMenu:
    """Filled each time that it opens, so that a lesson appears as soon as its file is saved."""

    def __init__(self, menu: QMenu, guide: Guide, workspace: Workspace) -> None:
        self._menu, self._guide, self._workspace = menu, guide, workspace
        menu.aboutToShow.connect(lambda: self._fill())
        self._add_commands()  # macOS hides a menu that is empty
        if menu.isVisible():  # it was opened during start-up
            self._fill()

    def _fill(self) -> None:
        menu = self._menu
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        self._add_folder(built_in_folder())
        if own := QSettings().value(_OWN_FOLDER):
            folder = Path(str(own))
            menu.addSeparator()
            heading = folder.name if lessons_in(folder) else f"No lessons in {folder.name}"
            menu.addAction(self._shown(heading)).setEnabled(False)
            self._add_folder(folder)
        menu.addSeparator()
        self._add_commands()

    def _add_folder(self, folder: Path) -> None:
        for topic, lessons in groupby(lessons_in(folder), lambda lesson: lesson.topic):
            menu = self._menu.addMenu(self._shown(topic)) if topic else self._menu
            for lesson in lessons:
                add_action(menu, self._shown(lesson.title), partial(self._guide.open_lesson, lesson.path))

    def _add_commands(self) -> None:
        add_action(self._menu, "Open a &folder of lessons…", self._choose_folder)
        add_action(self._menu, "&Copy these lessons to edit…", self._copy)

    def _shown(self, text: str) -> str:
        metrics = self._menu.fontMetrics()
        return without_mnemonics(metrics.elidedText(text, Qt.TextElideMode.ElideRight, _WIDEST_TITLE))

    def _choose_folder(self) -> None:
        if folder := ask_folder(self._guide.window(), "Open a folder of lessons"):
            self._adopt(folder)

    def _copy(self) -> None:
        if parent := ask_folder(self._guide.window(), "Where to put the folder of copies"):
            self._workspace.jobs.submit(
                SAVING, "Copying lessons", lambda _: copy_lessons(parent), self._adopt
            )

    def _adopt(self, folder: Path) -> None:
        if lessons := lessons_in(folder):
            QSettings().setValue(_OWN_FOLDER, str(folder))
            self._guide.open_lesson(lessons[0].path)
        else:
            self._workspace.report(UserError(f"{folder} has no lessons: their names end in .toml"))
