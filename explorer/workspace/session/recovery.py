"""A copy of the work, kept up to date in the background, for the next launch to offer after a crash.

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
from functools import partial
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
from explorer.workspace.session.files import Keeper
from explorer.workspace.session.packing import Packer, Unpacker, Work

Unlock = Callable[[], None]
Lock = Callable[[Path], Unlock | None]
"""Locks a file until it is unlocked or the process ends. Gives None if a living process has it."""

DELAY = 1.0
"""Seconds between a change and its copy, so that a drag is written once."""
HEARTBEAT = 20.0
"""Seconds between a window's signs that it is still open."""
LONGEST_SILENCE = 120.0
"""Seconds without such a sign, after which a window on another computer has ended."""

_JOURNAL, _PART, _COMPUTER = "journal", "part", "computer"
_WRITING, _LOOKING = "writing", "looking"


@dataclass(frozen=True)
class Journal(Stored, tag="Journal"):
    outline: Outline
    part_files: tuple[int, ...]
    description: str


class Folder(NamedTuple):
    """One that this window has locked."""

    path: Path
    unlock: Unlock

    @property
    def journal(self) -> Path:
        return self.path / _JOURNAL

    def part(self, number: int) -> Path:
        return self.path / f"{_PART}-{number}"

    def show_life(self) -> None:
        with suppress(OSError):  # the next copy reports a folder that cannot be written
            (self.path / _COMPUTER).write_bytes(_computer_name())

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.unlock()
        with suppress(OSError):
            self.path.with_suffix(".lock").unlink()


class Offer(NamedTuple):
    folder: Folder
    description: str
    moment: float


def usual_place() -> Path:
    return platformdirs.user_state_path("fantail", appauthor=False) / "recovery"


