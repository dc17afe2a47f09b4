"""Keeping only the attributes that tell most about the class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.parameters import When, parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Filter, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.selection.best_first import BestFirst
from explorer.filters.selection.choice import choose, require_matching
from explorer.filters.selection.evaluators import (
    CFS,
    EVALUATORS,
    Evaluator,
    InfoGain,
    Scorer,
    evaluator_parameter,
)
from explorer.filters.selection.ranker import Ranker, ignored_parameter
from explorer.filters.selection.searches import SEARCHES, SUBSET_SEARCHES
from explorer.filters.selection.subset_search import Search, SubsetSearch

_RANKING = When(lambda values: isinstance(values.evaluator, Scorer), "The search decides how many to keep")
_SEARCHING = When(lambda values: not isinstance(values.evaluator, Scorer), "Scores need only be ranked")


@dataclass(frozen=True)
class SelectAttributes(Filter):
    title = "Select attributes"
    summary = "Keeps the attributes that tell most about the class, best first."
    changes = ("selected",)
    shaped_by_class = True

    evaluator: Evaluator = evaluator_parameter(InfoGain())
    count: int = parameter(
        10,
        "numToSelect",
        "-N",
        "How many",
        "The most attributes to keep, besides the class. −1 keeps all that pass the threshold.",
        low=-1,
        slider=(1, 30),
        main=True,
        applies=_RANKING,
    )
    threshold: float = parameter(
        -1.0,
        "threshold",
        "-T",
        "Score above",
        "Keeps only attributes that score more than this.",
        applies=_RANKING,
    )

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        return Rewrite.keeping(data.schema, [*self._choose(data, progress), data.schema.chosen_class])

    def _choose(self, data: Dataset, progress: Progress) -> Sequence[int]:
        if not isinstance(self.evaluator, Scorer):
            return choose(self.evaluator, BestFirst(), data, progress).attributes
        scores = self.evaluator.scores(data, progress).round(12)  # so that rounding errors do not break ties
        ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > self.threshold)]
        return ranked[: None if self.count < 0 else self.count].tolist()

    def outline(self, schema: Schema) -> Transform:
        return AnyOf.keeping(schema, [*schema.predictors, schema.chosen_class])

    def describe(self) -> str:
        if not isinstance(self.evaluator, Scorer):
            return f"Select the best subset ({'CFS' if isinstance(self.evaluator, CFS) else 'wrapper'})"
        name = self.evaluator.title
        by = name if name.startswith(("OneR", "ReliefF")) else name.lower()
        return f"Select the best{f' {self.count}' * (self.count >= 0)} by {by}"


@dataclass(frozen=True, eq=False)
class AnyOf(Rewrite, tag="_AnyOf"):
    """The outline of a selection. Every attribute but the class counts as changed, as a fold may drop it."""

    @property
    def changed(self) -> Bools:
        return np.arange(len(self.origins)) != self.schema.class_index


@dataclass(frozen=True)
class AttributeSelection(SelectAttributes):
    """The filter under Weka's name. It has Weka's default, any search, and Weka's order for equal scores."""

    listed = False

    evaluator: Evaluator = evaluator_parameter(CFS())
    subset_search: SubsetSearch = parameter(
        BestFirst(),
        "search",
        "-S",
        "Search",
        "How subsets are tried.",
        family=lambda: SUBSET_SEARCHES,
        main=True,
        applies=_SEARCHING,
    )
    ignored: tuple[str, ...] = ignored_parameter(_RANKING)

    @classmethod
    def of(cls, evaluator: Evaluator, search: Search) -> Self:
        if isinstance(search, Ranker):
            return cls(evaluator, search.count, search.threshold, ignored=search.ignored)
        return cls(evaluator, subset_search=cast(SubsetSearch, search))

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        """A Ranker's options are this filter's own."""
        if "-S" not in words[:-1]:
            return words
        place = words.index("-S")
        search = SEARCHES.parse(words[place + 1])
        evaluator = EVALUATORS.parse(words[words.index("-E") + 1]) if "-E" in words[:-1] else CFS()
        require_matching(evaluator, search)
        if not isinstance(search, Ranker):
            return words
        return [*words[:place], "-N", "-1", *search.option_words(), *words[place + 2 :]]

    def _choose(self, data: Dataset, progress: Progress) -> Sequence[int]:
        ranker = Ranker(self.count, self.threshold, self.ignored)
        search = ranker if isinstance(self.evaluator, Scorer) else self.subset_search
        return choose(self.evaluator, search, data, progress).attributes
