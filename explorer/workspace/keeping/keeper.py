"""Saving and opening workspace files, and knowing what is in none."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.recipe import Recipe
from explorer.learners.saving.archive import archive_kind, read_archive, refusing_damage, write_archive
from explorer.learners.saving.endings import WORKSPACE_SUFFIX
from explorer.workspace.document import LOADING
from explorer.workspace.history import Entry
from explorer.workspace.keeping.contents import WorkspaceFile
from explorer.workspace.keeping.packing import Packer, TabWork, Unpacker, Work
from explorer.workspace.keeping.results import KeptTab, kept_tabs
from explorer.workspace.observed import Observed
from explorer.workspace.saving import queue_saving

if TYPE_CHECKING:
    from explorer.workspace.workspace import Workspace

_KIND = "workspace"


class Home(NamedTuple):
    path: Path
    source: Dataset
    """The data that was open when the file was last saved or opened."""


class Keeper:
    def __init__(self, workspace: Workspace) -> None:
        self.before_discarding: Callable[[Callable[[], None]], None] = lambda proceed: proceed()
        """Asks about unsaved work, and calls its argument if that may go."""
        self.home: Observed[Home | None] = Observed(None)
        self.front_tab = Observed("")
        self.tabs = kept_tabs(workspace)
        self._jobs, self._document, self._problem = workspace.jobs, workspace.document, workspace.problem
        self._saved_runs: WeakSet[Entry[Any]] = WeakSet()

    @property
    def work(self) -> Work | None:
        """None until data is open."""
        if self._document.value is None:
            return None
        tabs = {title: _work_of(tab) for title, tab in self.tabs.items()}
        return Work(self._document.value, tabs, self.front_tab.value)

    def watch(self, changed: Callable[[], None]) -> None:
        """Call `changed` whenever `work` has."""
        values: list[Observed[Any]] = [self._document, self.front_tab]
        for runner, views, *_ in self.tabs.values():
            values += [*runner.settings, views, runner.live, runner.history.entries, runner.history.shown]
        for value in values:
            value.watch(changed)

    @property
    def path(self) -> Path | None:
        """Where Save writes. Other data needs a file of its own, or Save would wipe out the earlier work."""
        home, current = self.home.value, self._document.value
        return home.path if home and current and home.source is current.source else None

    @property
    def unsaved_runs(self) -> int:
        work = self.work
        return sum(entry not in self._saved_runs for entry in work.runs) if work else 0

    @property
    def has_unsaved_work(self) -> bool:
        """Settings and live results are made again in a moment, and so are not worth a question."""
        return self._document.has_unsaved_edits or self.unsaved_runs > 0

    def if_work_may_go(self, proceed: Callable[[], None]) -> None:
        if self.has_unsaved_work:
            self.before_discarding(proceed)
        else:
            proceed()

    def save(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        if (work := self.work) is None:
            return

        def done() -> None:
            self._document.mark_saved(work.document)
            self._note_saved(work, path)
            self._problem.set(None)
            then()

        queue_saving(self._jobs, path, lambda progress: self.write(work, path, progress), done)

    def open(self, path: Path) -> None:
        self.load(f"Opening {path.name}", lambda progress: self.read(path, progress), path)

    def load(
        self,
        title: str,
        read: Callable[[Progress], Work],
        path: Path | None = None,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """Replace all the work by what `read` gives, which counts as unsaved unless it is in `path`."""

        home = self.home.value

        def adopt(work: Work) -> None:
            if path and self.home.value is not home:  # a save came between, perhaps to this very file
                self.open(path)
                return
            if path:
                self._note_saved(work, path)
            self._document.adopt(work.document, work.document.recipe if path else Recipe())
            for name, tab in self.tabs.items():
                _restore(tab, work.tabs.get(name) or _work_of(tab)._replace(entries=()))
            self.front_tab.set(work.front_tab)
            then()

        self._jobs.latest(LOADING, title, read, lambda work: self.if_work_may_go(lambda: adopt(work)))

    def write(self, work: Work, path: Path, progress: Progress) -> None:
        write_archive(path, _KIND, Packer(work, self.tabs).file, progress)

    def read(self, path: Path, progress: Progress) -> Work:
        """Raises DataError unless the file holds a whole and valid workspace."""
        reading, reviving = progress.split(2)
        file = read_archive(path, _KIND, WorkspaceFile, reading)
        with refusing_damage(path, _KIND):
            return Unpacker(file, self.tabs).work(reviving)

    def _note_saved(self, work: Work, path: Path) -> None:
        self._saved_runs.update(work.runs)
        self.home.set(Home(path.absolute(), work.document.source))


def is_workspace_file(path: Path) -> bool:
    """By its content or, if that is too damaged to tell, by its name."""
    kind = archive_kind(path)
    return kind == _KIND if kind else path.suffix == WORKSPACE_SUFFIX


def _work_of(tab: KeptTab) -> TabWork:
    runner, shown = tab.runner, tab.runner.history.shown.value
    settings, entries = tuple(setting.value for setting in runner.settings), tuple(runner.history.kept)
    return TabWork(settings, tab.views.value, runner.live.value, entries, shown.number if shown else None)


def _restore(tab: KeptTab, work: TabWork) -> None:
    tab.views.set(work.views)
    tab.runner.live.set(work.is_live)
    tab.runner.restore(work.settings, work.entries, work.shown)
