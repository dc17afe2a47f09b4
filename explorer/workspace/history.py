"""The results of a tab, in the order in which they were made. Nothing that is kept is ever overwritten."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from explorer.core.parameters import Configurable
from explorer.data.dataset import Dataset
from explorer.filters.recipe import Recipe
from explorer.formats.options import ImportOptions
from explorer.presentation.reports.reproduce import DataSource
from explorer.workspace.document import OpenData
from explorer.workspace.observed import Observed

Result = TypeVar("Result")


@dataclass(frozen=True)
class Setup:
    """Everything that determines a result. Equal setups give equal results."""

    source: Dataset
    recipe: Recipe
    scheme: Configurable
    conditions: tuple[Configurable, ...] = ()
    """The tab's other settings, such as the test and the costs."""
    path: Path | None = None
    import_options: ImportOptions | None = None
    file_stamps: tuple[tuple[int, int] | None, ...] = ()
    """A `file_stamp` for each file in the conditions, so that a changed test file is read again."""

    @classmethod
    def of(cls, data: OpenData, scheme: Configurable, conditions: tuple[Configurable, ...]) -> "Setup":
        options = data.reading.options if data.reading else None
        files = [getattr(each, p.field) for each in conditions for p in each.parameters() if p.role == "file"]
        return cls(
            data.source, data.recipe, scheme, conditions, data.path, options, tuple(map(file_stamp, files))
        )

    @property
    def origin(self) -> DataSource:
        return DataSource(self.source.schema, self.recipe, self.path, self.import_options)

    def with_scheme(self, scheme: Configurable) -> "Setup":
        return replace(self, scheme=scheme)

    def differs_only_in_scheme(self, other: "Setup") -> bool:
        return self.with_scheme(other.scheme) == other


def file_stamp(file: Path | str) -> tuple[int, int] | None:
    """The file's modification time and size, or None if it does not exist."""
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@dataclass(frozen=True, eq=False)
class Entry(Generic[Result]):
    result: Result
    setup: Setup | None = None
    """None for a result that came from a file."""
    seconds: float | None = None
    number: int | None = None
    """None for the live entry, which the next live result replaces."""

    @property
    def name(self) -> str:
        return "Live" if self.number is None else f"Run {self.number}"


class History(Generic[Result]):
    def __init__(self) -> None:
        self.entries: Observed[tuple[Entry[Result], ...]] = Observed(())
        """The kept entries, followed by the live entry if there is one."""
        self.shown: Observed[Entry[Result] | None] = Observed(None)
        self.chosen: Observed[tuple[Entry[Result], ...]] = Observed(())
        """The entries selected for comparison; empty unless there are several."""
        self._last_number = 0

    @property
    def kept(self) -> list[Entry[Result]]:
        return [entry for entry in self.entries.value if entry.number is not None]

    @property
    def live_entry(self) -> Entry[Result] | None:
        return next((entry for entry in self.entries.value[-1:] if entry.number is None), None)

    def find(self, setup: Setup) -> Entry[Result] | None:
        """The latest entry with this setup."""
        return next((entry for entry in reversed(self.entries.value) if entry.setup == setup), None)

    def keep(self, entry: Entry[Result], show: bool) -> None:
        """Number the entry and keep it. The live entry is removed if it has the same setup."""
        self._last_number = max([self._last_number, *(each.number or 0 for each in self.kept)]) + 1
        numbered, live = replace(entry, number=self._last_number), self.live_entry
        is_same = live is not None and live.setup == entry.setup
        show = show or (is_same and self.shown.value is live)
        self._change([*self.kept, numbered, *([live] if live and not is_same else [])], numbered, show)

    def start_from(self, kept: Sequence[Entry[Result]]) -> None:
        """Replace all the entries, and show none."""
        self._last_number = max((entry.number or 0 for entry in kept), default=0)
        self._change(list(kept), None, True)

    def show_live(self, entry: Entry[Result]) -> None:
        """Show a live result, in place of the last."""
        self._change([*self.kept, entry], entry, True)

    def substitute(self, successors: Mapping[Entry[Result], Entry[Result]]) -> None:
        """Put each entry's successor in its place in the list, in the selection and on show."""
        shown, chosen = self.shown.value, self.chosen.value
        self.entries.set(tuple(successors.get(entry, entry) for entry in self.entries.value))
        self.chosen.set(tuple(successors.get(entry, entry) for entry in chosen))
        self.shown.set(successors.get(shown, shown) if shown else None)

    def remove(self, *gone: Entry[Result] | None) -> None:
        if any(entry in gone for entry in self.entries.value):
            self._change([e for e in self.entries.value if e not in gone], None, self.shown.value in gone)

    def _change(self, entries: list[Entry[Result]], newest: Entry[Result] | None, show: bool) -> None:
        self.entries.set(tuple(entries))
        if show or any(entry not in entries for entry in self.chosen.value):
            self.chosen.set(())
        if show:
            self.shown.set(newest)
