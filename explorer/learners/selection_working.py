"""Why these attributes were chosen: their scores, or the steps of the search."""

import itertools
import math

import numpy as np

from explorer.data.schema import Schema
from explorer.filters.attribute_ranges import listing
from explorer.filters.selection.choice import Chosen
from explorer.filters.selection.subset_search import SearchPath
from explorer.learners.sections import Cell, Chart, Note, Section, Series, Table

_MOST_ROWS = 200


def choice_sections(chosen: Chosen, schema: Schema) -> list[Section]:
    if chosen.path is None:
        return [_scores(chosen, schema)]
    sections = search_sections(chosen.path, schema)
    added = [schema.attributes[j].name for j in chosen.attributes if j not in chosen.path.attributes]
    if added and chosen.ranking is None:
        reason = "Each correlates more with the class than with any attribute that was chosen before it."
        sections.append(Note(f"{listing(added, 20)}. {reason}", "Added as locally predictive"))
    return sections


def _scores(chosen: Chosen, schema: Schema) -> Table:
    ranking = (chosen.ranking or ())[:_MOST_ROWS]
    return Table(
        "Scores of the attributes",
        ("Rank", "Attribute", "Score"),
        tuple((rank, schema.attributes[j].name, merit) for rank, (j, merit) in enumerate(ranking, 1)),
        "Those that are kept are marked.",
        marked=tuple(range(min(len(chosen.attributes), len(ranking)))),
        bars=2,
        decimals=4,
    )


def search_sections(path: SearchPath, schema: Schema) -> list[Section]:
    def names(sign: str, attributes: set[int]) -> list[str]:
        return [f"{sign} {schema.attributes[j].name}" for j in sorted(attributes)]

    start = path.steps[0]
    rows: list[tuple[Cell, ...]] = [(0, "Start", len(start.attributes), start.merit)]
    for number, (before, after) in enumerate(itertools.pairwise(path.steps), 1):
        old, new = set(before.attributes), set(after.attributes)
        rows.append(
            (number, listing(names("+", new - old) + names("−", old - new), 6), len(new), after.merit)
        )
    merits = np.array([step.merit if math.isfinite(step.merit) else np.nan for step in path.steps])
    caption = f"{path.evaluated:,} subsets were judged."
    if (merits < 0).all():
        caption += " An error is shown below 0, so that higher is always better."
    series = Series("Merit", np.arange(len(merits), dtype=np.float64), merits, "line and points")
    return [
        Table("Steps of the search", ("Step", "Change", "Size", "Merit"), tuple(rows), caption, decimals=4),
        Chart("Merit at each step", "Step", "Merit", (series,)),
    ]
