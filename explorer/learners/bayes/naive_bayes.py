"""NaiveBayes: multiply each class's prior by the likelihood of each value, as if they were independent.

Learning is counting labels and fitting curves. The product itself is `Likelihoods.posterior`.
"""

from dataclasses import dataclass
from typing import ClassVar

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data.dataset import Dataset
from explorer.filters.base import Transform
from explorer.filters.learned.discretize import SupervisedDiscretize
from explorer.learners.base import Learner, Model
from explorer.learners.bayes.densities import Densities
from explorer.learners.bayes.likelihoods import Likelihoods
from explorer.learners.bayes.text import printed_table
from explorer.learners.bayes.working import explanation, tables_and_curves
from explorer.learners.class_counts import label_counts
from explorer.learners.sections import Explanation, Section


@dataclass(frozen=True)
class NaiveBayes(Learner):
    """John and Langley (1995), "Estimating continuous distributions in Bayesian classifiers"."""

    title = "Naive Bayes"
    summary = "Multiplies the likelihoods of all attributes, as if they were independent."
    harmless_options: ClassVar = {"-O": 0}

    kernels: bool = parameter(
        False,
        "useKernelEstimator",
        "-K",
        "Kernel curves",
        "Model a numeric attribute by a small curve on each of its values, not by one normal curve.",
        main=True,
        applies=When(lambda values: not values.discretize, "Discretized attributes have no curves."),
    )
    discretize: bool = parameter(
        False,
        "useSupervisedDiscretization",
        "-D",
        "Discretize numbers",
        "Cut numeric attributes into the intervals that best tell the class, and count those.",
        main=True,
    )
    raw_counts: bool = parameter(
        False,
        "useRawCounts",
        "-raw-counts",
        "Raw counts",
        "Start counts at 0, not 1. A label never seen with a class then rules that class out.",
        main=True,
    )

    @property
    def weights_equal_repeats(self) -> bool:  # type: ignore[override]
        return not self.discretize  # the MDL test for a cut counts rows, not weights

    def check_combination(self) -> None:
        if self.kernels and self.discretize:
            raise OptionError("use either kernels (-K) or discretization (-D), not both")

    def learn(self, data: Dataset, progress: Progress) -> Model:
        schema, binning = data.schema, None
        if self.discretize:
            cutting, binning_rows, progress = progress.split([8, 1, 4])
            binning = SupervisedDiscretize().fit(data, cutting)
            data = binning.apply(data, binning_rows)
        counting, fitting = progress.split([1, 3])
        numeric = data.schema.predictors_by_kind[1]
        likelihoods = Likelihoods(
            data.schema,
            0.0 if self.raw_counts else 1.0,
            data.class_weights(),
            label_counts(data, counting),
            Densities.fit(data, self.kernels, fitting) if len(numeric) else None,
        )
        return NaiveBayesModel(schema, likelihoods, binning)


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(Model, tag="NaiveBayesModel"):
    stored_names: ClassVar = {"likelihoods": "evidence"}

    likelihoods: Likelihoods
    binning: Transform | None
    """With -D, the step that turns numbers into intervals."""

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        if self.binning:
            binning, progress = progress.split([1, 3])
            data = self.binning.apply(data, binning)
        return self.likelihoods.posterior(data, progress)

    def __str__(self) -> str:
        return printed_table(self.likelihoods)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return tables_and_curves(self.likelihoods, progress)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        row = self.binning.apply(row, progress) if self.binning else row
        return explanation(self.likelihoods, row, progress)

    def validate(self) -> None:
        super().validate()
        counted = self.binning.output(self.schema) if self.binning else self.schema
        require(counted == self.likelihoods.schema, "NaiveBayes has counts of other attributes")
        require(counted.class_attribute == self.schema.class_attribute, "NaiveBayes has another class")
