"""The side panel, which also opens the tab and views that a lesson's step names."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar, QWidget

from explorer.ui.guide.pages import HelpPage, LessonPage
from explorer.ui.widgets.controls import STRETCH, column, holder, named_link, row, rule
from explorer.ui.widgets.panel import Tab, watch
from explorer.ui.widgets.runs.tab import RunTab
from explorer.workspace.lessons.lesson import Step, lessons_in
from explorer.workspace.lessons.player import LessonPlayer
from explorer.workspace.workspace import Workspace

_WIDTH = 280
_LESSON, _HELP = range(2)


class Guide(QDockWidget):
    def __init__(
        self,
        frame: QMainWindow,
        workspace: Workspace,
        tab_bar: QTabBar,
        tabs: Mapping[str, Tab],
        show_tab: Callable[[str], Tab],
    ) -> None:
        super().__init__("Lesson and help", frame)
        self._workspace, self._tab_bar, self._tabs, self._show_tab = workspace, tab_bar, tabs, show_tab
        self._has_lesson_behind = False
        self.player = LessonPlayer(self._workspace, self._show_views, self._point)
        self.lesson_page, self.help_page = LessonPage(self.player.set_up), HelpPage()
        self.bar, pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.bar.setAccessibleName("Lesson or help")
        for title, page in (("Lesson", self.lesson_page), ("Help", self.help_page)):
            self.bar.addTab(title)
            pages.addWidget(page)
        self.bar.currentChanged.connect(pages.setCurrentIndex)
        self.bar.currentChanged.connect(self._follow_learner)
        self.bar.setTabVisible(_LESSON, False)
        self.closer = named_link("✕", self.hide, "Close the panel")
        content = holder(column(row(self.bar, STRETCH, self.closer, margin=2), rule(), pages, spacing=0))
        content.setMinimumWidth(_WIDTH)
        self.setWidget(content)
        self.setTitleBarWidget(QWidget())
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.hide()
        frame.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        frame.resizeDocks([self], [_WIDTH], Qt.Orientation.Horizontal)
        watch(self, self.player.lesson, self._show_lesson)
        watch(self, self.player.step, lambda: self.lesson_page.show_step(self.player.step.value))
        tab_bar.currentChanged.connect(self._follow_learner)
        for state in self._workspace.tasks.values():
            watch(self, state.runner.settings[0], self._follow_learner)

    def open_lesson(self, path: Path) -> None:
        self.player.open(path, {title: tab.view_titles for title, tab in self._tabs.items()})

    def toggle_help(self) -> None:
        """Show the help. If it is showing already, return to the lesson or close the panel."""
        if not (self.isVisible() and self.bar.currentIndex() == _HELP):
            self._turn_to(_HELP)
        elif self._has_lesson_behind:
            self._turn_to(_LESSON)
        else:
            self.hide()

    def _turn_to(self, page: int) -> None:
        self._has_lesson_behind = self.isVisible() and self.bar.currentIndex() == _LESSON
        self.show()
        self.bar.setCurrentIndex(page)
        self._follow_learner()

    def _follow_learner(self) -> None:
        if self.isVisible() and self.bar.currentIndex() == _HELP:
            tab_bar, workspace = self._tab_bar, self._workspace
            state = workspace.tasks.get(tab_bar.tabText(tab_bar.currentIndex()), workspace.classify)
            self.help_page.show_help(state.runner.settings[0].value)

    def _show_lesson(self) -> None:
        if lesson := self.player.lesson.value:
            later = [each.path for each in lessons_in(lesson.path.parent) if each.path > lesson.path]
            self.lesson_page.show_lesson(lesson, partial(self.open_lesson, later[0]) if later else None)
            self.bar.setTabVisible(_LESSON, True)
            self._turn_to(_LESSON)

    def _show_views(self, step: Step) -> None:
        tab = self._tabs[step.tab]
        if isinstance(tab, RunTab):
            tab.panes.start_afresh(step.views)
        elif step.views:
            tab.show_view(step.views[0])
        self._show_tab(step.tab)

    def _point(self, step: Step) -> None:
        tab: Any = self._tabs[step.tab]
        if step.node is not None:
            tab.panes.view("Tree").select_by_branches(step.node)
        if step.section:
            tab.panes.view("Working").scroll_to(step.section)
        if step.sweep:
            tab.panes.view("Sweep").ask_for_honest_score()
        if step.row:
            tab.panes.view("Predict").type_row(step.row)
