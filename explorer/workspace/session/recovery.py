"""A copy of the work, updated in the background, that the next launch can restore after a crash.

Each window has a folder, which it locks while it lives and removes when it closes. Data and runs never
change, so each is written once, to a file of its own; a change rewrites only the small journal.

The lock is the operating system's, so it ends with its process. A shared folder may not pass locks between
computers, so each window also renews a file that names its computer, to show that it is still open.
"""

import itertools
import secrets
import shutil
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.core.text.number_format import counted
from explorer.persistence.archive import read_archive, refusing_damage, write_archive
from explorer.workspace.jobs import Deliver, Jobs, wait_until
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.session.contents import Outline, WorkspaceFile
from explorer.workspace.session.files import SessionFiles
from explorer.workspace.session.packing import Packer, Unpacker, Work

Unlock = Callable[[], None]
Lock = Callable[[Path], Unlock | None]
"""Locks a file until it is unlocked or the process ends. Gives None if a living process has it."""

DELAY = 1.0
"""Seconds between a change and its copy, so that a drag is written once."""
HEARTBEAT = 20.0
"""Seconds between updates of the file that shows that a window is still open."""
LONGEST_SILENCE = 120.0
"""Seconds without an update, after which a window on another computer counts as closed."""

_JOURNAL, _PART, _COMPUTER = "journal", "part", "computer"
_WRITING, _CHECKING = "writing", "checking"


@dataclass(frozen=True)
class Journal(Stored, tag="Journal"):
    outline: Outline
    part_files: tuple[int, ...]
    description: str


class Folder(NamedTuple):
    """A recovery folder that this window has locked."""

    path: Path
    unlock: Unlock

    @property
    def journal(self) -> Path:
        return self.path / _JOURNAL

    def part(self, number: int) -> Path:
        return self.path / f"{_PART}-{number}"

    def write_heartbeat(self) -> None:
        with suppress(OSError):  # the next copy reports a folder that cannot be written
            (self.path / _COMPUTER).write_bytes(_computer_name())

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.unlock()
        with suppress(OSError):
            self.path.with_suffix(".lock").unlink()


class AbandonedWork(NamedTuple):
    folder: Folder
    description: str
    timestamp: float


def default_folder() -> Path:
    return platformdirs.user_state_path("fantail", appauthor=False) / "recovery"


