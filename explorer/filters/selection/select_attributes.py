"""Keeping only the attributes that tell most about the class."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools
from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter
from explorer.core.progress import Progress
from explorer.core.text.option_strings import split_words
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Filter, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.selection.evaluators import CFS, EVALUATORS, Evaluator, InfoGain, Scorer

_RANKING = When(
    lambda values: isinstance(values.evaluator, Scorer), "CFS decides for itself how many to keep"
)
_USUAL_SEARCH = {"-D": "1", "-N": "5", "-S": "1"}


@dataclass(frozen=True)
class SelectAttributes(Filter):
    title = "Select attributes"
    summary = "Keeps the attributes that tell most about the class, best first."
    changes = ("selected",)
    shaped_by_class = True

    evaluator: Evaluator = parameter(
        InfoGain(),
        "evaluator",
        "-E",
        "Judge by",
        "How attributes are judged.",
        family=lambda: EVALUATORS,
        main=True,
    )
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
        chosen = self.evaluator.choose(data, self.count, self.threshold, progress)
        return Rewrite.keeping(data.schema, [*chosen, data.schema.chosen_class])

    def outline(self, schema: Schema) -> Transform:
        return AnyOf.keeping(schema, [*schema.predictors, schema.chosen_class])

    def describe(self) -> str:
        if not isinstance(self.evaluator, Scorer):
            return "Select the best subset (CFS)"
        name = self.evaluator.title
        by = name if name.startswith("OneR") else name.lower()
        return f"Select the best{f' {self.count}' * (self.count >= 0)} by {by}"


@dataclass(frozen=True, eq=False)
class AnyOf(Rewrite, tag="_AnyOf"):
    """The outline of a selection. Every attribute but the class counts as changed, as a fold may drop it."""

    @property
    def changed(self) -> Bools:
        return np.arange(len(self.origins)) != self.schema.class_index


@dataclass(frozen=True)
class AttributeSelection(SelectAttributes):
    """The same filter under Weka's name, with Weka's default and its option -S for the search."""

    listed = False

    evaluator: Evaluator = parameter(
        CFS(),
        "evaluator",
        "-E",
        "Judge by",
        "How attributes are judged.",
        family=lambda: EVALUATORS,
        main=True,
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        if "-S" not in words[:-1]:
            return words
        place = words.index("-S")
        name, *options = split_words(words[place + 1]) or [""]
        search, others = name.rsplit(".", 1)[-1], words[:place] + words[place + 2 :]
        if search == "Ranker":
            return [*others, "-N", "-1", *options]
        pairs = zip(options[::2], options[1::2], strict=False)
        if (
            search != "BestFirst"
            or len(options) % 2
            or any(_USUAL_SEARCH.get(f) != value for f, value in pairs)
        ):
            raise OptionError("Fantail searches only with Ranker, or with BestFirst -D 1 -N 5")
        return others
