"""Principal components as a reader sees them: the rows' projection, the scree plot and the loadings."""

from typing import NamedTuple

import numpy as np

from explorer.core.progress import Progress
from explorer.core.text.number_format import counted, percent
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.projection.components import Components
from explorer.filters.projection.principal_components import PrincipalComponents
from explorer.filters.recipe import Recipe
from explorer.learners.sections import Chart, Series, Table

MAX_PROJECTED = 10
"""The components that can be plotted."""
_MAX_IN_SCREE = 50


class ComponentAnalysis(NamedTuple):
    components: Components
    kept: int
    """How many components the step keeps."""
    projection: Dataset
    """The rows on the first components, and then their class."""

    @property
    def names(self) -> list[str]:
        """Of the projected components."""
        count = min(len(self.components.variances), MAX_PROJECTED)
        return [attribute.name for attribute in self.projection.attributes[:count]]

    def scree(self) -> Chart:
        shares = self.components.shares
        shown = 100 * shares[: max(_MAX_IN_SCREE, self.kept)]
        numbers = np.arange(1.0, len(shown) + 1)
        series = (
            Series("Running total", numbers, shown.cumsum(), "line and points"),
            Series("Each", numbers, shown, "bars"),
        )
        caption = (
            f"The step keeps {self.kept:,} of {counted(len(shares), 'component')}, "
            f"with {percent(shares[: self.kept].sum())} of the variance."
        )
        return Chart("Scree plot", "Component", "Variance, %", series, caption, marked_x=self.kept)

    def loadings(self, pair: tuple[int, int]) -> Table:
        """The attributes that count most in these two components come first."""
        chosen = list(dict.fromkeys(pair))
        weights, names = self.components.loadings[chosen].T, self.components.column_names
        order = np.argsort(-(weights**2).sum(axis=1).round(12), kind="stable")
        return Table(
            "Loadings",
            ("Attribute", *(f"PC{number + 1}" for number in chosen)),
            tuple((names[j], *weights[j].tolist()) for j in order),
            "A component is the sum of the attributes, each times its loading.",
        )


def analyse_components(data: Dataset, step: PrincipalComponents, progress: Progress) -> ComponentAnalysis:
    finding, projecting = progress.split([3, 1])
    inputs, found = step.components(data, finding)
    scores = found.first(MAX_PROJECTED).project(inputs, projecting)
    labelled = [] if data.schema.class_index is None else [data.schema.class_attribute]
    taken = {attribute.name for attribute in labelled}
    names = (f"PC{number + 1} ({percent(found.shares[number])})" for number in range(len(scores)))
    axes = [Attribute(unused_name(name, taken)) for name in names]
    schema = Schema((*axes, *labelled), len(axes) if labelled else None)
    projection = data.with_values(schema, np.vstack([scores, data.target]) if labelled else scores)
    return ComponentAnalysis(found, step.kept_count(found), projection)


def step_in(recipe: Recipe) -> PrincipalComponents | None:
    return next((step for step in recipe.steps if isinstance(step, PrincipalComponents)), None)


def rows_before(step: PrincipalComponents, recipe: Recipe, source: Dataset, progress: Progress) -> Dataset:
    """The data that this step of the recipe is given. Components of its own output would show nothing."""
    editing, fitting = progress.split(2)
    data, _, remaining = recipe.edit(source, editing)
    return Recipe(remaining.steps[: remaining.steps.index(step)]).fit(data, fitting).data
