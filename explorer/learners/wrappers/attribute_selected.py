"""Weka's AttributeSelectedClassifier: select attributes on the training rows, then learn from only those."""

from dataclasses import dataclass

from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.base import Chain, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.selection.best_first import BestFirst
from explorer.filters.selection.choice import Chosen, choose, require_matching
from explorer.filters.selection.evaluators import CFS, Evaluator, evaluator_parameter
from explorer.filters.selection.searches import SEARCHES
from explorer.filters.selection.subset_search import Search
from explorer.filters.selection.text import choice_text
from explorer.learners.base import Learner, Model
from explorer.learners.registry import LEARNERS
from explorer.learners.sections import Section
from explorer.learners.selection_working import choice_sections
from explorer.learners.wrappers.pipeline_model import PipelineModel


@dataclass(frozen=True)
class AttributeSelectedClassifier(Learner):
    title = "Learner on selected attributes"
    summary = "Selects attributes on the training rows alone, and gives only those to a learner."
    predicts_numbers = True

    evaluator: Evaluator = evaluator_parameter(CFS())
    search: Search = parameter(
        BestFirst(),
        "search",
        "-S",
        "Search",
        "Ranker for a score of each attribute; another search for the merit of a subset.",
        family=lambda: SEARCHES,
        main=True,
    )
    learner: Learner = parameter(
        LEARNERS.parse("J48"),
        "classifier",
        "-W",
        "Learner",
        "The learner that is given the selected attributes.",
        family=lambda: LEARNERS,
        main=True,
    )

    def check_combination(self) -> None:
        require_matching(self.evaluator, self.search)

    def refusal(self, data: Dataset) -> str | None:
        """The learner sees only some of the attributes, so it is asked about the class alone."""
        return super().refusal(data) or self.learner.refusal(data.select([data.schema.chosen_class]))

    def learn(self, data: Dataset, progress: Progress) -> Model:
        selecting, reducing, learning = progress.split([10, 1, 10])
        chosen = choose(self.evaluator, self.search, data, selecting)
        reduction = Rewrite.keeping(data.schema, [*chosen.attributes, data.schema.chosen_class])
        inner = self.learner.fit(reduction.apply(data, reducing), learning)
        text = choice_text(self.evaluator, self.search, data.schema, chosen)
        return AttributeSelectedModel(data.schema, inner, reduction, data.schema, Chain(), chosen, text)


@dataclass(frozen=True, eq=False)
class AttributeSelectedModel(PipelineModel, tag="AttributeSelectedModel"):
    chosen: Chosen
    selection_text: str

    def split_recipe(self) -> tuple[Transform, Model]:
        """The selection is part of the model, so the report and the working show it."""
        return Chain(), self

    def __str__(self) -> str:
        return f"AttributeSelectedClassifier:\n\n{self.selection_text}\n\nClassifier Model\n{self.inner}"

    def notes(self, data: Dataset) -> list[str]:
        return [*Model.notes(self, data), *super().notes(data)]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return [*choice_sections(self.chosen, self.schema), *super().working(data, progress)]

    def validate(self) -> None:
        super().validate()
        self.chosen.require_fits(self.schema)
