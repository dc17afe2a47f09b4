"""Selecting attributes on all the rows, and again in each fold to see how steady the choice is."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Configurable, When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.folds import Fold, cross_validation_folds
from explorer.filters.recipe import Recipe
from explorer.filters.selection.choice import Chosen, choose, require_matching, usual_search
from explorer.filters.selection.evaluators import EVALUATORS, Evaluator
from explorer.filters.selection.searches import SEARCHES
from explorer.filters.selection.select_attributes import AttributeSelection
from explorer.filters.selection.subset_search import Search

_WITH_FOLDS = When(lambda values: values.in_folds, "The attributes are selected once, on all the rows")


@dataclass(frozen=True)
class SelectionMode(Configurable):
    title = "Selection mode"
    summary = "Whether the selection is repeated in folds."

    in_folds: bool = parameter(
        False,
        "crossValidate",
        "-cross-validate",
        "Repeat in each fold",
        "Selects again on each training fold, and counts how often each attribute is chosen.",
        main=True,
    )
    folds: int = parameter(10, "folds", "-x", "Folds", "How many folds.", low=2, applies=_WITH_FOLDS)
    seed: int = seed_parameter(1, "-n", _WITH_FOLDS)


class AcrossFolds(NamedTuple):
    """How one attribute fared. The merit and the rank are NaN unless the search ranks."""

    times_chosen: int
    mean_merit: float
    merit_deviation: float
    mean_rank: float
    rank_deviation: float


@dataclass(frozen=True, eq=False)
class SelectionRun:
    evaluator: Evaluator
    search: Search
    mode: SelectionMode
    recipe: Recipe
    data: Dataset
    """As the recipe leaves it."""
    chosen: Chosen
    """On all the rows."""
    in_folds: tuple[Chosen, ...]

    @classmethod
    def of(
        cls,
        evaluator: Evaluator,
        search: Search,
        mode: SelectionMode,
        recipe: Recipe,
        data: Dataset,
        progress: Progress,
    ) -> SelectionRun:
        """`data` has been through the recipe."""
        require_matching(evaluator, search)
        if data.schema.class_index is None:
            raise UnsuitableData("No class is chosen: choose the attribute to predict")
        if not data.with_known_class().weights.any():
            raise UnsuitableData(f"No row has a value for the class {data.schema.class_attribute.name}")
        if not data.schema.predictors:
            raise UnsuitableData("There is no attribute to select: the data has only the class, or free text")
        folds = (
            cross_validation_folds(data, mode.folds, mode.seed, Progress(progress)) if mode.in_folds else []
        )

        def work(task: tuple[Fold | None, Progress]) -> Chosen:
            fold, part = task
            return choose(evaluator, search, data.take(fold.training()) if fold else data, part)

        chosen, *in_folds = parallel_map(
            work, zip([None, *folds], progress.split(len(folds) + 1), strict=True)
        )
        return cls(evaluator, search, mode, recipe, data, chosen, tuple(in_folds))

    @property
    def selected(self) -> list[str]:
        """The names of the attributes that are kept, without the class."""
        return [self.data.attributes[j].name for j in self.chosen.attributes]

    @property
    def ranking(self) -> list[tuple[str, float]]:
        """Each attribute's name and merit. It is empty unless the search ranks."""
        return [(self.data.attributes[j].name, merit) for j, merit in self.chosen.ranking or ()]

    @property
    def merit(self) -> float | None:
        """That of the subset that the search found. An error is negative."""
        return self.chosen.path.merit if self.chosen.path and self.chosen.ranking is None else None

    @cached_property
    def across_folds(self) -> dict[str, AcrossFolds]:
        """By attribute, in the data's order. It is empty if there were no folds."""
        if not self.in_folds:
            return {}
        times = np.zeros(len(self.data.attributes), np.int64)
        merits, ranks = np.full((2, len(times), len(self.in_folds)), np.nan)
        for fold, chosen in enumerate(self.in_folds):
            times[list(chosen.attributes)] += 1
            for rank, (j, merit) in enumerate(chosen.ranking or (), 1):
                merits[j, fold], ranks[j, fold] = merit, rank
        with np.errstate(invalid="ignore", over="ignore"):
            figures = np.column_stack([merits.mean(1), merits.std(1), ranks.mean(1), ranks.std(1)]).tolist()
        return {
            self.data.attributes[j].name: AcrossFolds(int(times[j]), *figures[j])
            for j in self.data.schema.predictors
        }

    @property
    def step(self) -> AttributeSelection:
        """The step of a recipe that selects in this way. A test fits it again in each fold."""
        return AttributeSelection.of(self.evaluator, self.search)

    @property
    def notes(self) -> list[str]:
        notes = self.evaluator.notes()
        if self.in_folds and any(step.shaped_by_class for step in self.recipe.steps):
            notes.append("The recipe has seen the class of all the rows, so the folds may agree too well.")
        return notes


def select(
    data: Dataset,
    evaluator: Evaluator | str = "CFS",
    search: Search | str | None = None,
    folds: int | None = None,
    seed: int = 1,
    recipe: Recipe | None = None,
    progress: Progress | None = None,
) -> SelectionRun:
    """The search is by default Ranker or BestFirst, whichever suits the evaluator."""
    evaluator = EVALUATORS.parse(evaluator) if isinstance(evaluator, str) else evaluator
    search = SEARCHES.parse(search) if isinstance(search, str) else search or usual_search(evaluator)
    mode = SelectionMode() if folds is None else SelectionMode(True, folds, seed)
    recipe, (preparing, selecting) = recipe or Recipe(), (progress or Progress()).split([1, 19])
    return SelectionRun.of(evaluator, search, mode, recipe, recipe.fit(data, preparing).data, selecting)
