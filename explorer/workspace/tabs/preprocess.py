"""The state of the Preprocess tab: the step that is being tried, and the preview of its result."""

from dataclasses import dataclass, replace

from explorer.core.errors import Cancelled
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Filter
from explorer.filters.edit_order import TooLate
from explorer.filters.edits.expressions import AddExpression, FormulaEdit
from explorer.filters.edits.rows import SetCells
from explorer.filters.formulas.syntax import FormulaError
from explorer.filters.recipe import Recipe
from explorer.presentation.formula_examples import Example, formula_examples
from explorer.workspace.document import OpenData, indexed
from explorer.workspace.observed import Observed
from explorer.workspace.problem import Problem
from explorer.workspace.shared_state import SharedState

_PREVIEW = "preview"


@dataclass(frozen=True, eq=False)
class Draft:
    step: Filter
    place: int
    is_new: bool
    """True if the step is inserted at `place`; False if it replaces the step there."""
    before: Dataset | None = None
    """The data that the step is given, once that is known."""

    def within(self, recipe: Recipe) -> Recipe:
        return Recipe(
            (*recipe.steps[: self.place], self.step, *recipe.steps[self.place + (not self.is_new) :])
        )


@dataclass(frozen=True, eq=False)
class Refusal:
    message: str
    remedy: Draft | None = None
    """The same edit, at a position in the recipe where it leaks no test data."""
    mistake: FormulaError | None = None
    """A mistake in the formula that is being typed, which its own control shows."""


