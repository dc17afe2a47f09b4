"""One attribute, summarized in each group of rows that another attribute makes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.data.summary import MOST_SERIES, Histogram, bars_of, histogram, median, moments
from explorer.data.value_format import difference_text, mean_texts, number_texts, share_text
from explorer.learners.sections import Cell, Figure, Table
from explorer.presentation.summaries.bar_labels import bar_label

if TYPE_CHECKING:
    import pandas as pd

MISSING, OTHER, ALL = "(missing)", "(other)", "(all)"


class Means(NamedTuple):
    """Of a numeric attribute. Each array has a value for each group."""

    known: Floats
    """The weight of the rows that have a value."""
    mean: Floats
    deviation: Floats
    minimum: Floats
    median: Floats
    maximum: Floats

    @property
    def margin(self) -> Floats:
        """Half the width of the mean's 95 % confidence interval, by Student's t. NaN for a single row."""
        from scipy.special import stdtrit

        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(stdtrit(self.known - 1, 0.975) * self.deviation / np.sqrt(self.known))


@dataclass(frozen=True, eq=False)
class GroupSummary:
    attribute: Attribute
    by: Attribute
    histogram: Histogram
    """Of `by`. Its bars are split by `attribute`, if that is nominal."""
    groups: tuple[str, ...]
    """The groups that have rows. The last is all the rows."""
    sizes: Floats
    """The weight of each group."""
    counts: Floats | None
    """For a nominal attribute: indexed [group, label], with the missing values last."""
    means: Means | None

    @property
    def rates(self) -> Floats:
        """The share of each label among a group's known values. NaN if it has none."""
        assert self.counts is not None
        known = self.counts[:, :-1]
        with np.errstate(invalid="ignore"):
            return np.asarray(known / known.sum(axis=1, keepdims=True))

    def columns(self) -> list[tuple[str, Floats]]:
        """Every figure, with its heading."""
        if self.means is not None:
            known, *figures = self.means
            names = "Mean", "Std. deviation", "Minimum", "Median", "Maximum"
            return [("Rows", self.sizes), ("Missing", self.sizes - known), *zip(names, figures, strict=True)]
        assert self.counts is not None
        labels = self.attribute.labels
        return [
            ("Rows", self.sizes),
            ("Missing", self.counts[:, -1]),
            *zip(labels, self.counts.T, strict=False),
            *zip((f"Share of {label}" for label in labels), self.rates.T, strict=True),
        ]

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        names, figures = zip(*self.columns(), strict=True)
        return pd.DataFrame(np.transpose(figures), pd.Index(self.groups, name=self.by.name), list(names))

    def table(self) -> Table:
        (_, sizes), (_, missing), *others = self.columns()
        shown: list[tuple[str, list[Cell]]] = [(self.by.name, list(self.groups)), ("Rows", sizes.tolist())]
        if missing.any():
            shown.append(("Missing", missing.tolist()))
        for place, (name, values) in enumerate(others):
            shown.append((name, self._cells(place, values)))
        names, cells = zip(*shown, strict=True)
        return Table(f"{self.attribute.name} by {self.by.name}", names, tuple(zip(*cells, strict=True)))

    def _cells(self, place: int, values: Floats) -> list[Cell]:
        """`place` counts the columns after Rows and Missing."""
        if self.means is None and place < len(self.attribute.labels):
            return list(values.tolist())
        known = np.isfinite(values)
        if self.means is None:
            texts = [share_text(share) for share in values[known]]
        elif values is not self.means.deviation:
            texts = mean_texts(self.attribute, values[known], 3)
        elif self.attribute.kind == "numeric":
            texts = number_texts(values[known], 3)
        else:
            texts = [difference_text(self.attribute, value) for value in values[known]]
        text = iter(texts)
        return [Figure.of(value, next(text) if np.isfinite(value) else "?") for value in values]


def summarize(
    data: Dataset, attribute: int | str, by: int | str, progress: Progress | None = None
) -> GroupSummary:
    """The groups are the bars of `by`'s histogram: its labels, or round intervals of its numbers."""
    index, by_index = (data.schema.index(j) if isinstance(j, str) else j for j in (attribute, by))
    summarized, grouping = data.attributes[index], data.attributes[by_index]
    if not summarized.is_numeric and (not summarized.is_nominal or len(summarized.labels) > MOST_SERIES):
        raise UnsuitableData(
            f"{summarized.name} is text, or has more than {MOST_SERIES} labels. It can only make groups"
        )
    bars = histogram(data, by_index, index)
    names = [*(bar_label(grouping, bars, bar) for bar in range(len(bars.weights))), OTHER, MISSING]
    group_of_row = _groups(data.column(by_index), bars)
    present = np.flatnonzero(np.bincount(group_of_row))
    pair = data.select([index])
    groups = [*(pair.take(group_of_row == group) for group in present), pair]
    parts = (progress or Progress()).split(len(groups))
    figures = np.array([_figures(group, part) for group, part in zip(groups, parts, strict=True)])
    return GroupSummary(
        summarized,
        grouping,
        bars,
        (*(names[group] for group in present), ALL),
        np.array([group.weights.sum() for group in groups]),
        None if summarized.is_numeric else figures,
        Means(*figures.T) if summarized.is_numeric else None,
    )


def _groups(column: Floats, bars: Histogram) -> Longs:
    """Each row's bar. The two numbers after the last bar are for other values, and for missing ones."""
    bar, count = bars_of(column, bars), len(bars.weights)
    return np.where(bar >= 0, bar, count + np.isnan(column))


def _figures(group: Dataset, progress: Progress) -> Floats:
    """Of a table's one attribute: the fields of `Means`, or the weight of each label and of missing."""
    progress.report(1)
    column, label_count = group.column(0), len(group.attributes[0].labels)
    if not group.attributes[0].is_numeric:
        codes = np.fmin(column, label_count).astype(np.intp)
        return np.asarray(np.bincount(codes, group.weights, label_count + 1), np.float64)
    low, high, mean, deviation = (moment[0] for moment in moments(group, [0], progress))
    known = group.weights[np.isfinite(column)].sum()
    return np.array([known, mean, deviation if known > 1 else np.nan, low, median(group, 0), high])
