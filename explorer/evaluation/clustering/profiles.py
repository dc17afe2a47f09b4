"""What sets each cluster apart, as tables."""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.text.number_format import percent, short
from explorer.data.dataset import Dataset
from explorer.data.schema import DAY, Attribute
from explorer.data.summary import label_weights, moments
from explorer.evaluation.clustering.run import Agreement, ClusterRun
from explorer.learners.clustering.base import NOISE
from explorer.learners.sections import Section, Table

_MOST_CLUSTERS = 50
_MOST_TRAITS = 2
_SECOND = 1000
_NOTABLE = 0.3
"""How far a cluster's mean must be from the overall mean to be named, in standard deviations."""


class _GroupValue(NamedTuple):
    """One attribute in one group of rows."""

    text: str
    mean: float = math.nan
    deviation: float = math.nan
    shares: Floats | None = None


def profiles(run: ClusterRun, progress: Progress) -> list[Section]:
    """Each cluster's means and commonest labels, from the known values. Ignored attributes are included."""
    data = run.data
    shown = np.sort(np.argsort(-run.sizes, kind="stable")[:_MOST_CLUSTERS]).tolist()
    places = np.flatnonzero(data.schema.measurable).tolist()
    attributes = [data.attributes[j] for j in places]
    sizes_shown = [float(run.sizes[c]) for c in shown] + [run.noise] * (run.noise > 0)
    groups_shown = shown + [NOISE] * (run.noise > 0)
    whole, *parts = progress.split(len(groups_shown) + 1)
    overall = _values(data, places, None, whole)
    groups = [
        _values(data.take(run.clusters == c), places, overall, part)
        for c, part in zip(groups_shown, parts, strict=True)
    ]
    ignored = set(run.ignored_names)
    names = [a.name + " (ignored)" * (a.name in ignored) for a in attributes]
    sizes = Table(
        "Clusters",
        ("Cluster", "Rows", "Stands out by"),
        tuple(
            (
                "noise" if c == NOISE else c,
                size,
                _distinguishing_attributes(attributes, group, overall, ignored),
            )
            for c, size, group in zip(groups_shown, sizes_shown, groups, strict=True)
        ),
        f"The largest {len(shown)} are shown." * (len(shown) < run.cluster_count),
        bars=1,
    )
    table = Table(
        "Profiles",
        ("Attribute", "All rows", *map(_heading, groups_shown)),
        tuple(
            (name, *(value.text for value in row)) for name, *row in zip(names, overall, *groups, strict=True)
        ),
        "The mean ± standard deviation, or the commonest label and its share. Missing values are left out.",
    )
    return [sizes, *([_agreement_table(run.agreement, groups_shown)] if run.agreement else []), table]


def _heading(cluster: int) -> str:
    return "Noise" if cluster == NOISE else f"Cluster {cluster}"


def _values(
    data: Dataset, places: list[int], overall: list[_GroupValue] | None, progress: Progress
) -> list[_GroupValue]:
    found, values = moments(data, places, progress), []
    for j, mean, deviation in zip(places, found.mean.tolist(), found.deviation.tolist(), strict=True):
        attribute = data.attributes[j]
        if math.isnan(mean):
            values.append(_GroupValue("?"))
        elif attribute.is_nominal:
            progress.check()
            shares = label_weights(data, j)
            shares /= shares.sum()
            values.append(
                _GroupValue(f"{attribute.labels[shares.argmax()]} {percent(shares.max(), 0)}", shares=shares)
            )
        else:
            usual = overall[len(values)].deviation if overall else deviation
            text = (
                _date_text(attribute, mean, usual)
                if attribute.kind == "date"
                else _mean_text(mean, deviation, usual)
            )
            values.append(_GroupValue(text, mean, deviation))
    return values


def _date_text(attribute: Attribute, mean: float, usual: float) -> str:
    """A date, to the day if the dates spread over days, and otherwise to the second."""
    unit = DAY if usual > DAY else _SECOND
    return attribute.text(mean // unit * unit)


def _mean_text(mean: float, deviation: float, usual: float) -> str:
    """A mean, rounded to the third digit of the overall deviation, so that a line's figures match."""
    if not 1e-4 < usual < 1e9:
        is_spread = usual > 0 and math.isfinite(mean / usual) and mean != 0
        digits = math.ceil(math.log10(abs(mean / usual))) + 3 if is_spread else 0
        return f"{mean:z.{min(max(digits, 6), 15)}g} ± {deviation:.2g}"
    decimals = max(2 - math.floor(math.log10(usual)), 0)
    return f"{mean:z.{decimals}f} ± {deviation:.{decimals}f}"


def _distinguishing_attributes(
    attributes: list[Attribute], group: list[_GroupValue], overall: list[_GroupValue], ignored: set[str]
) -> str:
    """The attributes in which the group is farthest from all the rows."""
    traits = []
    for attribute, own, usual in zip(attributes, group, overall, strict=True):
        if attribute.name in ignored:
            continue
        if own.shares is not None and usual.shares is not None:
            label = int((own.shares - usual.shares).argmax())
            if 0 < (share := usual.shares[label]) < 1:
                gap = (own.shares[label] - share) / math.sqrt(share * (1 - share))
                traits.append((gap, f"{attribute.name} = {attribute.labels[label]}"))
        elif usual.deviation > 0 and not math.isnan(own.mean):
            gap = (own.mean - usual.mean) / usual.deviation
            traits.append((abs(gap), f"{'high' if gap > 0 else 'low'} {attribute.name}"))
    notable = [text for gap, text in sorted(traits, reverse=True)[:_MOST_TRAITS] if gap >= _NOTABLE]
    return ", ".join(notable) or "nothing much"


def _agreement_table(agreement: Agreement, shown: list[int]) -> Table:
    stands_for = {label: str(number) for number, label in enumerate(agreement.classes)}
    counts = np.column_stack([agreement.counts, agreement.noise])[:, shown].tolist()  # NOISE picks the last
    return Table(
        "Classes to clusters",
        ("Class", *map(_heading, shown), "Its cluster"),
        tuple(
            (label, *row, stands_for.get(label, "none"))
            for label, row in zip(agreement.labels, counts, strict=True)
        ),
        f"Each class is paired with one cluster. Misplaced rows: {short(agreement.incorrect, 2)}.",
        decimals=2,
    )
