"""Steps that put numeric attributes on a common scale."""

import sys
from abc import abstractmethod
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.parameters import parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.data.summary import extremes, moments
from explorer.filters.column_ops import RESCALE, Column, Rewrite
from explorer.filters.learned.base import ScopedFilter

Scales = tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike]
"""The centre, spread, scale and shift in `(value - centre) / spread * scale + shift`."""


@dataclass(frozen=True)
class Rescaling(ScopedFilter):
    changes = ("rescaled",)

    def fit(self, data: Dataset, progress: Progress) -> Rewrite:
        chosen = self.chosen(data.schema)
        numbers = np.column_stack(np.broadcast_arrays(*self.scales(data, chosen, progress)))
        attributes = [data.attributes[j] for j in chosen]
        numeric = [a if a.kind == "numeric" else Attribute(a.name, weight=a.weight) for a in attributes]
        return Rewrite.in_place(data.schema, map(Column, numeric, chosen, repeat(RESCALE), numbers))

    @abstractmethod
    def scales(self, data: Dataset, chosen: list[int], progress: Progress) -> Scales: ...


@dataclass(frozen=True)
class Normalize(Rescaling):
    title = "Normalize"
    summary = "Scales numeric attributes so that the training rows lie between 0 and 1."

    scale: float = parameter(1.0, "scale", "-S", "Width", "The width of the new range.", main=True)
    translation: float = parameter(
        0.0, "translation", "-T", "Lowest", "Where the new range starts.", main=True
    )

    def scales(self, data: Dataset, chosen: list[int], progress: Progress) -> Scales:
        found = extremes(data, chosen, progress)
        varies = found.maximum > found.minimum
        # If maximum - minimum would overflow, the upper half of the range is mapped to the new upper half.
        overflows = found.maximum / 2 - found.minimum / 2 > sys.float_info.max / 2
        start = np.where(overflows, found.minimum / 2 + found.maximum / 2, np.nan_to_num(found.minimum))
        skipped = overflows * self.scale / 2
        spread = np.where(varies, found.maximum - start, 1)
        return start, spread, varies * self.scale - skipped, varies * self.translation + skipped


@dataclass(frozen=True)
class Standardize(Rescaling):
    title = "Standardize"
    summary = "Gives numeric attributes a mean of 0 and a standard deviation of 1."

    def scales(self, data: Dataset, chosen: list[int], progress: Progress) -> Scales:
        found = moments(data, chosen, progress)
        return np.nan_to_num(found.mean), np.where(found.deviation > 0, found.deviation, 1), 1.0, 0.0
