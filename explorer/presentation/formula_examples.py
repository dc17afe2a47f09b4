"""A few rows that show what a formula does, while it is being typed."""

from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.core.text.number_format import significant
from explorer.data.dataset import Dataset
from explorer.filters.edits.expressions import AddExpression, FormulaEdit
from explorer.filters.formulas.evaluation import holds
from explorer.filters.formulas.syntax import abridged
from explorer.filters.recipe import Recipe

EXAMPLE_COUNT = 4
_ROWS_SEARCHED = 200


class Example(NamedTuple):
    inputs: str
    result: str


def formula_examples(step: FormulaEdit, data: Dataset, progress: Progress) -> tuple[Example, ...]:
    """The first rows whose results differ."""
    rows = data.take(slice(_ROWS_SEARCHED))
    inputs = step.inputs(rows)
    if isinstance(step, AddExpression):
        made = Recipe((step,)).fit(rows, progress).data
        results = [_text(made, len(rows.attributes), position) for position in range(len(rows))]
    else:
        results = np.where(holds(step.formula, inputs, progress), "kept", "removed").tolist()
    examples = []
    for result in list(dict.fromkeys(results))[:EXAMPLE_COUNT]:
        values = (_text(inputs, j, results.index(result)) for j in range(len(inputs.attributes)))
        examples.append(Example(", ".join(values), result))
    return tuple(examples)


def _text(data: Dataset, index: int, position: int) -> str:
    attribute, value = data.attributes[index], float(data.column(index)[position])
    is_number = attribute.kind == "numeric" and not np.isnan(value)
    return significant(value, 4) if is_number else abridged(attribute.text(value))
