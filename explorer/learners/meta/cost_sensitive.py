"""Making any learner mind the cost of its mistakes: weight the rows, or predict the cheapest class."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.random import generator
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import aligned, short
from explorer.data.costs import cost_matrix, parse_costs
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.filters.base import Transform
from explorer.learners.base import Learner, Model
from explorer.learners.ensembles.bootstrap import Sampler, sample_of, sum_in_order
from explorer.learners.meta.base import certain_of
from explorer.learners.registry import LEARNERS
from explorer.learners.rules.zero_r import ZeroR
from explorer.learners.sections import Note, Section, Table
from explorer.learners.wrappers.base import WrapperModel
from explorer.learners.wrappers.least_cost import LeastCostModel


@dataclass(frozen=True)
class CostSensitiveClassifier(Learner):
    """Ting (2002), "An instance-weighting method to induce cost-sensitive trees"."""

    title = "Cost-sensitive learner"
    summary = "Makes another learner avoid the mistakes that cost most."

    matrix: str = parameter(
        "",
        "costMatrix",
        "-cost-matrix",
        "Cost matrix",
        "A row for each true class and a column for each predicted one, such as [0 1; 5 0].",
        role="costs",
        main=True,
    )
    least_cost: bool = parameter(
        False,
        "minimizeExpectedCost",
        "-M",
        "Predict the cheapest class",
        "Train as usual, and predict the class of least expected cost. If off, rows are weighted by cost.",
        main=True,
    )
    base: Learner = parameter(
        ZeroR(),
        "classifier",
        "-W",
        "Base learner",
        "The learner to train.",
        family=lambda: LEARNERS,
        main=True,
    )
    seed: int = seed_parameter(
        applies=When(
            lambda options: options.base.resampled_when_boosted and not options.least_cost,
            "No sample is drawn with these options.",
        )
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        own_words = words[: words.index("--")] if "--" in words else words
        if "-C" in own_words or "-N" in own_words:
            raise OptionError('Fantail reads no cost files: write the costs as -cost-matrix "[0 1; 5 0]"')
        return words

    def check_combination(self) -> None:
        if self.matrix.strip():
            parse_costs(self.matrix)

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        try:
            matrix = cost_matrix(self.matrix, data.schema.class_attribute)
            if not self.least_cost:
                class_factors(matrix, data.class_weights())
        except UnsuitableData as refusal:
            return str(refusal)
        return self.base.refusal(data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        matrix = cost_matrix(self.matrix, data.schema.class_attribute)
        if self.least_cost:
            cheapest = LeastCostModel(data.schema, self.base.fit(data, progress), matrix)
            return CheapestClassModel(data.schema, cheapest, self)
        seed = self.seed if self.base.resampled_when_boosted else None
        weighting = ClassWeighting(class_factors(matrix, data.class_weights()), seed)
        inner = self.base.fit(weighting.apply_to_training(data, progress), progress)
        return ReweightedModel(data.schema, inner, self, weighting)


def mistake_costs(matrix: Floats) -> Floats:
    """For each true class, how much more its mistakes cost than the right answer, all added up."""
    return (matrix - matrix.diagonal()[:, None]).sum(axis=1)


def class_factors(matrix: Floats, class_weights: Floats) -> Floats:
    """What each class's row weights are multiplied by. The total weight stays the same."""
    if len(matrix) == 1:
        return np.ones(1)
    remedy = "change the cost matrix, or choose Predict the cheapest class"
    if (matrix < matrix.diagonal()[:, None]).any():
        raise UnsuitableData(
            f"Rows cannot be weighted if a mistake costs less than the right answer: {remedy}"
        )
    with np.errstate(all="ignore"):
        costs = mistake_costs(matrix)
        factors = costs * class_weights.sum() / sum_in_order(costs * class_weights)
    if not (np.isfinite(factors).all() and factors.any()):
        raise UnsuitableData(f"Rows cannot be weighted if their mistakes cost nothing, or too much: {remedy}")
    return factors


@dataclass(frozen=True, eq=False)
class ClassWeighting(Transform, tag="ClassWeighting"):
    """Multiplies the weight of each training row by the factor of its class."""

    factors: Floats
    sample_seed: int | None
    """If given, a sample is drawn by weight, as Weka does for its learners that cannot use weights."""

    def apply(self, data: Dataset, progress: Progress) -> Dataset:
        return data

    def apply_to_training(self, data: Dataset, progress: Progress) -> Dataset:
        data = data.with_known_class()
        weights = data.weights * self.factors[data.classes]
        if self.sample_seed is None:
            return data.with_weights(weights)
        draws = Sampler.of(weights).draw(generator(self.sample_seed), len(data))
        return sample_of(data, draws, repeats_as_weights=False)

    def output(self, source: Schema) -> Schema:
        require_shape(self.factors, (source.class_count,), "the classes' factors")
        require_within(self.factors, 0, np.inf, "the classes' factors")
        return source


