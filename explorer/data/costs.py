"""Cost matrices, written as in Weka: `[0 1; 5 0]`. Rows are the true classes, columns the predicted ones."""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.text.number_format import counted, plain
from explorer.data.schema import Attribute


def parse_costs(text: str) -> Floats:
    """A square matrix of finite numbers. Raises OptionError otherwise."""
    lines = text.strip().removeprefix("[").removesuffix("]").replace(",", " ").replace("\n", ";").split(";")
    rows = [line.split() for line in lines if line.strip()]
    if not rows or any(len(row) != len(rows) for row in rows):
        raise OptionError("A cost matrix has as many rows as columns, such as [0 1; 5 0]")
    return np.array([[_cost(word) for word in row] for row in rows])


def costs_text(matrix: Floats) -> str:
    return "[" + "; ".join(" ".join(plain(cost) for cost in row) for row in matrix) + "]"


def cost_matrix(text: str, target: Attribute) -> Floats:
    """The matrix for this class. With no text, each mistake costs 1."""
    if not target.is_nominal:
        raise UnsuitableData(f"Costs need a nominal class, but {target.name} is {target.kind}")
    if not text.strip():
        return 1 - np.eye(len(target.labels))
    matrix = parse_costs(text)
    if len(matrix) != len(target.labels):
        raise UnsuitableData(
            f"The cost matrix is {len(matrix)} by {len(matrix)}, "
            f"but {target.name} has {counted(len(target.labels), 'class', 'classes')}"
        )
    return matrix


def least_cost(distribution: Floats, matrix: Floats) -> Ints:
    """For each row of class probabilities or weights, the first class of least expected cost."""
    # Not BLAS, whose rounding depends on the number of rows and so could break a tie either way.
    return np.einsum("rt,tp->rp", distribution, matrix).argmin(axis=1).astype(np.int32)


def _cost(word: str) -> float:
    try:
        cost = float(word)
    except ValueError:
        cost = np.nan
    if not np.isfinite(cost):
        raise OptionError(f"A cost must be a number, not {word!r}")
    return cost
