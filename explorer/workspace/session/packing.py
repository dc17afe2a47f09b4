"""Converting the window's work to the contents of a file, and back. Both run on a worker."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, cast

from explorer.core.errors import DataError
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.data.dataset import Dataset
from explorer.evaluation.experiment.design import Design
from explorer.evaluation.run import Run
from explorer.evaluation.scores.scoring import Scoring
from explorer.filters.recipe import Recipe
from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading
from explorer.workspace.document import OpenData
from explorer.workspace.history import Entry, Setup
from explorer.workspace.session.contents import (
    Outline,
    SavedData,
    SavedDocument,
    SavedEntry,
    SavedSetup,
    SavedSource,
    SavedTab,
    WorkspaceFile,
    get_part,
)
from explorer.workspace.session.results import STORAGES, PreparedDataCache, StoredResult, TabStorage


class TabWork(NamedTuple):
    settings: tuple[Configurable, ...]
    views: tuple[str, ...]
    is_live: bool
    entries: tuple[Entry[Any], ...]
    shown: int | None


class Work(NamedTuple):
    """A snapshot of the user's work. Every part is immutable, so nothing is copied."""

    document: OpenData
    tabs: Mapping[str, TabWork]
    front_tab: str
    experiment: Design = Design()

    @property
    def runs(self) -> list[Entry[Any]]:
        """The kept entries, except for models that were opened from a file."""
        return [entry for tab in self.tabs.values() for entry in tab.entries if entry.setup]

    @property
    def others(self) -> list[Entry[Any]]:
        """The kept entries that would bring other data into a file: runs on it, and opened models."""
        entries = (entry for tab in self.tabs.values() for entry in tab.entries)
        return [
            entry for entry in entries if not (entry.setup and entry.setup.source is self.document.source)
        ]

    def without(self, left_out: Collection[Entry[Any]]) -> "Work":
        tabs = {
            title: tab._replace(entries=tuple(entry for entry in tab.entries if entry not in left_out))
            for title, tab in self.tabs.items()
        }
        return self._replace(tabs=tabs)


class Packer:
    def __init__(self, work: Work) -> None:
        self.originals: list[object] = []
        """What each part was made from: the same original always gives the same part."""
        self._parts: list[Stored] = []
        self._numbers: dict[object, int] = {}
        now = work.document
        source = self._source(now.source, now.path, now.reading.options if now.reading else None)
        earlier, later = _since_last_import(now.earlier), _since_last_import(now.later)
        document = SavedDocument(source, now.pasted_text, now.recipe, earlier, later)
        tabs = tuple(self._tab(title, tab, STORAGES[title]) for title, tab in work.tabs.items())
        self.file = WorkspaceFile(
            Outline(document, tabs, work.front_tab, work.experiment), tuple(self._parts)
        )

    def _tab(self, title: str, tab: TabWork, storage: TabStorage) -> SavedTab:
        entries = tuple(self._entry(entry, storage) for entry in tab.entries)
        return SavedTab(title, tab.settings, tab.views, tab.is_live, entries, tab.shown)

    def _entry(self, entry: Entry[Any], storage: TabStorage) -> SavedEntry:
        test_data = entry.result.test_data if isinstance(entry.result, Run) else None
        return SavedEntry(
            entry.number or 0,
            entry.seconds,
            self._setup(entry.setup) if entry.setup else None,
            self._part(entry, lambda entry: storage.store(entry.result)),
            None if test_data is None else self._part(test_data, SavedData.of),
        )

    def _setup(self, setup: Setup) -> SavedSetup:
        source = self._source(setup.source, setup.path, setup.import_options)
        return SavedSetup(source, setup.recipe, (setup.scheme, *setup.conditions), setup.file_stamps)

    def _source(self, data: Dataset, path: Path | None, options: ImportOptions | None) -> SavedSource:
        return SavedSource(self._part(data, SavedData.of), str(path) if path else None, options)

    def _part(self, original: Any, store: Callable[[Any], Stored]) -> int:
        if original not in self._numbers:
            self._numbers[original] = len(self._parts)
            self.originals.append(original)
            self._parts.append(store(original))
        return self._numbers[original]


class Unpacker:
    """Each object has passed its own `validate`. This class checks that they are consistent."""

    def __init__(self, file: WorkspaceFile) -> None:
        self._outline, self._cache = file.outline, PreparedDataCache()
        self._parts = [part.dataset() if isinstance(part, SavedData) else part for part in file.parts]

    def work(self, progress: Progress) -> Work:
        outline = self._outline
        opening, *rebuilding = progress.split([1, *(len(tab.entries) for tab in outline.tabs)])
        document = self._document(outline.document, opening)
        tabs = {tab.title: self._tab(tab, part) for tab, part in zip(outline.tabs, rebuilding, strict=True)}
        return Work(document, tabs, outline.front_tab, outline.experiment)

    def _document(self, saved: SavedDocument, progress: Progress) -> OpenData:
        source, path, options = self._source(saved.source)
        data = self._cache.prepared(source, saved.recipe, progress)
        reading = Reading(source, (), options) if options else None
        return OpenData(
            source, data, saved.recipe, reading, path, saved.pasted_text, saved.earlier, saved.later
        )

    def _tab(self, saved: SavedTab, progress: Progress) -> TabWork:
        if (storage := STORAGES.get(saved.title)) is None:
            raise DataError(f"the file has a tab {saved.title[:60]!r}, which this version of Fantail lacks")
        tasks = zip(saved.entries, progress.split(len(saved.entries)), strict=True)
        entries = tuple(self._entry(entry, storage, part) for entry, part in tasks)
        return TabWork(
            _checked_settings(saved.settings, storage), saved.views, saved.is_live, entries, saved.shown
        )

    def _entry(self, saved: SavedEntry, storage: TabStorage, progress: Progress) -> Entry[Any]:
        setup = self._setup(saved.setup, storage) if saved.setup else None
        test_data = None if saved.test_data is None else get_part(self._parts, saved.test_data, Dataset)
        found = StoredResult(get_part(self._parts, saved.result, Stored), setup, test_data, self._cache)
        result = storage.rebuild(found, progress)
        progress.report(1)
        return Entry(result, setup, saved.seconds, saved.number)

    def _setup(self, saved: SavedSetup, storage: TabStorage) -> Setup:
        source, path, options = self._source(saved.source)
        scheme, *conditions = _checked_settings(saved.settings, storage)
        return Setup(source, saved.recipe, scheme, tuple(conditions), path, options, saved.file_stamps)

    def _source(self, saved: SavedSource) -> tuple[Dataset, Path | None, ImportOptions | None]:
        path = Path(saved.path) if saved.path else None
        return get_part(self._parts, saved.data, Dataset), path, saved.import_options


def _since_last_import(versions: Sequence[Recipe | OpenData]) -> tuple[Recipe, ...]:
    """Undo and redo are saved only as far as a change of import options, which gives other data."""
    latest_first = takewhile(lambda version: isinstance(version, Recipe), reversed(versions))
    return cast(tuple[Recipe, ...], tuple(latest_first)[::-1])


def _checked_settings(settings: Sequence[Configurable], storage: TabStorage) -> tuple[Configurable, ...]:
    if storage.kinds[len(settings) :] == (Scoring,):  # files from 0.2.0 have no choice of score
        settings = (*settings, Scoring())
    fits = len(settings) == len(storage.kinds) and all(map(isinstance, settings, storage.kinds))
    require(fits, "a tab has the settings of another")
    return tuple(settings)