def lock_file(path: Path) -> Unlock | None:
    """The file's content is ignored, so an empty file left by a crash does no harm."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except OSError:
        return None
    return lock.release


class Recovery:
    def __init__(self, files: SessionFiles, deliver: Deliver, place: Path, lock: Lock) -> None:
        self.abandoned: Observed[AbandonedWork | None] = Observed(None)
        """The latest work that was left by a window that did not close properly."""
        self.problem: Observed[Problem | None] = Observed(None)
        """Why the copy is not up to date. It is set only for the first of several failures in a row."""
        self.jobs = Jobs(deliver, self._fail)
        """Separate from the user's jobs, so that the status bar and Stop ignore them."""
        self._files, self._place, self._lock = files, place, lock
        self._folder: Folder | None = None
        self._restored: list[Folder] = []
        self._part_files: dict[object, int] = {}
        self._file_numbers = itertools.count()
        self._is_stale = self._is_closed = False
        self._unsure: list[Path] = []
        """Folders whose windows seemed to be open on another computer at the last check."""
        files.watch(self._note_change)
        self._find_abandoned()

    def restore(self) -> None:
        """The old folder stays until this window's own copy is complete."""
        if abandoned := self.abandoned.value:

            def adopted() -> None:
                self._restored.append(abandoned.folder)
                self.abandoned.set(None)

            self._files.load("Restoring your work", lambda p: self._read(abandoned.folder, p), then=adopted)

    def discard(self) -> None:
        if abandoned := self.abandoned.value:
            self.abandoned.set(None)
            abandoned.folder.remove()
            self._find_abandoned()

    def postpone(self) -> None:
        """Leave the abandoned work for the next launch."""
        if abandoned := self.abandoned.value:
            self.abandoned.set(None)
            abandoned.folder.unlock()

    def beat(self) -> None:
        """Call every HEARTBEAT seconds. It also finds the work of windows that have stopped updating."""
        if self._is_closed or self.jobs.is_busy(_CHECKING):
            return
        held = [self._folder, *self._restored, self.abandoned.value.folder if self.abandoned.value else None]

        def write(progress: Progress) -> None:
            for folder in filter(None, held):
                folder.write_heartbeat()

        self.jobs.submit(_CHECKING, "", write, lambda _: None)
        if self._unsure and self.abandoned.value is None:
            self._find_abandoned(self._unsure)

    def close(self) -> None:
        self._is_closed = True
        self.jobs.close(timeout=1)
        self.postpone()
        for folder in filter(None, [self._folder, *self._restored]):
            folder.remove()

    def _note_change(self) -> None:
        self._is_stale = True
        if not (self._is_closed or self.jobs.is_busy(_WRITING)):
            due = time.monotonic() + DELAY
            self.jobs.submit(_WRITING, "", lambda progress: wait_until(due, progress), lambda _: self._copy())

    def _copy(self) -> None:
        work, superseded, self._is_stale = self._files.work, list(self._restored), False

        def done(_: None) -> None:
            self.problem.set(None)
            for folder in superseded:
                self._restored.remove(folder)
                folder.remove()
            if self._is_stale:
                self._note_change()

        if work:
            self.jobs.submit(_WRITING, "", lambda progress: self._write(work, progress), done)

    def _fail(self, error: BaseException) -> None:
        """Report a failed copy. The next change tries again."""
        if self.problem.value is None:
            problem = Problem.of(error)
            advice = "Your work could not be copied in case of a crash, so save it yourself."
            self.problem.set(Problem(f"{advice} {problem.message}", problem.details))

    def _write(self, work: Work, progress: Progress) -> None:
        folder, packer = self._own_folder(), Packer(work)
        for original, part in zip(packer.originals, packer.file.parts, strict=True):
            number = self._part_files.get(original)
            if number is None or not folder.part(number).exists():
                number = next(self._file_numbers)
                write_archive(folder.part(number), _PART, part, progress)
                self._part_files[original] = number
        numbers = tuple(self._part_files[original] for original in packer.originals)
        write_archive(folder.journal, _JOURNAL, Journal(packer.file.outline, numbers, _about(work)), progress)
        for original in self._part_files.keys() - packer.originals:
            folder.part(self._part_files.pop(original)).unlink(missing_ok=True)

    def _own_folder(self) -> Folder:
        try:
            self._place.mkdir(0o700, parents=True, exist_ok=True)
            # Lock it before creating it, so that no other window thinks that it is abandoned.
            self._folder = self._folder or self._locked(self._place / secrets.token_hex(8))
            if self._folder:
                self._folder.path.mkdir(0o700, exist_ok=True)
                self._folder.write_heartbeat()
                return self._folder
        except OSError as error:
            raise UserError(f"Cannot write {self._place}: {error.strerror}") from error
        raise UserError(f"Cannot write in {self._place}")

    def _locked(self, path: Path) -> Folder | None:
        unlock = self._lock(path.with_suffix(".lock"))
        return Folder(path, unlock) if unlock else None

    def _find_abandoned(self, among: list[Path] | None = None) -> None:
        self.jobs.submit(_CHECKING, "", lambda progress: self._latest_abandoned(among), self.abandoned.set)

    def _latest_abandoned(self, among: list[Path] | None) -> AbandonedWork | None:
        candidates, paths = [], among or list(self._place.glob("*/"))
        self._unsure = [path for path in paths if _is_open_elsewhere(path)]
        for folder in filter(None, (self._locked(path) for path in paths if path not in self._unsure)):
            if folder.journal.exists():
                candidates.append(_abandoned_work(folder))
            else:  # its window ended before the first copy was complete
                folder.remove()
        candidates.sort(key=lambda abandoned: abandoned.timestamp)
        for abandoned in candidates[:-1]:
            abandoned.folder.unlock()
        return candidates[-1] if candidates else None

    def _read(self, folder: Folder, progress: Progress) -> Work:
        journal = read_archive(folder.journal, _JOURNAL, Journal)
        reading, rebuilding = progress.split(2)
        tasks = zip(journal.part_files, reading.split(len(journal.part_files)), strict=True)
        parts = tuple(read_archive(folder.part(number), _PART, Stored, part) for number, part in tasks)
        with refusing_damage(folder.journal, _JOURNAL):
            return Unpacker(WorkspaceFile(journal.outline, parts)).work(rebuilding)


def _computer_name() -> bytes:
    return socket.gethostname().encode(errors="replace")


def _is_open_elsewhere(folder: Path) -> bool:
    sign = folder / _COMPUTER
    try:
        return sign.read_bytes() != _computer_name() and time.time() - sign.stat().st_mtime < LONGEST_SILENCE
    except OSError:
        return False


def _abandoned_work(folder: Folder) -> AbandonedWork:
    """Unreadable work is listed too: restoring it reports the error, and only the user may discard it."""
    try:
        description = read_archive(folder.journal, _JOURNAL, Journal).description
    except UserError:
        description = "unknown data"
    return AbandonedWork(folder, description, folder.journal.stat().st_mtime)


def _about(work: Work) -> str:
    counts = {"step": len(work.document.recipe.steps), "run": len(work.runs)}
    extent = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return (work.document.source.name[:80] or "unnamed data") + (f", with {extent}" if extent else "")