class PreprocessState:
    def __init__(self, workspace: SharedState) -> None:
        self.draft: Observed[Draft | None] = Observed(None)
        self.refusal: Observed[Refusal | None] = Observed(None)
        self.shown: Observed[Dataset | None] = Observed(None)
        """The open data or, while there is a draft that works, its preview."""
        self.examples: Observed[tuple[Example, ...]] = Observed(())
        """The first results of the formula that is being typed."""
        self.chosen: Observed[tuple[str, ...]] = Observed(())
        """The names of the selected attributes. The first is shown in detail."""
        self._workspace, self._document = workspace, workspace.document
        self._open: OpenData | None = None
        self._applied: Recipe | None = None
        self._place = 0
        workspace.document.watch(self._follow_document)
        self._follow_document()

    @property
    def is_previewing(self) -> bool:
        return self._open is not None and self.shown.value is not self._open.data

    def focus(self, schema: Schema) -> int:
        """The attribute to show: the first selected, or one derived from it, or the one at its position."""
        for name in self.chosen.value[:1]:
            if (index := schema.find(name)) is not None:
                self._place = index
                return index
            prefix = f"{name}="
            made = (j for j, a in enumerate(schema.attributes) if a.name.startswith(prefix))
            return next(made, min(self._place, len(schema.attributes) - 1))
        return next(iter(schema.predictors), 0)  # not a column of IDs, whose picture says nothing

    def begin(self, scheme: type[Filter]) -> None:
        """Try a new step at the end. An edit starts out on the chosen attributes."""
        if self._open is None:
            return
        schema, step = self._open.data.schema, scheme()
        if not scheme.learns:
            focused = schema.attributes[self.focus(schema)]
            present = [schema.attributes[j] for j in map(schema.find, self.chosen.value) if j is not None]
            names = [a.name for a in present or [focused] if a.kind in scheme.kinds]
            if isinstance(step, FormulaEdit):
                step = step.replace(expression="")
            elif "attribute" in step.values():
                suiting = (a.name for a in schema.attributes if a.kind in scheme.kinds)
                step = step.replace(attribute=names[0] if names else next(suiting, focused.name))
            elif "attributes" in step.values():
                step = step.replace(attributes=tuple(names))
        self.propose(Draft(step, len(self._open.recipe.steps), True, self._open.data))

    def change(self, place: int) -> None:
        if self._open:
            self.propose(Draft(self._open.recipe.steps[place], place, False))

    def revise(self, step: Filter) -> None:
        if draft := self.draft.value:
            old, new = draft.step.values(), step.values()
            if "labels" in new and old.get("attribute", new["attribute"]) != new["attribute"]:
                step = step.replace(labels=())  # they were the other attribute's
            self.propose(replace(draft, step=step))

    def propose(self, draft: Draft) -> None:
        if (current := self._open) is None:
            return
        self.draft.set(draft)
        if draft.before is None:
            self.refusal.set(None)
            self._workspace.jobs.latest(
                _PREVIEW,
                "Previewing",
                lambda progress: (
                    Recipe(current.recipe.steps[: draft.place]).fit(current.source, progress).data
                ),
                lambda before: self.propose(replace(draft, before=before)),
                self.refuse,
            )
            return

        step, before = draft.step, draft.before

        def work(progress: Progress) -> tuple[Dataset, tuple[Example, ...]]:
            preview = indexed(_preview(draft, current, progress))
            if isinstance(step, FormulaEdit):
                return preview, formula_examples(step, before, Progress(progress))
            return preview, ()

        def show(found: tuple[Dataset, tuple[Example, ...]]) -> None:
            preview, examples = found
            self.refusal.set(None)
            self.examples.set(examples)
            self.shown.set(preview)
            if isinstance(step, AddExpression):
                self.chosen.set((step.new_name,))

        self._workspace.jobs.latest(_PREVIEW, "Previewing", work, show, self.refuse)

    def apply(self) -> None:
        if self.draft.value and self._open:
            self._applied = self.draft.value.within(self._open.recipe)
            if self._applied == self._open.recipe:
                self.cancel()
            else:
                self._document.set_recipe(self._applied, self.refuse)

    def cancel(self) -> None:
        self._workspace.jobs.drop(_PREVIEW)
        self._applied = None
        self.draft.set(None)
        self.examples.set(())
        self.refusal.set(None)
        self.shown.set(self._open.data if self._open else None)

    def add(self, *steps: Filter) -> None:
        self._set([*self._document.recipe.steps, *steps])

    def set_cell(self, row_id: int, attribute: str, text: str) -> None:
        """Consecutive cell edits form one step, but each can be undone separately."""
        steps = list(self._document.recipe.steps)
        cells = steps.pop() if steps and isinstance(steps[-1], SetCells) else SetCells()
        assert isinstance(cells, SetCells)
        self._set([*steps, cells.with_cell(row_id, attribute, text)])

    def remove(self, places: range) -> None:
        if self._is_settled:
            self._set([step for place, step in enumerate(self._document.recipe.steps) if place not in places])

    def move(self, place: int, to: int) -> None:
        if self._is_settled:
            steps = list(self._document.recipe.steps)
            steps.insert(to, steps.pop(place))
            self._set(steps)

    @property
    def _is_settled(self) -> bool:
        """False while a change is being applied, when the list on screen differs from the recipe."""
        return self._open is not None and self._open.recipe == self._document.recipe

    def _set(self, steps: list[Filter]) -> None:
        self.cancel()
        self._document.set_recipe(Recipe(tuple(steps)), self.refuse)

    def refuse(self, error: BaseException) -> None:
        self._applied = None
        self.shown.set(self._open.data if self._open else None)
        if isinstance(error, Cancelled):
            return
        problem = Problem.of(error)
        if problem.details:
            self._workspace.problem.set(problem)
        self.examples.set(())
        self.refusal.set(Refusal(problem.message, self._remedy(error), self._mistake(error)))

    def _mistake(self, error: BaseException) -> FormulaError | None:
        step = self.draft.value.step if self.draft.value else None
        if isinstance(error, FormulaError) and isinstance(step, FormulaEdit):
            return error if error.formula == step.expression else None
        return None

    def _remedy(self, error: BaseException) -> Draft | None:
        steps = self._open.recipe.steps if self._open else ()
        if (
            isinstance(error, TooLate)
            and error.can_move
            and error.obstacle in steps
            and error.edit not in steps
        ):
            return Draft(error.edit, steps.index(error.obstacle), True)
        return None

    def _follow_document(self) -> None:
        """After an undo or a change of class, a draft at the end is tried again on the new data."""
        earlier, current, draft = self._open, self._document.value, self.draft.value
        self._open = current
        is_same_file = earlier and current and earlier.source is current.source
        if not is_same_file:
            self.chosen.set(())
        is_last = draft and earlier and draft.is_new and draft.place == len(earlier.recipe.steps)
        if draft and current and is_same_file and is_last and current.recipe != self._applied:
            self.propose(Draft(draft.step, len(current.recipe.steps), True, current.data))
        else:
            self.cancel()


def _preview(draft: Draft, current: OpenData, progress: Progress) -> Dataset:
    recipe = draft.within(current.recipe)
    if draft.before is not None and draft.step.learns and draft.place == len(recipe.steps) - 1:
        return Recipe((draft.step,)).fit(draft.before, progress).data  # the earlier steps need no refitting
    return recipe.fit(current.source, progress).data
