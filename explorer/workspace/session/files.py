"""Saving and opening workspace files, and tracking which work is unsaved."""

import itertools
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.recipe import Recipe
from explorer.persistence.archive import archive_kind, read_archive, refusing_damage, write_archive
from explorer.persistence.endings import WORKSPACE_SUFFIX
from explorer.workspace.document import LOADING
from explorer.workspace.history import Entry, file_stamp
from explorer.workspace.observed import Observed
from explorer.workspace.saving import queue_saving
from explorer.workspace.session.contents import WorkspaceFile
from explorer.workspace.session.packing import Packer, TabWork, Unpacker, Work
from explorer.workspace.session.sharing import SharedCopy, shared_copy
from explorer.workspace.workspace import TaskState, Workspace

_KIND = "workspace"


class _ChangedOnDisk(Exception):
    """Something else has written the file since this window last did."""


class SavedLocation(NamedTuple):
    path: Path
    source: Dataset
    """The data that was open when the file was last saved or opened."""


class SessionFiles:
    def __init__(self, workspace: Workspace) -> None:
        self.before_discarding: Callable[[Callable[[], None]], None] = lambda proceed: proceed()
        """Asks about unsaved work, and calls its argument if the work may be discarded."""
        self.on_conflict: Callable[[Path, Callable[[Path], None]], None] = lambda path, save: save(
            beside(path)
        )
        """Asks about a file that has changed on disk, and calls its second argument with where to save."""
        self.location: Observed[SavedLocation | None] = Observed(None)
        self.front_tab = Observed("")
        self.tabs, self._experiment = workspace.tasks, workspace.experiment
        self._jobs, self._document, self._problem = workspace.jobs, workspace.document, workspace.problem
        self._saved_runs: WeakKeyDictionary[Entry[Any], Path | None] = WeakKeyDictionary()
        """The file that each run was last saved in; None if the user agreed to lose the run."""
        self._choices: WeakKeyDictionary[Entry[Any], bool] = WeakKeyDictionary()
        """For entries of other data, whether the user wants them in the file at `location`."""
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        """Each file's `file_stamp` when this window last read or wrote it."""

    @property
    def work(self) -> Work | None:
        """None until data is open."""
        if self._document.value is None:
            return None
        tabs = {title: _tab_work(tab) for title, tab in self.tabs.items()}
        return Work(self._document.value, tabs, self.front_tab.value, self._experiment.design.value)

    def watch(self, changed: Callable[[], None]) -> None:
        """Call `changed` whenever `work` changes."""
        values: list[Observed[Any]] = [self._document, self.front_tab, self._experiment.design]
        for tab in self.tabs.values():
            runner, history = tab.runner, tab.history
            values += [*runner.settings, tab.views, runner.live, history.entries, history.shown]
        for value in values:
            value.watch(changed)

    @property
    def path(self) -> Path | None:
        """Where Save writes. None once other data is open, so that Save cannot overwrite earlier work."""
        location, current = self.location.value, self._document.value
        return location.path if location and current and location.source is current.source else None

    @property
    def unsaved_runs(self) -> int:
        work = self.work
        return sum(entry not in self._saved_runs for entry in work.runs) if work else 0

    @property
    def has_unsaved_work(self) -> bool:
        """Settings and live results do not count, because they are quick to make again."""
        return self._document.has_unsaved_edits or self.unsaved_runs > 0

    def confirm_discarding_work(self, proceed: Callable[[], None]) -> None:
        if self.has_unsaved_work:
            self.before_discarding(proceed)
        else:
            proceed()

    def choice_about(self, entry: Entry[Any], path: Path) -> bool | None:
        """Whether an entry of other data is to be in this file. None if the user has not said."""
        return self._choices.get(entry) if path.absolute() == self.path else None

    def give_up(self, entries: Iterable[Entry[Any]]) -> None:
        """The user has agreed to lose these, so they are not asked about again."""
        self._saved_runs.update(dict.fromkeys(entries))

    def save(
        self, path: Path, then: Callable[[], None] = lambda: None, others: Collection[Entry[Any]] = ()
    ) -> None:
        """Save the open data and its runs. Runs on other data are saved only if they are in `others`."""
        if (whole := self.work) is None:
            return
        left_out = {entry for entry in whole.others if entry not in others}
        work, file = whole.without(left_out), path.resolve()

        def write(progress: Progress) -> None:
            stamp = file_stamp(file)
            if stamp is not None and stamp != self._stamps.get(file, stamp):
                raise _ChangedOnDisk
            self.write(work, path, progress)
            self._stamps[file] = file_stamp(file)

        def save_after_all(chosen: Path) -> None:
            self._stamps[chosen.resolve()] = file_stamp(chosen)
            self.save(chosen, then, others)

        def failed(error: BaseException) -> None:
            if isinstance(error, _ChangedOnDisk):
                self.on_conflict(path, save_after_all)
            else:
                self._jobs.report(error)

        def done() -> None:
            self._document.mark_saved(work.document)
            self._note_saved(work, path)
            self._choices.update(dict.fromkeys(left_out, False))
            self._problem.set(None)
            then()

        queue_saving(self._jobs, path, write, done, failed)

    def make_shared_copy(self, done: Callable[[SharedCopy], None]) -> None:
        if work := self.work:
            self._jobs.latest("sharing", "Making the copy", lambda p: shared_copy(work, self.tabs, p), done)

    def save_shared_copy(self, copy: SharedCopy, path: Path) -> None:
        """The copy lacks much of the work, so the work does not count as saved."""

        def write(progress: Progress) -> None:
            if path.resolve() in self._stamps and path.exists():
                raise UserError(f"{path.name} holds work that the copy lacks: give the copy another name")
            self.write(copy.work, path, progress)

        queue_saving(self._jobs, path, write)

    def open(self, path: Path) -> None:
        stamp = file_stamp(path)  # before reading, so that a change made meanwhile is noticed

        def opened() -> None:
            self._stamps[path.resolve()] = stamp

        self.load(f"Opening {path.name}", lambda progress: self.read(path, progress), path, opened)

    def load(
        self,
        title: str,
        read: Callable[[Progress], Work],
        path: Path | None = None,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """Replace all the work by what `read` gives, which counts as unsaved unless it is in `path`."""

        location = self.location.value

        def adopt(work: Work) -> None:
            if path and self.location.value is not location:  # a save came between, perhaps to this very file
                self.open(path)
                return
            if path:
                self._note_saved(work, path)
            self._document.adopt(work.document, work.document.recipe if path else Recipe())
            for name, tab in self.tabs.items():
                _restore(tab, work.tabs.get(name) or _tab_work(tab)._replace(entries=()))
            self._experiment.change(work.experiment)
            self.front_tab.set(work.front_tab)
            then()

        def ask_first(work: Work) -> None:
            self._document.before_replacing(lambda: self.confirm_discarding_work(lambda: adopt(work)))

        self._jobs.latest(LOADING, title, read, ask_first)

    def write(self, work: Work, path: Path, progress: Progress) -> None:
        write_archive(path, _KIND, Packer(work).file, progress)

    def read(self, path: Path, progress: Progress) -> Work:
        """Raises DataError unless the file holds a whole and valid workspace."""
        reading, rebuilding = progress.split(2)
        file = read_archive(path, _KIND, WorkspaceFile, reading)
        with refusing_damage(path, _KIND):
            return Unpacker(file).work(rebuilding)

    def _note_saved(self, work: Work, path: Path) -> None:
        file = path.resolve()
        elsewhere = {entry: other for entry, other in self._saved_runs.items() if other != file}
        self._saved_runs = WeakKeyDictionary(elsewhere | dict.fromkeys(work.runs, file))
        self._choices = WeakKeyDictionary(dict.fromkeys(work.others, True))
        self.location.set(SavedLocation(path.absolute(), work.document.source))


def beside(path: Path) -> Path:
    """The first of `work (2).fantail`, `work (3).fantail`, … that does not exist."""
    names = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(name for name in names if not name.exists())


def is_workspace_file(path: Path) -> bool:
    """Decide by the file's content or, if that is too damaged, by its name."""
    kind = archive_kind(path)
    return kind == _KIND if kind else path.suffix == WORKSPACE_SUFFIX


def _tab_work(tab: TaskState) -> TabWork:
    runner, shown = tab.runner, tab.runner.history.shown.value
    settings = tuple(setting.value for setting in runner.settings)
    entries: tuple[Entry[Any], ...] = tuple(runner.history.kept)
    return TabWork(settings, tab.views.value, runner.live.value, entries, shown.number if shown else None)


def _restore(tab: TaskState, work: TabWork) -> None:
    tab.views.set(work.views)
    tab.runner.live.set(work.is_live)
    tab.runner.restore(work.settings, work.entries, work.shown)
