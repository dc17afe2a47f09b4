"""How strongly each pair of attributes goes together, on the rows that have both values.

Two numbers have Pearson's r, and an attribute with two labels counts as the numbers 0 and 1. With more labels
there is no direction, only a strength: the correlation ratio η with a number, and Cramér's V with labels.
"""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.data.summary import MOST_BARS
from explorer.filters.selection.correlation import correlations
from explorer.learners.sections import Table

if TYPE_CHECKING:
    import pandas as pd

MAX_ATTRIBUTES = 40
_MAX_RANKED = 2000
PEARSON, RATIO, CRAMER = "Pearson's r", "Correlation ratio η", "Cramér's V"


@dataclass(frozen=True, eq=False)
class CorrelationMap:
    attributes: tuple[Attribute, ...]
    values: Floats
    """Indexed [attribute, attribute]. NaN where one of the two does not vary."""
    row_counts: Longs
    """The number of rows that have both values of each pair."""
    note: str
    """Which attributes were left out, if any."""

    def measure(self, first: int, second: int) -> str:
        return (PEARSON, RATIO, CRAMER)[sum(_has_many_labels(self.attributes[j]) for j in (first, second))]

    def name(self, index: int) -> str:
        """An attribute with two labels is named by the one that counts as 1."""
        attribute = self.attributes[index]
        return f"{attribute.name} = {attribute.labels[1]}" if len(attribute.labels) == 2 else attribute.name

    def table(self) -> Table:
        """Every pair, the strongest first."""
        pairs = [p for p in itertools.combinations(range(len(self.values)), 2) if np.isfinite(self.values[p])]
        pairs.sort(key=lambda pair: -abs(self.values[pair]))
        rows = tuple(
            (
                self.name(j),
                self.name(k),
                self.values.item(j, k),
                self.measure(j, k),
                self.row_counts.item(j, k),
            )
            for j, k in pairs
        )
        return Table("Correlations", ("Attribute", "With", "Value", "Measure", "Rows"), rows, self.note)

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        names = [attribute.name for attribute in self.attributes]
        return pd.DataFrame(self.values, names, names)


def correlation_map(data: Dataset, progress: Progress | None = None) -> CorrelationMap:
    choosing, measuring = (progress or Progress()).split([1, 4])
    chosen, note = _chosen_attributes(data, choosing)
    attributes = tuple(data.attributes[j] for j in chosen)
    columns = [_centred(data.column(j), data.attributes[j]) for j in chosen]
    pairs = list(itertools.combinations_with_replacement(range(len(chosen)), 2))
    parts = dict(zip(pairs, measuring.split(len(pairs)), strict=True))

    def measure(pair: tuple[int, int]) -> tuple[float, int]:
        parts[pair].report(1)
        first, second = sorted(pair, key=lambda j: not _has_many_labels(attributes[j]))
        x, y, weights = columns[first], columns[second], data.weights
        if not (both := np.isfinite(x + y)).all():
            x, y, weights = x[both], y[both], weights[both]
        if not (weights.sum() > 0 and np.ptp(x) and np.ptp(y)):
            return np.nan, len(x)
        formulas = _pearsons_r, _correlation_ratio, _cramers_v
        return formulas[sum(_has_many_labels(attributes[j]) for j in pair)](x, y, weights), len(x)

    found = np.empty((len(chosen), len(chosen), 2))
    for (first, second), result in zip(pairs, parallel_map(measure, pairs), strict=True):
        found[first, second] = found[second, first] = result
    return CorrelationMap(attributes, found[..., 0].clip(-1, 1), found[..., 1].astype(np.int64), note)


def _chosen_attributes(data: Dataset, progress: Progress) -> tuple[list[int], str]:
    """An attribute with a label for nearly every row would seem to go with everything, so it is left out."""
    most_labels = max(min(MOST_BARS, len(data) // 2), 2)
    usable = [j for j, a in enumerate(data.attributes) if a.kind != "string" and len(a.labels) <= most_labels]
    if len(usable) < 2:
        raise UnsuitableData("Correlations need two attributes that hold numbers or a few labels")
    unusable = len(data.attributes) - len(usable)
    note = f"Left out, as text or for having too many labels: {unusable:,}." if unusable else ""
    if len(usable) <= MAX_ATTRIBUTES:
        return usable, note
    class_index = data.schema.class_index
    if class_index not in usable:
        return usable[:MAX_ATTRIBUTES], f"The first {MAX_ATTRIBUTES} of {len(usable):,} attributes. {note}"
    ranked = [*[j for j in usable if j != class_index][:_MAX_RANKED], class_index]
    strengths = np.nan_to_num(correlations(data.select(ranked), len(ranked) - 1, progress), nan=np.inf)
    best = sorted(ranked[place] for place in np.argsort(-strengths, kind="stable")[:MAX_ATTRIBUTES])
    among = f"the first {_MAX_RANKED:,}" if len(usable) > len(ranked) else f"{len(ranked) - 1:,}"
    return best, f"The class, and the {MAX_ATTRIBUTES - 1} of {among} attributes that go most with it. {note}"


def _has_many_labels(attribute: Attribute) -> bool:
    return len(attribute.labels) > 2


def _centred(column: Floats, attribute: Attribute) -> Floats:
    """Numbers are moved and scaled to about ±1, so that no square overflows. Label codes stay as they are."""
    known = column[np.isfinite(column)]
    if _has_many_labels(attribute) or not len(known):
        return column
    return np.asarray((column / 2 - known[0] / 2) / max(np.ptp(known / 2), 1e-300))


def _pearsons_r(x: Floats, y: Floats, weights: Floats) -> float:
    x, y = (values - np.average(values, weights=weights) for values in (x, y))
    return _ratio(
        _sum_of_products(x, y, weights),
        np.sqrt(_sum_of_products(x, x, weights) * _sum_of_products(y, y, weights)),
    )


def _correlation_ratio(labels: Floats, y: Floats, weights: Floats) -> float:
    """η² is the share of y's variance that lies between the labels' means."""
    codes, y = labels.astype(np.intp), y - np.average(y, weights=weights)
    sizes, sums = np.bincount(codes, weights), np.bincount(codes, weights * y)
    between = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    return float(np.sqrt(_ratio(between, _sum_of_products(y, y, weights))))


def _cramers_v(x: Floats, y: Floats, weights: Floats) -> float:
    """V² is χ² as a share of the most that it could be."""
    cells = x.astype(np.intp) * MOST_BARS + y.astype(np.intp)
    observed = np.bincount(cells, weights, MOST_BARS**2).reshape(MOST_BARS, MOST_BARS)
    observed = observed[observed.any(axis=1)][:, observed.any(axis=0)]
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    chi_squared = ((observed - expected) ** 2 / expected).sum()
    return float(np.sqrt(_ratio(chi_squared, observed.sum() * (min(observed.shape) - 1))))


def _sum_of_products(x: Floats, y: Floats, weights: Floats) -> float:
    return float(np.einsum("i,i,i", x, y, weights))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else np.nan
