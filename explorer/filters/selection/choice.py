"""Choosing attributes with an evaluator and a search. The tab, the filter and the learner call this."""

import itertools
from dataclasses import dataclass
from typing import cast

from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.selection.best_first import BestFirst
from explorer.filters.selection.evaluators import Evaluator, Scorer, SubsetEvaluator
from explorer.filters.selection.greedy_stepwise import GreedyStepwise
from explorer.filters.selection.ranker import Ranker, number_kept
from explorer.filters.selection.subset_search import Search, SearchPath, SubsetSearch


@dataclass(frozen=True)
class Chosen(Stored, tag="ChosenAttributes"):
    attributes: tuple[int, ...]
    """Those to keep, without the class: in the order of the ranking if there is one, or else of the data."""
    ranking: tuple[tuple[int, float], ...] | None = None
    """Each attribute that was ranked, kept or not, with its merit."""
    path: SearchPath | None = None
    """For a search through subsets."""

    def require_fits(self, schema: Schema) -> None:
        """For a choice that was read from a file."""
        ranked = [j for j, _ in self.ranking or ()]
        searched = [j for step in (self.path.steps if self.path else ()) for j in step.attributes]
        require({*self.attributes, *ranked, *searched} <= set(schema.predictors), "an attribute is missing")
        require(self.ranking is not None or self.path, "a choice of attributes has no ranking or search")


def usual_search(evaluator: Evaluator) -> Search:
    return Ranker() if isinstance(evaluator, Scorer) else BestFirst()


def are_matching(evaluator: Evaluator, search: Search) -> bool:
    return isinstance(evaluator, Scorer) == isinstance(search, Ranker)


def require_matching(evaluator: Evaluator, search: Search) -> None:
    if not are_matching(evaluator, search):
        advice = (
            "scores each attribute on its own: search with Ranker"
            if isinstance(evaluator, Scorer)
            else "judges subsets: search with BestFirst or GreedyStepwise"
        )
        raise OptionError(f"{evaluator.scheme_name()} {advice}, not {search.scheme_name()}")


def choose(evaluator: Evaluator, search: Search, data: Dataset, progress: Progress) -> Chosen:
    require_matching(evaluator, search)
    if data.schema.class_attribute.kind == "string":
        name = data.schema.class_attribute.name
        raise UnsuitableData(f"The class {name} is free text: make it nominal, or choose another class")
    if isinstance(search, Ranker):
        scores = cast(Scorer, evaluator).scores(data, progress)
        chosen = _best_of([(j, float(scores[j])) for j in search.rank(scores, data.schema)], search)
    else:
        chosen = _search(cast(SubsetEvaluator, evaluator), cast(SubsetSearch, search), data, progress)
    progress.report(1)
    return chosen


def _search(evaluator: SubsetEvaluator, search: SubsetSearch, data: Dataset, progress: Progress) -> Chosen:
    merit = evaluator.merit(data, progress)
    path = search.find(merit, data.schema, progress)
    if isinstance(search, GreedyStepwise) and search.ranks:
        ranking = [
            (min({*before.attributes} ^ {*after.attributes}), after.merit)
            for before, after in itertools.pairwise(path.steps)
        ]
        start = path.steps[0]
        if not search.backward:
            ranking = [(j, start.merit) for j in start.attributes] + ranking
        return _best_of(ranking, search, path)
    return Chosen(evaluator.completed(path.attributes, merit), None, path)


def _best_of(
    ranking: list[tuple[int, float]], search: Ranker | GreedyStepwise, path: SearchPath | None = None
) -> Chosen:
    count = number_kept([round(merit, 12) for _, merit in ranking], search.count, search.threshold)
    return Chosen(tuple(j for j, _ in ranking[:count]), tuple(ranking), path)
