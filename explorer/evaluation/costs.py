"""What mistakes cost in a run."""

from dataclasses import dataclass

from explorer.core.parameters import Configurable, When, parameter
from explorer.data.costs import parse_costs


@dataclass(frozen=True)
class Costs(Configurable):
    title = "Costs"
    summary = "Says what each kind of mistake costs, and judges the learner by that."

    matrix: str = parameter(
        "", "costMatrix", "-cost-matrix", "Cost matrix",
        "A row for each true class and a column for each predicted one, such as [0 1; 5 0].",
        role="costs", main=True,
    )  # fmt: skip
    least_cost: bool = parameter(
        False, "minimizeExpectedCost", "-M", "Predict the cheapest class",
        "Predicts the class of least expected cost, instead of the most probable one.",
        applies=When(lambda costs: costs.matrix.strip(), "There is no cost matrix."), main=True,
    )  # fmt: skip

    def __bool__(self) -> bool:
        return bool(self.matrix.strip())

    def check_combination(self) -> None:
        if self or self.least_cost:
            parse_costs(self.matrix)
