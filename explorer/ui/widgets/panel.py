"""The base of every tab and view: it follows the workspace, but works only while it can be seen."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QImage, QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.ui.widgets.controls import holder, label
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.runner import Runner
from explorer.workspace.workspace import Workspace

Result = TypeVar("Result")

_SHORT_WAIT = 300
"""Milliseconds."""


class Panel(QWidget):
    title: ClassVar[str] = ""
    in_report: ClassVar[bool] = False
    """Whether an exported report includes this view's `picture`."""

    @staticmethod
    def applies_to(result: Any) -> bool:
        """Whether this view has anything to show for a result. If not, the tab does not list it."""
        return True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.setAccessibleName(self.title)
        self.placeholder = label(role="placeholder", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.placeholder)
        self._due: dict[Callable[[], None], None] = {}
        self._awaited = ""
        self._waiting_timer = QTimer(self, singleShot=True, interval=_SHORT_WAIT)
        self._waiting_timer.timeout.connect(self._show_waiting)
        self._queues: set[tuple[int, str]] = set()
        queues, jobs = self._queues, workspace.jobs
        self.destroyed.connect(lambda: jobs.drop(*queues))
        self._advice: tuple[Runner[Any], str] | None = None
        watch(self, jobs.active, self._renew_advice)

    def set_content(self, content: QWidget | QLayout) -> None:
        self._pages.addWidget(content if isinstance(content, QWidget) else holder(content))
        self.show_content()

    def show_content(self) -> None:
        self._advice = None
        self._pages.setCurrentIndex(1)

    def show_placeholder(self, text: str) -> None:
        """In place of the content: why there is none, and what to do next."""
        self._advice = None
        self.placeholder.setText(text)
        self._pages.setCurrentIndex(0)

    def ask_for_run(self, runner: Runner[Any], advice: str) -> None:
        """Show how to get a result, or "Running…" while one is being computed."""
        self.show_placeholder(advice)
        self._advice = runner, advice
        self._renew_advice()

    def _renew_advice(self) -> None:
        if self._advice:
            runner, advice = self._advice
            is_coming = runner.is_busy or any(map(self.workspace.jobs.is_busy, self._queues))
            self.placeholder.setText("Running…" if is_coming else advice)

    def follow(self, refresh: Callable[[], None], *values: Observed[Any]) -> None:
        """Call `refresh` when first shown, and whenever one of the values has changed and the panel shows."""
        self._due[refresh] = None
        for value in values:
            watch(self, value, lambda: self.when_shown(refresh))

    def when_shown(self, refresh: Callable[[], None]) -> None:
        if self.isVisible():
            refresh()
        else:
            self._due[refresh] = None

    def compute(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        queue: str = "",
        failed: Callable[[str], None] | None = None,
    ) -> None:
        """Run `work` on a thread, in place of this panel's earlier work in the queue.

        `work` must not touch a widget. `failed` (by default the placeholder) shows an error or a stop.
        """

        def report(error: BaseException) -> None:
            problem = Problem(f"{title} was stopped.") if isinstance(error, Cancelled) else Problem.of(error)
            (failed or self.show_placeholder)(problem.message)
            if problem.details:
                self.workspace.problem.set(problem)

        self._queues.add((id(self), queue))
        self.workspace.jobs.latest((id(self), queue), title, work, done, report)

    def compute_content(
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        failed: Callable[[str], None] | None = None,
    ) -> None:
        """Compute the panel's content. If that is slow, a waiting message replaces the old content."""

        def finish(result: Result) -> None:
            self.show_content()
            done(result)

        self.compute(title, work, finish, failed=failed)
        self._awaited = title
        self._waiting_timer.start()

    def _show_waiting(self) -> None:
        if self.workspace.jobs.is_busy((id(self), "")):
            self.show_placeholder(f"{self._awaited}…")

    def drop_work(self, *queues: str) -> None:
        """Cancel this panel's jobs in these queues, or by default in all of them."""
        self.workspace.jobs.drop(*([(id(self), queue) for queue in queues] or self._queues))

    def start_afresh(self) -> None:
        """Forget where the user has scrolled to, and what they have chosen to look at."""

    def picture(self) -> QImage | None:
        """What the panel shows, for a report, if it is a picture."""
        return None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        due, self._due = self._due, {}
        for refresh in due:
            refresh()


class Tab(Panel):
    view_titles: Sequence[str] = ()
    """The titles of the views that a lesson may ask for."""

    @property
    def subject(self) -> str:
        """What the tab is about, for the names of pictures: `iris`, or `iris-J48`."""
        current = self.workspace.document.value
        return current.data.name[:60] if current else ""

    def file_actions(self) -> list[QAction]:
        """What the tab adds to the File menu."""
        return []

    def open_file(self, path: Path) -> bool:
        """Open the file and return True, if it is of a kind that this tab handles."""
        return False

    def show_view(self, title: str) -> None:
        """Bring the view with this title to the front, if the tab has one."""


def watch(owner: QWidget, value: Observed[Any], changed: Callable[[], None]) -> None:
    """Call `changed` after each change for as long as `owner` lives."""
    forget = value.watch(changed)
    owner.destroyed.connect(lambda: forget())


def call_and_watch(owner: QWidget, refresh: Callable[[], None], *values: Observed[Any]) -> None:
    """Call `refresh` now, and after each change of one of the values."""
    for value in values:
        watch(owner, value, refresh)
    refresh()