def lock_file(path: Path) -> Unlock | None:
    """What the file holds does not matter, so one that a crash left empty is no obstacle."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except OSError:
        return None
    return lock.release


class Recovery:
    def __init__(self, keeper: Keeper, deliver: Deliver, place: Path, lock: Lock) -> None:
        self.offer: Observed[Offer | None] = Observed(None)
        """The latest work that a window left behind."""
        self.trouble: Observed[Problem | None] = Observed(None)
        """Why the copy is not up to date. Set once for a spell of failures."""
        self.jobs = Jobs(deliver, self._fail)
        """Apart from the user's, so that the status bar never shows them and Stop never reaches them."""
        self._keeper, self._place, self._lock = keeper, place, lock
        self._folder: Folder | None = None
        self._restored: list[Folder] = []
        self._part_files: dict[object, int] = {}
        self._file_numbers = itertools.count()
        self._is_stale = self._is_closed = False
        self._unsure: list[Path] = []
        """Folders whose windows seemed to be open on another computer at the last look."""
        keeper.watch(self._note_change)
        self._look()

    def restore(self) -> None:
        """The old folder stays until this window's own copy is whole."""
        if offer := self.offer.value:

            def adopted() -> None:
                self._restored.append(offer.folder)
                self.offer.set(None)

            self._keeper.load("Restoring your work", lambda p: self._read(offer.folder, p), then=adopted)

    def discard(self) -> None:
        if offer := self.offer.value:
            self.offer.set(None)
            offer.folder.remove()
            self._look()

    def put_off(self) -> None:
        """Leave the offer to the next launch."""
        if offer := self.offer.value:
            self.offer.set(None)
            offer.folder.unlock()

    def beat(self) -> None:
        """Call every HEARTBEAT seconds. It also offers the work of a window that has since gone silent."""
        if self._is_closed or self.jobs.is_busy(_LOOKING):
            return
        held = [self._folder, *self._restored, self.offer.value.folder if self.offer.value else None]
        for folder in filter(None, held):
            self.jobs.queue(_LOOKING, "", partial(_show_life, folder), lambda _: None)
        if self._unsure and self.offer.value is None:
            self._look(self._unsure)

    def close(self) -> None:
        self._is_closed = True
        self.jobs.close(patience=1)
        self.put_off()
        for folder in filter(None, [self._folder, *self._restored]):
            folder.remove()

    def _note_change(self) -> None:
        self._is_stale = True
        if not (self._is_closed or self.jobs.is_busy(_WRITING)):
            due = time.monotonic() + DELAY
            self.jobs.queue(_WRITING, "", lambda progress: wait_until(due, progress), lambda _: self._copy())

    def _copy(self) -> None:
        work, superseded, self._is_stale = self._keeper.work, list(self._restored), False

        def done(_: None) -> None:
            self.trouble.set(None)
            for folder in superseded:
                self._restored.remove(folder)
                folder.remove()
            if self._is_stale:
                self._note_change()

        if work:
            self.jobs.queue(_WRITING, "", lambda progress: self._write(work, progress), done)

    def _fail(self, error: BaseException) -> None:
        """The next change tries again."""
        if self.trouble.value is None:
            problem = Problem.of(error)
            advice = "Your work could not be copied in case of a crash, so save it yourself."
            self.trouble.set(Problem(f"{advice} {problem.message}", problem.details))

    def _write(self, work: Work, progress: Progress) -> None:
        folder, packer = self._own_folder(), Packer(work, self._keeper.tabs)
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
            # Locked before it exists, so that no other window takes it for abandoned.
            self._folder = self._folder or self._locked(self._place / secrets.token_hex(8))
            if self._folder:
                self._folder.path.mkdir(0o700, exist_ok=True)
                self._folder.show_life()
                return self._folder
        except OSError as error:
            raise UserError(f"Cannot write {self._place}: {error.strerror}") from error
        raise UserError(f"Cannot write in {self._place}")

    def _locked(self, path: Path) -> Folder | None:
        unlock = self._lock(path.with_suffix(".lock"))
        return Folder(path, unlock) if unlock else None

    def _look(self, among: list[Path] | None = None) -> None:
        self.jobs.queue(_LOOKING, "", lambda progress: self._latest_abandoned(among), self.offer.set)

    def _latest_abandoned(self, among: list[Path] | None) -> Offer | None:
        offers, paths = [], among or list(self._place.glob("*/"))
        self._unsure = [path for path in paths if _is_open_elsewhere(path)]
        for folder in filter(None, (self._locked(path) for path in paths if path not in self._unsure)):
            if folder.journal.exists():
                offers.append(_offer_of(folder))
            else:  # its window ended before the first copy was whole
                folder.remove()
        offers.sort(key=lambda offer: offer.moment)
        for offer in offers[:-1]:
            offer.folder.unlock()
        return offers[-1] if offers else None

    def _read(self, folder: Folder, progress: Progress) -> Work:
        journal = read_archive(folder.journal, _JOURNAL, Journal)
        reading, reviving = progress.split(2)
        tasks = zip(journal.part_files, reading.split(len(journal.part_files)), strict=True)
        parts = tuple(read_archive(folder.part(number), _PART, Stored, part) for number, part in tasks)
        with refusing_damage(folder.journal, _JOURNAL):
            return Unpacker(WorkspaceFile(journal.outline, parts), self._keeper.tabs).work(reviving)


def _computer_name() -> bytes:
    return socket.gethostname().encode(errors="replace")


def _show_life(folder: Folder, progress: Progress) -> None:
    folder.show_life()


def _is_open_elsewhere(folder: Path) -> bool:
    sign = folder / _COMPUTER
    try:
        return sign.read_bytes() != _computer_name() and time.time() - sign.stat().st_mtime < LONGEST_SILENCE
    except OSError:
        return False


def _offer_of(folder: Folder) -> Offer:
    """One that cannot be read is offered too: restoring it says why, and only the user may discard it."""
    try:
        description = read_archive(folder.journal, _JOURNAL, Journal).description
    except UserError:
        description = "unknown data"
    return Offer(folder, description, folder.journal.stat().st_mtime)


def _about(work: Work) -> str:
    counts = {"step": len(work.document.recipe.steps), "run": len(work.runs)}
    extent = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return (work.document.source.name[:80] or "unnamed data") + (f", with {extent}" if extent else "")
