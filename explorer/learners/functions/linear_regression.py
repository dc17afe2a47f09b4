"""Least squares with a small ridge. Attributes are selected by Akaike's information criterion.

The selection is that of Wang and Witten (1997), Induction of model trees for predicting continuous classes.
"""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bools, Floats
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.core.system.blas import single_threaded_blas
from explorer.core.text.number_format import aligned_text
from explorer.data.dataset import Dataset
from explorer.data.summary import moments
from explorer.filters.learned.nominal_to_binary import SupervisedNominalToBinary
from explorer.filters.learned.replace_missing import ReplaceMissingValues
from explorer.learners.base import Learner, Model, Size
from explorer.learners.functions.design_matrix import InputModel, Inputs, centre_and_spread
from explorer.learners.functions.equation import Equation, Unit
from explorer.learners.functions.ridge import ridge_parameter, solve_with_ridge, weighted_gram
from explorer.learners.functions.sparse_design import Design, as_array
from explorer.learners.sections import Explanation, Note, Section, Table

MAX_UNKNOWNS = 5000
_STEPS = SupervisedNominalToBinary(), ReplaceMissingValues()
_COLLINEAR = 1.5
"""A standardised coefficient above this shows that the input is collinear with another."""


@dataclass(frozen=True)
class LinearRegression(Learner):
    title = "Linear regression"
    summary = "Predicts a number as a weighted sum of the attributes."
    predicts_labels = False
    predicts_numbers = True
    harmless_options = {"-minimal": 0, "-use-qr": 0, "-additional-stats": 0}

    selection: str = parameter(
        "m5",
        "attributeSelectionMethod",
        "-S",
        "Attribute selection",
        "Attributes are dropped while that improves Akaike's criterion, which has a penalty for each.",
        choices=(
            Choice("m5", "Drop the weakest in turn (M5)", "0"),
            Choice("none", "Keep all", "1"),
            Choice("greedy", "Try dropping each (greedy)", "2"),
        ),
        main=True,
    )
    ridge: float = ridge_parameter()
    drop_collinear: bool = parameter(
        True,
        "eliminateColinearAttributes",
        "-C",
        "Drop collinear attributes",
        "Drops an attribute whose standardised coefficient exceeds 1.5.",
    )

    @single_threaded_blas()
    def learn(self, data: Dataset, progress: Progress) -> Model:
        preparing, summing, selecting = progress.split(3)
        if not np.isfinite(data.target).all():
            raise UnsuitableData(f"The class {data.schema.class_attribute.name} holds an infinite value")
        inputs, x = Inputs.fit(data, _STEPS, "standardize", preparing)
        centre, spread = centre_and_spread(moments(data, [data.schema.chosen_class], progress), "standardize")
        problem = _LeastSquares(x, (data.target - centre) / spread, data.weights, self.ridge, summing)
        kept = np.ones(len(inputs), bool)
        weights = problem.solve(kept)
        while self.drop_collinear and np.abs(weights).max(initial=0) > _COLLINEAR:
            progress.check()
            kept[_first_close_to(np.abs(weights), np.abs(weights).max())] = False
            weights = problem.solve(kept)
        # With no more rows than terms the fit is exact, and the criterion would drop every attribute.
        if self.selection != "none" and len(data) > kept.sum() + 1:
            weights = self._selected(problem, kept, weights, selecting)
        return LinearRegressionModel(data.schema, inputs, weights * spread, float(centre[0]))

    def _selected(self, problem: "_LeastSquares", kept: Bools, weights: Floats, progress: Progress) -> Floats:
        """Backward elimination. M5 tries to drop only the smallest coefficient, and greedy tries each."""
        first_count = count = int(np.count_nonzero(kept))
        freedom, first_error = len(problem.y) - first_count - 1, problem.squared_error(weights)
        score = (
            freedom + 2.0 * first_count
        )  # Akaike's criterion, with the error relative to the first model's
        while count and first_error > 0:
            candidates = kept.nonzero()[0]
            if self.selection == "m5":
                sizes = np.abs(weights[candidates])
                candidates = candidates[[_first_close_to(sizes, sizes.min())]]
            dropped = None
            for candidate in candidates:
                progress.report(1 - count / first_count)
                trial = problem.solve(kept & (np.arange(len(kept)) != candidate))
                trial_score = freedom * problem.squared_error(trial) / first_error + 2 * (count - 1)
                if trial_score < score:
                    score, weights, dropped = trial_score, trial, candidate
            if dropped is None:
                break
            kept[dropped], count = False, count - 1
        return weights