@dataclass(frozen=True, eq=False)
class CostSensitiveModel(WrapperModel):
    """What the two methods share."""

    learner: CostSensitiveClassifier

    split_recipe = Model.split_recipe  # a filter inside is a part of the learner, not of the recipe

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    def matrix(self) -> Floats:
        return cost_matrix(self.learner.matrix, self.schema.class_attribute)

    def _text(self, method: str, model: Model) -> str:
        return (
            f"CostSensitiveClassifier using {method}\n\n{self.learner.base.spec}\n\n"
            f"Classifier Model\n{model}\n\nCost Matrix\n{_matrix_text(self.matrix)}"
        )

    def notes(self, data: Dataset) -> list[str]:
        unset = [] if self.learner.matrix.strip() else ["No cost matrix is given, so each mistake costs 1."]
        return [*super().notes(data), *unset]

    def _cost_table(self) -> Table:
        labels = self.schema.class_attribute.labels
        rows = tuple((label, *costs) for label, costs in zip(labels, self.matrix.tolist(), strict=True))
        return Table(
            "The costs", ("True class", *(f"Predicted {label}" for label in labels)), rows, decimals=2
        )

    def validate(self) -> None:
        super().validate()
        require(self.schema == self.inner.schema, "the costs belong to another model")
        require(self.schema.class_attribute.is_nominal, "costs are given for a class that is not nominal")
        if self.learner.matrix.strip():
            require_shape(parse_costs(self.learner.matrix), (self.schema.class_count,) * 2, "the cost matrix")


@dataclass(frozen=True, eq=False)
class ReweightedModel(CostSensitiveModel, tag="ReweightedModel"):
    weighting: ClassWeighting

    def unwrap(self) -> tuple[Transform, Model]:
        return self.weighting, self.inner

    def __str__(self) -> str:
        return self._text("reweighted training instances", self.inner)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        before, factors = data.class_weights(), self.weighting.factors
        columns = (before, mistake_costs(self.matrix), factors, before * factors)
        is_sampled = self.weighting.sample_seed is not None
        weights = Table(
            "The weight of each class",
            ("Class", "Rows", "Cost of its mistakes", "Weight of a row", "Total weight"),
            tuple(zip(self.schema.class_attribute.labels, *(c.tolist() for c in columns), strict=True)),
            "A row's weight is in proportion to the cost of its class's mistakes. The total stays the same."
            + " The base learner is given a sample, drawn by these weights." * is_sampled,
            bars=4,
        )
        return [self._cost_table(), weights, *super().working(data, progress)]

    def validate(self) -> None:
        super().validate()
        self.weighting.output(self.schema)


@dataclass(frozen=True, eq=False)
class CheapestClassModel(CostSensitiveModel, tag="CheapestClassModel"):
    """The inner model is a LeastCostModel. As in Weka, the class that it chooses gets the probability 1."""

    decide = Model.decide
    decision_costs = Model.decision_costs
    labelled_by_cost = Model.labelled_by_cost

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self._chosen(super().distribution(data, progress))

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self._chosen(super().test_distribution(data, progress))

    def _chosen(self, distribution: Floats) -> Floats:
        return certain_of(self.inner.decide(distribution), self.schema.class_count)

    def test_notes(self, test: Dataset, distribution: Floats, progress: Progress) -> list[str]:
        return []  # the inner model would compare its own probabilities with these

    def __str__(self) -> str:
        inside = self.inner.unwrap()
        return self._text("minimized expected misclasification cost", inside[1] if inside else self.inner)

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        method = Note(
            "The base learner is trained as usual. To find the expected cost of predicting a class, multiply "
            "its column of costs by the row's probabilities, and add up. The cheapest class is predicted."
        )
        return [self._cost_table(), method, *super().working(data, progress)]


def _matrix_text(matrix: Floats) -> str:
    decimals = 0 if (matrix == np.rint(matrix)).all() else 2
    costs = np.unique(matrix).tolist()
    width = max(len(short(cost, decimals).partition(".")[0]) for cost in costs) + (3 if decimals else 0)
    cells = {cost: f" {aligned(cost, width, decimals)}" for cost in costs}
    return "".join("".join(cells[cost] for cost in row) + "\n" for row in matrix.tolist())
