"""Keyness: which words a class uses more than the other classes do, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.lazy import lazy

_SMALLEST_SCORE = 0.01
"""A word with a lower score is as common in the other classes."""


@dataclass(frozen=True, eq=False)
class Keyness:
    uses: Floats
    """Indexed [word, class], as are all the tables below."""
    class_sizes: Floats
    """If a word says nothing about the class, its uses are in proportion to these."""

    @lazy
    def _shares(self) -> Floats:
        """Each class's share of the whole. It is kept off 0 and 1, so that we never divide by 0."""
        return np.clip(self.class_sizes / (self.class_sizes.sum() or 1), 1e-9, 1 - 1e-9)

    @lazy
    def _uses_elsewhere(self) -> Floats:
        return np.maximum(self.uses.sum(axis=1, keepdims=True) - self.uses, 0)

    @lazy
    def ratios(self) -> Floats:
        """How many times as common the word is in the class as in the others.

        One use is added to the smaller side, and uses at the same rate to the larger. So a word that a small
        class happens to lack does not get a huge ratio.
        """
        inside, outside = self._shares, 1 - self._shares
        added_rate = 1 / np.minimum(inside, outside)
        return (self.uses / inside + added_rate) / (self._uses_elsewhere / outside + added_rate)

    @lazy
    def scores(self) -> Floats:
        """The log-likelihood ratio G² where the class uses the word more than expected, and otherwise 0.

        Dunning (1993), "Accurate methods for the statistics of surprise and coincidence".
        """
        all_uses = self.uses + self._uses_elsewhere
        inside = _surprise(self.uses, all_uses * self._shares)
        outside = _surprise(self._uses_elsewhere, all_uses * (1 - self._shares))
        return np.where(self.ratios > 1, 2 * (inside + outside), 0)

    def telling_words(self, label: int, most: int) -> Longs:
        """The words that speak for a class, the most telling first."""
        scores = self.scores[:, label]
        best = np.argsort(-scores, kind="stable")[:most]
        return best[scores[best] > _SMALLEST_SCORE]


def _surprise(observed: Floats, expected: Floats) -> Floats:
    """observed × ln(observed / expected), which is 0 where nothing is observed."""
    is_used = (observed > 0) & (expected > 0)
    return observed * np.log(np.divide(observed, expected, np.ones_like(observed), where=is_used))
