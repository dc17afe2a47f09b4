"""Weka's FilteredClassifier: one step of a recipe and a learner, as a single learner."""

from dataclasses import dataclass

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.base import Chain, Filter
from explorer.filters.formula_columns import refuse_formulas_of_class
from explorer.filters.recipe import Recipe
from explorer.filters.registry import FILTERS
from explorer.learners.base import Learner, Model
from explorer.learners.ensembles.base import reseeded
from explorer.learners.registry import LEARNERS
from explorer.learners.row_seed import generator_from_row
from explorer.learners.wrappers.pipeline_model import PipelineModel


@dataclass(frozen=True)
class FilteredClassifier(Learner):
    title = "Learner after a filter"
    summary = "Fits a filter to the training rows, and a learner to what comes out."
    listed = False
    predicts_numbers = True
    harmless_options = {"-doNotCheckForModifiedClassAttribute": 0}

    filter: Filter = parameter(
        FILTERS.parse("SupervisedDiscretize"),
        "filter",
        "-F",
        "Filter",
        "The step that prepares the rows.",
        family=lambda: FILTERS,
        main=True,
    )
    learner: Learner = parameter(
        LEARNERS.parse("J48"),
        "classifier",
        "-W",
        "Learner",
        "The learner that is given the prepared rows.",
        family=lambda: LEARNERS,
        main=True,
    )
    seed: int = seed_parameter()

    def training_rows(self, data: Dataset) -> Dataset:
        return data  # a filter can learn from rows that have no class

    def learn(self, data: Dataset, progress: Progress) -> Model:
        preparing, learning = progress.split([1, 9])
        # As in Weka, the filter and the learner get seeds that depend on the rows, in place of their own.
        random = generator_from_row(data, self.seed)
        transform, prepared = Recipe((reseeded(self.filter, random),)).fit(data, preparing)
        if prepared.schema.class_attribute != data.schema.class_attribute:
            raise UnsuitableData(
                "FilteredClassifier cannot take a filter that changes the class: "
                f"make {self.filter} a step of the recipe"
            )
        refuse_formulas_of_class(transform, prepared.schema)
        inner = reseeded(self.learner, random).fit(prepared, learning)
        return PipelineModel(data.schema, inner, transform, data.schema, Chain())
