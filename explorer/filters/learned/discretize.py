"""Turning numeric attributes into nominal ones whose labels are intervals."""

import itertools
import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.text.number_format import plain, short, significant
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.filters.attribute_ranges import read_value, unused_name
from explorer.filters.base import Change, require_nominal_class
from explorer.filters.column_ops import BIN, Column, Rewrite, kept_columns
from explorer.filters.edits.attributes import AttributeEdit
from explorer.filters.learned.base import ScopedFilter
from explorer.filters.learned.cut_points import Cuts, entropy_cuts, equal_frequency_cuts, equal_width_cuts

MAX_BINS = 10_000
MAX_LABELS = 5_000_000
_DECIMALS = 6


def _precision() -> Any:
    help = "Decimals in the labels. More are used where a label would otherwise mislead."
    return parameter(_DECIMALS, "binRangePrecision", "-precision", "Decimals", help, low=0, high=17)


@dataclass(frozen=True)
class Binning(ScopedFilter):
    advice_for_class = ": use CutAt, with cuts of your own"

    precision: int = _precision()
    binary: bool = parameter(
        False, "makeBinary", "-D", "An attribute for each cut",
        "Each says whether the value is above its cut, so that a learner can use the order of the bins.",
    )  # fmt: skip
    numbered: bool = parameter(
        False, "useBinNumbers", "-Y", "Number the bins", "Labels such as B1of3, in place of the intervals."
    )

    @property
    def changes(self) -> tuple[Change, ...]:  # type: ignore[override]
        return ("binned", "split") if self.binary else ("binned",)

    def fit(self, data: Dataset, progress: Progress) -> Rewrite:
        chosen = self.chosen(data.schema)
        cuts = dict(zip(chosen, self.cuts(data, chosen, progress), strict=True))
        made, taken = {}, {attribute.name for attribute in data.attributes}
        for j, points in cuts.items():
            progress.check()
            made[j] = self._columns(data.attributes[j], j, points, taken)
        if not self.binary:
            return Rewrite.in_place(data.schema, (column for (column,) in made.values()))
        kept = kept_columns(data.schema)
        return Rewrite.of(data.schema, [column for old in kept for column in made.get(old.origin, [old])])

    def _columns(self, attribute: Attribute, origin: int, points: Floats, taken: set[str]) -> list[Column]:
        if not (self.binary and len(points)):
            return [_binned(attribute, origin, points, self.precision, self.numbered)]
        names = (unused_name(f"{attribute.name}_{number + 1}", taken) for number in range(len(points)))
        return [
            _binned(replace(attribute, name=name), origin, cut, self.precision, self.numbered)
            for name, cut in zip(names, points[:, None], strict=True)
        ]

    @abstractmethod
    def cuts(self, data: Dataset, attributes: list[int], progress: Progress) -> Cuts: ...


@dataclass(frozen=True)
class Discretize(Binning):
    title = "Discretize"
    summary = "Cuts numeric attributes into bins of equal width, or with equal numbers of rows."
    assumed_options = {"-M": "-1"}

    bins: int = parameter(
        10,
        "bins",
        "-B",
        "Bins",
        "How many intervals to make.",
        low=1,
        high=MAX_BINS,
        slider=(2, 40),
        main=True,
    )
    method: str = parameter(
        "width",
        "useEqualFrequency",
        "",
        "Bins have",
        "Equal widths keep the shape of the histogram. Equal frequencies are not affected by outliers.",
        choices=(Choice("width", "Equal width", ""), Choice("frequency", "Equal frequency", "-F")),
        main=True,
    )

    def cuts(self, data: Dataset, attributes: list[int], progress: Progress) -> Cuts:
        if self.bins * len(attributes) > MAX_LABELS:
            raise UnsuitableData(
                f"Discretize makes at most {MAX_LABELS:,} bins in all: use fewer bins or attributes"
            )
        find = equal_width_cuts if self.method == "width" else equal_frequency_cuts
        return find(data, attributes, self.bins, progress)

    def describe(self) -> str:
        return f"{super().describe()}, {self.bins} bins of equal {self.method}"


@dataclass(frozen=True)
class SupervisedDiscretize(Binning):
    title = "Discretize by the class"
    summary = "Cuts numeric attributes where the class changes, while a cut gains enough information (MDL)."
    shaped_by_class = True

    better_encoding: bool = parameter(
        False,
        "useBetterEncoding",
        "-E",
        "Better encoding",
        "The cost of a cut depends on the number of distinct values, not of rows. This allows more cuts.",
        main=True,
    )

    def cuts(self, data: Dataset, attributes: list[int], progress: Progress) -> Cuts:
        require_nominal_class(data.schema, self.scheme_name(), "use Discretize")
        return entropy_cuts(data, attributes, self.better_encoding, progress)


@dataclass(frozen=True)
class CutAt(AttributeEdit):
    title = "Cut at given values"
    summary = "Cuts a numeric attribute, the class too, at values that you choose."
    changes = ("relabelled",)
    kinds = ("numeric", "date")
    tolerates_in_folds = frozenset({"filled", "relabelled", "made"})

    points: str = parameter(
        "", "cuts", "-at", "Cuts", "Such as 18; 65. A value equal to a cut goes to the lower bin.", main=True
    )

    def fit(self, data: Dataset, progress: Progress) -> Rewrite:
        (index,) = self.affected_attributes(data.schema)
        attribute = data.attributes[index]
        if not attribute.is_numeric:
            raise UnsuitableData(
                f"Only numbers and dates can be cut, and {attribute.name} is {attribute.kind}"
            )
        points = np.unique([read_value(attribute, word) for word in self.points.split(";") if word.strip()])
        if len(points) == 0 or not math.isfinite(points.sum()):
            raise OptionError("CutAt: give the cuts (-at), such as 18;65")
        return Rewrite.in_place(data.schema, [_binned(attribute, index, points)])

    def describe(self) -> str:
        return f"Cut {self.attribute} at {self.points}"


def _binned(
    attribute: Attribute, origin: int, points: Floats, decimals: int = _DECIMALS, numbered: bool = False
) -> Column:
    labels = _labels(attribute, points.tolist(), decimals)
    if numbered and len(points):
        labels = tuple(f"'B{number + 1}of{len(labels)}'" for number in range(len(labels)))
    return Column(Attribute(attribute.name, "nominal", labels, weight=attribute.weight), origin, BIN, points)


def _labels(attribute: Attribute, cuts: list[float], decimals: int) -> tuple[str, ...]:
    if not cuts:
        return ("'All'",)
    texts = [attribute.text(cut) if attribute.kind == "date" else _cut_text(cut, decimals) for cut in cuts]
    if len(set(texts)) < len(texts):
        texts = [f"{cut:.6g}" for cut in cuts]
    if len(set(texts)) < len(texts):
        texts = [plain(cut) for cut in cuts]
    return (
        *(f"'({low}-{high}]'" for low, high in itertools.pairwise(["-inf", *texts])),
        f"'({texts[-1]}-inf)'",
    )


def _cut_text(cut: float, decimals: int) -> str:
    """Rounded as in Weka, unless that makes it look exact: 1.0000002 must not be shown as 1."""
    if decimals != _DECIMALS:  # the user's own choice
        return short(cut, decimals)
    text = significant(cut, decimals)
    looks_exact = len(text.partition(".")[2]) < decimals - 2
    return f"{cut:.12g}" if looks_exact else text
