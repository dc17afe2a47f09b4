"""The least-squares line on the one attribute that leaves the least squared error."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.core.text.number_format import full, short, significant
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model, Size
from explorer.learners.functions.equation import Equation, Unit, figure
from explorer.learners.sections import Chart, Explanation, Figure, Note, Section, Series, Table

_MAX_POINTS = 2000
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True)
class SimpleLinearRegression(Learner):
    title = "Simple linear regression"
    summary = "Predicts a number by a straight line on the one best attribute."
    predicts_labels = False
    predicts_numbers = True

    additional_stats: bool = parameter(
        False,
        "outputAdditionalStats",
        "-additional-stats",
        "Print statistics",
        "Adds standard errors, t statistics, R² and F to the printed model. The rows must have no weights.",
        main=True,
    )

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        if len(nominal := data.schema.predictors_by_kind[0]):
            return (
                f"SimpleLinearRegression needs numeric attributes, but {data.attributes[nominal[0]].name} "
                "is nominal: add NominalToBinary, remove it, or choose LinearRegression"
            )
        if self.additional_stats and (data.weights != 1).any():
            return "SimpleLinearRegression prints statistics only for rows without weights: turn them off"
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        mean, lines = _candidates(data, progress)
        # Errors that differ only by rounding are a tie, which the first attribute wins.
        best = min(lines, key=lambda line: round(line.unexplained, 12), default=None)
        statistics = _statistics(best, data) if best and self.additional_stats else ""
        return SimpleLinearModel(data.schema, mean, best, statistics)


@dataclass(frozen=True)
class Line(Stored, tag="SimpleLine"):
    """The prediction is `height + rise * (value - centre) / spread`. This form suits values of any size."""

    attribute: int
    centre: float
    """The mean of the attribute."""
    spread: float
    """The greatest distance of a value from that mean."""
    height: float
    rise: float
    if_missing: float
    """The mean class of the rows that lack the attribute or, if there are none, of all rows."""
    unexplained: float
    """The squared error, as a share of that of predicting the mean."""

    @np.errstate(all="ignore")
    def at(self, values: Floats) -> Floats:
        steps = ((values - self.centre) / self.spread).clip(-_LARGEST, _LARGEST)
        predicted = (self.height + self.rise * steps).clip(-_LARGEST, _LARGEST)
        return np.where(np.isnan(values), self.if_missing, predicted)

    def validate(self) -> None:
        numbers = self.centre, self.spread, self.height, self.rise, self.if_missing
        require(np.isfinite(numbers).all() and self.spread > 0, "a line is not made of numbers")


def _centred(values: Floats, weights: Floats, name: str) -> tuple[Floats, float, float]:
    """`(values - mean) / spread`, which lie from -1 to 1; then the mean and the spread."""
    with np.errstate(all="ignore"):
        mean = float(values[0] + ((values - values[0]) * (weights / weights.sum())).sum())
        spread = float(np.abs(values - mean).max())
    if not math.isfinite(spread):
        raise UnsuitableData(
            f"{name} holds values too large to compute with: remove those rows, or rescale it"
        )
    return (values - mean) / (spread or 1), mean, spread


def _candidates(data: Dataset, progress: Progress) -> tuple[float, list[Line]]:
    """The mean of the class, and the line of each attribute that varies."""
    data = data if data.weights.all() else data.take(data.weights > 0)
    weights, lines = data.weights, []
    y, y_mean, y_spread = _centred(data.target, weights, data.schema.class_attribute.name)
    total = float((weights * y * y).sum()) or 1.0
    for done, attribute in enumerate(data.schema.predictors):
        progress.report(done / len(data.schema.predictors))
        values = data.column(attribute)
        missing = np.isnan(values)
        if missing.all():
            continue
        known = ~missing if missing.any() else slice(None)
        x, centre, spread = _centred(values[known], weights[known], data.attributes[attribute].name)
        if spread == 0:
            continue
        height = float(np.average(y[known], weights=weights[known]))
        if_missing = float(np.average(y[missing], weights=weights[missing])) if missing.any() else 0.0
        weighted = weights[known] * x
        rise = float((weighted * y[known]).sum() / (weighted * x).sum())
        residuals = y - if_missing
        residuals[known] = y[known] - height - rise * x
        unexplained = float((weights * residuals**2).sum()) / total
        in_units = y_mean + y_spread * height, y_spread * rise, y_mean + y_spread * if_missing
        lines.append(Line(attribute, centre, spread, *in_units, unexplained))
    return y_mean, lines


@np.errstate(all="ignore")
def _statistics(line: Line, data: Dataset) -> str:
    """The textbook's analysis of the line, on the rows that have the attribute."""
    data = data.take(~np.isnan(data.column(line.attribute)))
    x, rows = data.column(line.attribute), len(data)
    freedom = np.float64(rows - 2)
    if freedom < 1:
        return "Regression Analysis:\n\nIt needs at least 3 rows that have the attribute."
    squared_error = ((data.target - line.at(x)) ** 2).sum()
    variance, x_squares = squared_error / freedom, ((x - line.centre) ** 2).sum()
    r_squared = 1 - squared_error / ((data.target - line.height) ** 2).sum()
    slope = line.rise / line.spread
    terms = [
        (data.attributes[line.attribute].name, slope, np.sqrt(variance / x_squares)),
        (
            "const",
            line.height - slope * line.centre,
            np.sqrt(variance * (1 / rows + np.square(line.centre) / x_squares)),
        ),
    ]
    cells = [("Variable", "Coefficient", "SE of Coef", "t-Stat")]
    cells += [(name, significant(b), significant(se, 5), short(b / se, 5)) for name, b, se in terms]
    width = max(len(row[0]) for row in cells) + 1
    table = "\n".join(name.ljust(width) + "".join(f" {c:>14}" for c in rest) for name, *rest in cells)
    return (
        f"Regression Analysis:\n\n{table}\n\nDegrees of freedom = {rows - 2}\n"
        f"R^2 value = {short(r_squared, 5)}\n"
        f"Adjusted R^2 = {short(1 - (1 - r_squared) * (rows - 1) / freedom, 5)}\n"
        f"F-statistic = {short(r_squared / (1 - r_squared) * freedom, 5)}"
    )


