"""The open data: what was read, the recipe applied to it, and undo."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.base import Filter
from explorer.filters.edits.attributes import ChooseClass
from explorer.filters.recipe import Recipe
from explorer.formats.fixable import FixableError
from explorer.formats.reading import ImportOptions, Reading, read, read_text
from explorer.formats.writing import save
from explorer.workspace.jobs import Failed, Jobs
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.reimport.rereading import read_again
from explorer.workspace.saving import SAVING, queue_saving

_Links = dict[str, Callable[[], None]]

_EDITING = "editing"
LOADING = "loading"
"""The queue for every job that replaces the open data, so that the latest request wins."""


@dataclass(frozen=True, eq=False)
class OpenData:
    source: Dataset
    """The data as read. Learners get this and the recipe, because `data` was fitted on every row."""
    data: Dataset
    """The data after the recipe."""
    recipe: Recipe = Recipe()
    reading: Reading | None = None
    path: Path | None = None
    pasted_text: str | None = None
    earlier: tuple[Recipe | OpenData, ...] = ()
    """The undo history. An item is a recipe, or the whole data if the import options changed."""
    later: tuple[Recipe | OpenData, ...] = ()

    def moved_to(self, version: Recipe | OpenData) -> tuple[OpenData, Recipe | OpenData]:
        """Return this data at another version, and the version that returns to the present one."""
        if isinstance(version, Recipe):
            return replace(self, recipe=version), self.recipe
        return version, replace(self, earlier=(), later=())


class Document(Observed[OpenData | None]):
    def __init__(self, jobs: Jobs, problem: Observed[Problem | None]) -> None:
        super().__init__(None)
        self.before_discarding: Callable[[Callable[[], None]], None] = lambda proceed: proceed()
        """Asks about unsaved edits, and calls its argument if they may be discarded."""
        self.before_replacing: Callable[[Callable[[], None]], None] = lambda proceed: proceed()
        """Asks about a hand-built tree, and calls its argument if the tree may be discarded."""
        self._jobs = jobs
        self._problem = problem
        self._saved = Recipe()
        self._pending: OpenData | None = None

    def open(self, path: Path, options: ImportOptions | None = None) -> None:
        def work(progress: Progress) -> OpenData:
            reading = read(path, options or ImportOptions(), progress)
            return OpenData(reading.data, indexed(reading.data), reading=reading, path=path.absolute())

        links = partial(_links, partial(self.open, path), options)
        self.load(f"Reading {path.name}", work, path, links=links)

    def paste(self, text: str, options: ImportOptions | None = None) -> None:
        def work(progress: Progress) -> OpenData:
            reading = read_text(text, options or ImportOptions(), progress)
            return OpenData(reading.data, indexed(reading.data), reading=reading, pasted_text=text)

        links = partial(_links, partial(self.paste, text), options)
        self.load("Reading the pasted cells", work, links=links)

    def change_import_options(self, options: ImportOptions) -> None:
        """Read the open data again, and keep its class and its recipe. One step of undo."""
        if (before := self._pending or self.value) is None:
            return

        def done(outcome: tuple[OpenData, str]) -> None:
            (loaded, message), now = outcome, self._pending or self.value
            if now is None or now.source is not before.source:
                return
            if now.recipe != before.recipe:  # edited while the file was read
                self.change_import_options(options)
                return
            _, back = now.moved_to(loaded)
            self.adopt(replace(loaded, earlier=(*now.earlier, back)), self._saved)
            self._problem.set(Problem(message) if message else None)

        title = f"Reading {before.path.name if before.path else 'the pasted cells'}"
        self._jobs.latest(LOADING, title, partial(_with_options, before, options), done)

    def load(
        self,
        title: str,
        work: Callable[[Progress], OpenData],
        path: Path | None = None,
        then: Callable[[], None] = lambda: None,
        links: Callable[[BaseException], _Links] = lambda error: {},
    ) -> None:
        """Replace the open data by what `work` gives, and call `then`.

        If it fails, the open data stays, and the message offers the `links` for that error.
        """

        def replace_data(loaded: OpenData) -> None:
            self.adopt(loaded, saved=loaded.recipe)
            then()

        def done(loaded: OpenData) -> None:
            # Ask only after reading, so that edits made meanwhile count and a bad file asks nothing.
            ask_about_edits = partial(self.confirm_discarding_edits, lambda: replace_data(loaded))
            if self.value and self.value.source is loaded.source:
                ask_about_edits()
            else:
                self.before_replacing(ask_about_edits)

        def failed(error: BaseException) -> None:
            if not isinstance(error, Cancelled):
                problem = Problem.of(error, path if path and path.exists() else None)
                self._problem.set(replace(problem, links=links(error)))

        self._jobs.latest(LOADING, title, work, done, failed)

    def adopt(self, loaded: OpenData, saved: Recipe) -> None:
        """Replace the open data without asking. `saved` is the recipe that counts as saved."""
        self._jobs.drop(_EDITING)
        self._saved, self._pending = saved, None
        self._problem.set(None)
        self.set(loaded)

    @property
    def attribute_names(self) -> list[str]:
        return [attribute.name for attribute in self.value.data.attributes] if self.value else []

    @property
    def has_unsaved_edits(self) -> bool:
        return self.value is not None and _edits(self.recipe) not in ([], _edits(self._saved))

    def confirm_discarding_edits(self, proceed: Callable[[], None]) -> None:
        if self.has_unsaved_edits:
            self.before_discarding(proceed)
        else:
            proceed()

    def save(self, path: Path) -> None:
        """Write the data after the recipe. The file holds no steps, so they still count as unsaved."""
        if current := self.value:
            queue_saving(self._jobs, path, partial(save, current.data, path))

    @property
    def is_saving(self) -> bool:
        return self._jobs.is_busy(SAVING)

    def after_saving(self, proceed: Callable[[], None]) -> None:
        if self.is_saving:
            self._jobs.submit(SAVING, "Saving", lambda progress: None, lambda _: proceed())
        else:
            proceed()

    def mark_saved(self, saved: OpenData) -> None:
        if self.value and self.value.source is saved.source:
            self._saved = saved.recipe

    @property
    def recipe(self) -> Recipe:
        """The latest recipe, including a change that is still being applied."""
        latest = self._pending or self.value
        return latest.recipe if latest else Recipe()

    def set_recipe(self, recipe: Recipe, failed: Failed | None = None) -> None:
        """Apply a recipe as one step of undo. If it is refused, nothing changes."""
        if (latest := self._pending or self.value) and recipe != latest.recipe:
            self._apply(
                replace(latest, recipe=recipe, earlier=(*latest.earlier, latest.recipe), later=()), failed
            )

    def add_step(self, step: Filter, failed: Failed | None = None) -> None:
        self.set_recipe(Recipe((*self.recipe.steps, step)), failed)

    def choose_class(self, name: str, keep_numeric: bool = False) -> None:
        steps = self.recipe.steps
        kept = steps[:-1] if steps and isinstance(steps[-1], ChooseClass) else steps
        self.set_recipe(Recipe((*kept, ChooseClass(name) if keep_numeric else self.class_step(name))))

    def class_step(self, name: str) -> ChooseClass:
        """The step that makes this the class: a nominal one, if it may be a few whole numbers."""
        schema = self.value.source.schema if self.value else None
        place = schema.find(name) if schema else None
        return ChooseClass(
            name, nominal=bool(schema and place is not None and schema.may_hold_classes(place))
        )

    def undo(self) -> None:
        if (now := self._pending or self.value) and now.earlier:
            wanted, back = now.moved_to(now.earlier[-1])
            self._apply(replace(wanted, earlier=now.earlier[:-1], later=(*now.later, back)))

    def redo(self) -> None:
        if (now := self._pending or self.value) and now.later:
            wanted, back = now.moved_to(now.later[-1])
            self._apply(replace(wanted, earlier=(*now.earlier, back), later=now.later[:-1]))

    def _apply(self, wanted: OpenData, failed: Failed | None = None) -> None:
        def done(data: Dataset) -> None:
            self._pending = None
            self._problem.set(None)
            self.set(replace(wanted, data=data))

        def refused(error: BaseException) -> None:
            self._pending = None
            (failed or self._jobs.report)(error)

        self._pending = wanted
        self._jobs.latest(
            _EDITING,
            "Applying the recipe",
            lambda progress: indexed(wanted.recipe.fit(wanted.source, progress).data),
            done,
            refused,
        )


def _links(
    read_with: Callable[[ImportOptions], None], failed: ImportOptions | None, error: BaseException
) -> _Links:
    """A link for each change of the `failed` options that would mend the error."""
    remedies = error.remedies(failed or ImportOptions()) if isinstance(error, FixableError) else {}
    return {label: partial(read_with, options) for label, options in remedies.items()}


def _with_options(before: OpenData, options: ImportOptions, progress: Progress) -> tuple[OpenData, str]:
    origin, old = (
        before.path or before.pasted_text or "",
        before.reading or Reading(before.source, (), ImportOptions()),
    )
    reading, adapted, message = read_again(origin, old, before.recipe, options, progress)
    data = indexed(adapted.data)
    return OpenData(reading.data, data, adapted.recipe, reading, before.path, before.pasted_text), message


def indexed(data: Dataset) -> Dataset:
    """Build the index of attribute names on a worker, because it is slow with many attributes."""
    data.schema.find("")
    return data


def _edits(recipe: Recipe) -> list[Filter]:
    """The steps to ask about before they are discarded. Choosing the class is not one."""
    return [step for step in recipe.steps if not isinstance(step, ChooseClass)]
