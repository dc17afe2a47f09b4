"""Samples with replacement, drawn as Weka draws them, so that a seed gives the same ensemble."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.core.arrays import Floats, Ints, read_only
from explorer.core.jit.decorator import kernel
from explorer.core.random import Generator, next_real
from explorer.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Sampler:
    """Draws positions in proportion to their weights, by the alias method (Walker, 1977).

    A draw picks a position uniformly, keeps it with the chance in `keep`, and otherwise takes its alias.
    """

    keep: Floats
    alias: Ints

    @classmethod
    def of(cls, weights: Floats) -> Self:
        return cls(*_alias_table(read_only(weights, np.float64), sum_in_order(weights)))

    def draw(self, random: Generator, count: int) -> Ints:
        return _draw(self.keep, self.alias, random, count)


def times_drawn(draws: Ints, rows: int) -> Floats:
    return np.bincount(draws, minlength=rows).astype(np.float64)


def sample_of(data: Dataset, draws: Ints, repeats_as_weights: bool) -> Dataset:
    """The drawn rows. A row drawn three times is three rows of weight 1, or one row of weight 3."""
    if not repeats_as_weights:
        return data.take(draws).with_weights(np.ones(len(draws)))
    counts = times_drawn(draws, len(data))
    return data.with_weights(counts).take(np.flatnonzero(counts > 0))


def sum_in_order(values: Floats) -> float:
    """The sum from left to right, as in Weka. Its last bit can decide a comparison."""
    return float(np.cumsum(values)[-1])


@kernel
def _alias_table(weights: Floats, total: float) -> tuple[Floats, Ints]:
    """`listed` has the positions of less than average weight first. Each is filled up from a heavy one."""
    count = len(weights)
    keep, alias, listed = np.empty(count), np.empty(count, np.int32), np.empty(count, np.int32)
    light, donor = 0, count
    for position in range(count):
        keep[position], alias[position] = count * (weights[position] / total), position
        if keep[position] < 1:
            listed[light] = position
            light += 1
        else:
            donor -= 1
            listed[donor] = position
    for place in range(count - 1 if light > 0 else 0):
        if donor == count:
            break
        taker, giver = listed[place], listed[donor]
        alias[taker] = giver
        keep[giver] += keep[taker] - 1
        if keep[giver] < 1:
            donor += 1
    return keep, alias


@kernel
def _draw(keep: Floats, alias: Ints, random: Generator, count: int) -> Ints:
    draws = np.empty(count, np.int32)
    for draw in range(count):
        point = len(keep) * next_real(random)
        position = int(point)
        draws[draw] = position if point < keep[position] + position else alias[position]
    return draws