@dataclass(frozen=True, eq=False)
class SimpleLinearModel(Model, tag="SimpleLinearModel"):
    mean: float
    line: Line | None
    """None if no attribute varies. The mean is then predicted."""
    statistics: str

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        if self.line is None:
            return np.full((len(data), 1), self.mean)
        return self.line.at(data.column(self.line.attribute))[:, None]

    @property
    def used_attributes(self) -> set[int]:
        return {self.line.attribute} if self.line else set()

    @property
    def size(self) -> Size:
        return Size(2 if self.line else 1, "term")

    def _units(self, line: Line) -> tuple[Unit, Unit]:
        """Those of the attribute and of the class."""
        return (
            Unit.of(self.schema.attributes[line.attribute], line.centre, line.spread),
            Unit.of(self.schema.class_attribute, line.height, abs(line.rise)),
        )

    def equation(self, line: Line) -> Equation:
        unit, target = self._units(line)
        centre, spread, rise = np.array([[line.centre], [line.spread], [line.rise / target.size]])
        with np.errstate(over="ignore"):
            return Equation.of([unit], centre, spread, rise, (line.height - target.origin) / target.size)

    def __str__(self) -> str:
        if (line := self.line) is None:
            return f"Predicting constant {full(self.mean)}"
        (unit, target), (_, (slope,), intercept) = self._units(line), self.equation(line)
        allowed = 0.01 * abs(line.rise) / target.size
        reach = (abs(line.centre - unit.origin) + line.spread) / unit.size
        constant = _rounded(intercept, allowed)
        total = f"- {constant[1:]}" if constant.startswith("-") else f"+ {constant}"
        left = f"{target.name} = " if self.schema.class_attribute.kind == "date" else ""
        if_missing = _rounded(figure((line.if_missing - target.origin) / target.size), allowed)
        return (
            f"Linear regression on {self.schema.attributes[line.attribute].name}\n\n"
            f"{left}{_rounded(slope, allowed / reach)} * {unit.name} {total}\n\n"
            f"Predicting {if_missing} if attribute value is missing.\n\n{self.statistics}"
        ).rstrip()

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        if self.line is None:
            return [Note("No attribute has two different values, so the mean of the class is predicted.")]
        data, rows = data.with_known_class(), []
        for line in sorted(_candidates(data, progress)[1], key=lambda line: round(line.unexplained, 12)):
            (name,), (slope,), intercept = self.equation(line)
            rows.append((name, slope, intercept, 1 - line.unexplained))
        table = Table(
            "The line of each attribute",
            ("Attribute", "Slope", "Intercept", "R²"),
            tuple(rows),
            "R² is the share of the class's squared error that the line removes. The greatest wins.",
            marked=(0,),
            bars=3,
        )
        return [table, self._chart(self.line, data)]

    def _chart(self, line: Line, data: Dataset) -> Chart:
        attribute, target = self.schema.attributes[line.attribute], self.schema.class_attribute
        data = data.take(np.isfinite(data.column(line.attribute)))
        x, step = data.column(line.attribute), math.ceil(len(data) / _MAX_POINTS)
        ends = np.array([x.min(), x.max()])
        return Chart(
            "The chosen line",
            attribute.name,
            target.name,
            (Series("Rows", x[::step], data.target[::step], "points"), Series("Line", ends, line.at(ends))),
            "" if step == 1 else f"One row in {step:,} is drawn.",
            x_is_date=attribute.kind == "date",
            x_date_format=attribute.date_format,
        )

    def explain(self, row: Dataset, progress: Progress) -> Explanation | None:
        if (line := self.line) is None:
            return None
        (unit, target), value = self._units(line), row.column(line.attribute)
        if np.isnan(value[0]):
            predicted = figure((line.if_missing - target.origin) / target.size).text
            text = f"{unit.name} is missing, so the prediction of {target.name} is a mean: {predicted}."
            return Explanation((Note(text),))
        caption = f"The sum is the prediction of {target.name}."
        return Explanation(
            (self.equation(line).term_table("The line", (value - unit.origin) / unit.size, caption),)
        )

    def validate(self) -> None:
        super().validate()
        require(self.schema.class_attribute.is_numeric, "a regression has a nominal class")
        require(math.isfinite(self.mean), "the mean is not a number")
        require(self.used_attributes <= set(self.schema.predictors), "the line's attribute does not exist")


def _rounded(number: Figure, allowed: float) -> str:
    """With Weka's two decimals, unless they change it by more than is allowed."""
    text = short(number, 2)
    return text if abs(number) < 1e15 and abs(float(text) - number) <= allowed else number.text