def _first_close_to(sizes: Floats, wanted: float) -> int:
    """Identical inputs have equal coefficients, and rounding errors should not choose between them."""
    return int((np.abs(sizes - wanted) <= 1e-4 * wanted).argmax())


class _LeastSquares:
    """Ridge regression on any subset of centred inputs. It solves (X W Xᵀ + ridge · I) b = X W y."""

    def __init__(self, x: Design, y: Floats, row_weights: Floats, ridge: float, progress: Progress) -> None:
        if min(x.shape) > MAX_UNKNOWNS:
            raise UnsuitableData(
                f"LinearRegression takes at most {MAX_UNKNOWNS:,} inputs, and this data makes {len(x):,}: "
                "add SelectAttributes, or remove attributes with many labels"
            )
        self.x, self.y, self._roots, self._ridge = x, y, np.sqrt(row_weights), ridge
        self._gram = weighted_gram(x, row_weights, progress) if len(x) <= max(len(y), 200) else None
        self._dense = as_array(x) if self._gram is None else np.empty(0)
        self._products = x @ (row_weights * y)

    def solve(self, kept: Bools) -> Floats:
        weights = np.zeros(len(kept))
        if self._gram is None:  # with more inputs than rows, the same solution comes from a smaller system
            x = self._dense[kept] * self._roots
            weights[kept] = x @ solve_with_ridge(x.T @ x, self.y * self._roots, self._ridge)
        elif kept.any():
            weights[kept] = solve_with_ridge(
                self._gram[np.ix_(kept, kept)], self._products[kept], self._ridge
            )
        return weights

    def squared_error(self, weights: Floats) -> float:
        residuals = weights @ self.x - self.y
        return float(residuals @ residuals)


@dataclass(frozen=True, eq=False)
class LinearRegressionModel(InputModel, tag="LinearRegressionModel"):
    weights: Floats
    """The coefficients of the standardised inputs; 0 for an input that was dropped."""
    mean: float
    """The mean of the class, which is the intercept for standardised inputs."""

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return (self.weights @ self.inputs.matrix(data, progress) + self.mean)[:, None]

    @property
    def used_attributes(self) -> set[int]:
        return self.inputs.sources(self.weights != 0)

    @property
    def _target(self) -> Unit:
        return Unit.of(self.schema.class_attribute, self.mean, float(np.abs(self.weights).sum()))

    @property
    def equation(self) -> Equation:
        target = self._target
        return self.inputs.equation(self.weights / target.size, (self.mean - target.origin) / target.size)

    def __str__(self) -> str:
        names, slopes, intercept = self.equation
        terms = [f"{aligned_text(slopes[i].text)} * {names[i]}" for i in np.flatnonzero(slopes)]
        total = " +\n".join([*terms, aligned_text(intercept.text)])
        return f"Linear Regression Model\n\n{self._target.name} =\n\n{total}"

    @property
    def size(self) -> Size:
        return Size(int(np.count_nonzero(self.weights)) + 1, "term")

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        (names, slopes, intercept), target = self.equation, self._target
        kept = sorted(np.flatnonzero(slopes), key=lambda i: -abs(self.weights[i]))
        rows = [(names[i], slopes[i], float(self.weights[i] / target.size)) for i in kept]
        sections: list[Section] = [
            Table(
                "Coefficients",
                ("Input", "Coefficient", "Per standard deviation"),
                (*rows, ("Intercept", intercept, "")),
                f"How much {target.name} changes when an input rises by 1, or by its standard deviation.",
                bars=2,
                decimals=4,
            )
        ]
        if dropped := [names[i] for i in np.flatnonzero(self.weights == 0)]:
            listed = "; ".join(dropped[:30]) + ("; …" if len(dropped) > 30 else "")
            sections.append(Note(f"These add too little, or repeat others: {listed}", "Dropped"))
        return sections

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        values = self.inputs.in_units(row, progress)
        caption = f"The sum is the prediction of {self._target.name}. A missing value counts as the mean."
        return Explanation((self.equation.term_table("The weighted sum", values, caption),))

    def validate(self) -> None:
        super().validate()
        require(self.schema.class_attribute.is_numeric, "a regression has a nominal class")
        require_shape(self.weights, (len(self.inputs),), "the coefficients")
