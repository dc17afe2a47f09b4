"""A choice of attributes as Weka prints it."""

import math
from collections.abc import Sequence
from typing import cast

from explorer.core.text.number_format import aligned
from explorer.data.schema import Schema
from explorer.filters.selection.choice import Chosen
from explorer.filters.selection.evaluators import Evaluator, Scorer
from explorer.filters.selection.ranker import Ranker
from explorer.filters.selection.subset_search import Search, SubsetSearch

_MOST_DECIMALS = 12


def choice_text(evaluator: Evaluator, search: Search, schema: Schema, chosen: Chosen) -> str:
    searched = cast(SubsetSearch, search).text(chosen.path) if chosen.path else cast(Ranker, search).text()
    target = schema.class_attribute
    kind = "Attribute Evaluator" if isinstance(evaluator, Scorer) else "Attribute Subset Evaluator"
    about_class = f"Class ({'numeric' if target.is_numeric else 'nominal'}): {schema.chosen_class + 1}"
    lines = [
        "=== Attribute Selection on all input data ===",
        "",
        f"Search Method:\n{searched}",
        f"{kind} (supervised, {about_class} {target.name}):",
        *(line and f"\t{line}" for line in (evaluator.heading, *evaluator.lines(schema))),
        "",
    ]
    numbers = ",".join(str(j + 1) for j in chosen.attributes)
    selected = (
        f"Selected attributes: {numbers} : {len(chosen.attributes)}" if numbers else "Selected attributes: "
    )
    if chosen.ranking is None:
        lines += [selected, *(" " * 21 + schema.attributes[j].name for j in chosen.attributes)]
    else:
        ranked = _ranking_lines(chosen.ranking[: len(chosen.attributes)], schema)
        lines += ["Ranked attributes:", *ranked, "", selected]
    return "\n".join(lines) + "\n"


def numbered_name(schema: Schema, attribute: int) -> str:
    """The attribute's number from 1, in a column that all the numbers fit, and its name."""
    return f"{attribute + 1:>{number_width(schema)}} {schema.attributes[attribute].name}"


def number_width(schema: Schema) -> int:
    return int(math.log(len(schema.attributes))) + 2


def _ranking_lines(ranking: Sequence[tuple[int, float]], schema: Schema) -> list[str]:
    """There are enough decimals to show three digits of the smallest fraction."""
    sizes = [round(abs(merit), _MOST_DECIMALS) for _, merit in ranking if math.isfinite(merit)]
    decimals = max((int(3 - math.log10(size % 1) - 1e-9) for size in sizes if size % 1), default=0)
    digits = max((len(str(int(size))) if size >= 1 else 2 for size in sizes), default=1)
    return [
        aligned(merit, digits + 1 + decimals, decimals) + numbered_name(schema, j) for j, merit in ranking
    ]
