"""The kernel functions K(x, y) of a support vector machine. They measure how similar two rows are."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.jit.decorator import kernel
from explorer.core.parameters import Configurable, parameter
from explorer.core.registry import Registry
from explorer.core.text.number_format import full

KERNELS: "Registry[Kernel]" = Registry("kernel", {"PolyKernel": __name__, "RBFKernel": __name__})


class Formula(NamedTuple):
    """exp(−gamma · |x − y|²) if radial, otherwise (x · y + shift) ^ exponent."""

    is_radial: bool
    gamma: float
    shift: float
    exponent: float


LINEAR = Formula(False, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Kernel(Configurable, ABC):
    harmless_options = {"-C": 1, "-no-checks": 0}

    @property
    @abstractmethod
    def formula(self) -> Formula: ...

    @abstractmethod
    def describe(self) -> str: ...


@dataclass(frozen=True)
class PolyKernel(Kernel):
    title = "Linear or polynomial"
    summary = "A straight boundary at degree 1, and a curved one above."

    exponent: float = parameter(
        1.0,
        "exponent",
        "-E",
        "Degree",
        "1 gives a straight boundary. 2 and above also use products of attributes.",
        low=0,
        exclusive=True,
        slider=(1, 7),
        main=True,
    )
    lower_order: bool = parameter(
        False,
        "useLowerOrder",
        "-L",
        "Include lower degrees",
        "Adds 1 to the dot product before raising it to the degree.",
        main=True,
    )

    @property
    def formula(self) -> Formula:
        # At degree 1 the added constant only moves the bias.
        return LINEAR if self.exponent == 1 else Formula(False, 0.0, float(self.lower_order), self.exponent)

    def describe(self) -> str:
        name = "Linear Kernel" if self.exponent == 1 else "Poly Kernel"
        inner = "<x,y> + 1" if self.lower_order else "<x,y>"
        if self.exponent != 1:
            inner = f"{f'({inner})' if self.lower_order else inner}^{full(self.exponent)}"
        return f"{name}{' with lower order' if self.lower_order else ''}: K(x,y) = {inner}"


@dataclass(frozen=True)
class RBFKernel(Kernel):
    title = "Radial basis function"
    summary = "A smooth boundary of any shape, from the distances to the support vectors."

    gamma: float = parameter(
        0.01,
        "gamma",
        "-G",
        "Gamma",
        "With larger values, each row influences only the points that are close to it.",
        low=0,
        exclusive=True,
        slider=(0.001, 1000),
        logarithmic=True,
        main=True,
    )

    @property
    def formula(self) -> Formula:
        return Formula(True, self.gamma, 0.0, 1.0)

    def describe(self) -> str:
        return f"RBF Kernel: K(x,y) = exp(-{full(self.gamma)}*(x-y)^2)"


@kernel(allocates=False)
def kernel_values(formula: Formula, x: Floats, points: Floats, point: int, out: Floats) -> None:
    """Write K(row, point) for each row of `x` into `out`. `x` and `points` are indexed [input, row]."""
    for row in range(len(out)):
        out[row] = formula.shift
    for each in range(len(x)):
        column, value = x[each], points[each, point]
        if formula.is_radial:
            for row in range(len(out)):
                out[row] += (column[row] - value) ** 2
        elif value != 0:
            for row in range(len(out)):
                out[row] += column[row] * value
    if formula.is_radial:
        for row in range(len(out)):
            out[row] = math.exp(-formula.gamma * out[row])
    elif formula.exponent != 1:
        whole = int(formula.exponent)
        for row in range(len(out)):
            out[row] = out[row] ** whole if whole == formula.exponent else out[row] ** formula.exponent
