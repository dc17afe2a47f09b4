"""Logistic regression with a ridge, after le Cessie and van Houwelingen (1992)."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.system.blas import single_threaded_blas
from explorer.core.text.number_format import decimals_apart, full, short
from explorer.data.dataset import Dataset
from explorer.data.summary import label_weights
from explorer.filters.base import Filter, Transform
from explorer.filters.column_ops import Rewrite
from explorer.filters.learned.nominal_to_binary import NominalToBinary
from explorer.filters.learned.replace_missing import ReplaceMissingValues
from explorer.learners.base import Learner, Model, Size
from explorer.learners.functions.design_matrix import InputModel, Inputs
from explorer.learners.functions.equation import Equation, figure
from explorer.learners.functions.likelihood import MAX_STEPS, maximise_likelihood, softmax
from explorer.learners.functions.ridge import ridge_parameter
from explorer.learners.sections import Explanation, Figure, Section, Table

MAX_COEFFICIENTS = 2_000_000
_IDENTIFYING = 0.99
"""A nominal attribute with more labels than this share of the rows is taken to be an ID."""


@dataclass(frozen=True)
class Logistic(Learner):
    title = "Logistic regression"
    summary = "Turns a weighted sum of the attributes into class probabilities."
    harmless_options = {"-C": 0}

    ridge: float = ridge_parameter()
    most_steps: int = parameter(
        -1,
        "maxIts",
        "-M",
        "Maximum steps",
        "Stops the search early. With -1 it runs until it converges.",
        low=-1,
    )

    @single_threaded_blas()
    def learn(self, data: Dataset, progress: Progress) -> Model:
        preparing, searching = progress.split([1, 9])
        inputs, x = Inputs.fit(data, _STEPS, "standardize", preparing)
        # A class with no rows would need an intercept of minus infinity, so it is simply never predicted.
        is_present = data.class_weights() > 0
        present = np.flatnonzero(is_present).astype(np.int32)
        if len(present) * len(inputs) > MAX_COEFFICIENTS:
            raise UnsuitableData(
                f"Logistic takes at most {MAX_COEFFICIENTS:,} coefficients, and {len(present):,} classes "
                f"with {len(inputs):,} inputs need more: add SelectAttributes, or merge labels"
            )
        classes = np.maximum(is_present.cumsum() - 1, 0).astype(np.int32)[data.classes]
        limit = MAX_STEPS if self.most_steps < 0 else self.most_steps
        weights, intercepts = maximise_likelihood(
            x, classes, len(present), data.weights, self.ridge, limit, searching
        )
        return LogisticModel(data.schema, inputs, present, weights, intercepts, self.ridge)


@dataclass(frozen=True)
class _DropIdentifiers(Filter, tag="_DropIdentifiers"):
    """Removes nominal attributes with a different label in nearly every row. They only memorise the rows."""

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        nominal = data.schema.predictors_by_kind[0]
        enough = _IDENTIFYING * len(data)
        candidates = nominal[data.schema.label_counts[nominal] > enough].tolist()
        dropped = {j for j in candidates if np.count_nonzero(label_weights(data, j)) > enough}
        return Rewrite.keeping(data.schema, [j for j in range(len(data.attributes)) if j not in dropped])


_STEPS = ReplaceMissingValues(), _DropIdentifiers(), NominalToBinary()


@dataclass(frozen=True, eq=False)
class LogisticModel(InputModel, tag="LogisticModel"):
    present: Ints
    """The classes that had rows. The last is the reference, against which the others' odds are taken."""
    weights: Floats
    """The coefficients of the standardised inputs, indexed [class, input]."""
    intercepts: Floats
    ridge: float

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        probabilities = np.zeros((len(data), self.schema.class_count))
        scores = self.weights @ self.inputs.matrix(data, progress) + self.intercepts[:, None]
        probabilities[:, self.present] = softmax(scores)[0].T
        return probabilities

    @property
    def used_attributes(self) -> set[int]:
        return self.inputs.sources(np.count_nonzero(self.weights, axis=0) > 0)

    def with_class_of_interest(self, positive: int) -> Model:
        """The reference has no odds of its own. If it is this class, the first class takes its place."""
        if len(self.present) < 2 or self.present[-1] != positive:
            return self
        order = np.array([len(self.present) - 1, *range(1, len(self.present) - 1), 0])
        weights = np.vstack([self.weights, np.zeros(len(self.inputs))])[order]
        intercepts = np.append(self.intercepts, 0)[order]
        return replace(
            self,
            present=self.present[order],
            weights=weights[:-1] - weights[-1],
            intercepts=intercepts[:-1] - intercepts[-1],
        )

    def equation(self, place: int) -> Equation:
        """The log odds of the class at this place in `present`."""
        return self.inputs.equation(self.weights[place], float(self.intercepts[place]))

    @property
    def _labels(self) -> list[str]:
        return [self.schema.class_attribute.labels[code] for code in self.present]

    def __str__(self) -> str:
        equations = [self.equation(place) for place in range(len(self.intercepts))]
        names = [unit.name for unit in self.inputs.units]
        coefficients = [[*equation.slopes, equation.intercept] for equation in equations]
        odds = [[_odds_ratio(slope) for slope in equation.slopes] for equation in equations]
        return (
            f"Logistic Regression with ridge parameter of {full(self.ridge)}\nCoefficients...\n"
            f"{self._grid([*names, 'Intercept'], coefficients)}\n\n\n"
            f"Odds Ratios...\n{self._grid(names, odds)}"
        )

    def _grid(self, names: list[str], columns: list[list[Figure]]) -> str:
        cells = [self._labels[:-1], *([column[row].text for column in columns] for row in range(len(names)))]
        left = max(map(len, ["Variable", *names]))
        width = max((len(cell) for row in cells for cell in row), default=0) + 4
        heading, *lines = (
            name.ljust(left) + "".join(cell.rjust(width) for cell in row)
            for name, row in zip(["Variable", *names], cells, strict=True)
        )
        return "\n".join(["Class".rjust(left + width), heading, "=" * len(heading), *lines])

    @property
    def size(self) -> Size:
        return Size(self.weights.size + self.intercepts.size, "coefficient")

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        *others, reference = self._labels
        sections: list[Section] = []
        for place, label in enumerate(others):
            progress.check()
            names, slopes, intercept = self.equation(place)
            columns = zip(names, slopes, map(_odds_ratio, slopes), self.weights[place].tolist(), strict=True)
            sections.append(
                Table(
                    f"Log odds of {label} against {reference}",
                    ("Input", "Coefficient", "Odds ratio", "Per standard deviation"),
                    (*sorted(columns, key=lambda row: -abs(row[3])), ("Intercept", intercept, "", "")),
                    "When an input rises by 1, the odds are multiplied by its odds ratio.",
                    bars=3,
                    decimals=4,
                )
            )
        return sections

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        values, labels = self.inputs.in_units(row, progress), self._labels
        scores = np.append(self.weights @ self.inputs.matrix(row, progress)[:, 0] + self.intercepts, 0)
        probabilities = self.distribution(row, progress)[0]
        outcome = Table(
            "From log odds to probabilities",
            ("Class", "Log odds", "Probability"),
            tuple(zip(labels, scores.tolist(), probabilities[self.present].tolist(), strict=True)),
            "Each probability is e to the power of the log odds, divided by the sum of these.",
            marked=(int(scores.argmax()),),
            bars=2,
        )
        likeliest = np.argsort(-scores[:-1])[:3]
        sums = (
            self.equation(k).term_table(f"Log odds of {labels[k]} against {labels[-1]}", values, "")
            for k in likeliest
        )
        return Explanation((*sums, outcome))

    def validate(self) -> None:
        super().validate()
        require(self.schema.class_attribute.is_nominal, "a logistic model has a numeric class")
        require_shape(self.intercepts, (self.present.size - 1,), "the intercepts")
        require_shape(self.present, (self.present.size,), "the classes")
        require_within(self.present, 0, self.schema.class_count, "the classes")
        require_shape(self.weights, (len(self.intercepts), len(self.inputs)), "the coefficients")


def _odds_ratio(slope: Figure) -> Figure:
    """It is printed as 1 only if the slope is printed as 0."""
    with np.errstate(over="ignore"):
        odds = float(np.exp(slope))
    if short(odds) == "1" and slope.text != "0":
        return Figure.of(odds, short(odds, decimals_apart([1, odds]) + 2))
    return figure(odds) if odds < 1e15 else Figure.of(odds, full(odds))
