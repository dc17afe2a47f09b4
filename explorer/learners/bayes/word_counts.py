"""How often each class uses each word, and the probabilities and telling words that follow from that."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.lazy import lazy


@dataclass(frozen=True, eq=False)
class WordCounts:
    """Each count starts at 1 (Laplace's correction), so that one new word cannot rule a class out."""

    words: tuple[str, ...]
    classes: tuple[str, ...]
    documents: Floats
    """The weight of each class's documents."""
    uses: Floats
    """Indexed [word, class], as are all the tables below."""

    @lazy
    def prior(self) -> Floats:
        return _with_laplace(self.documents)

    @lazy
    def likelihoods(self) -> Floats:
        """P(word | class)."""
        return _with_laplace(self.uses)

    @lazy
    def uses_elsewhere(self) -> Floats:
        """How often all the other classes use the word."""
        return np.maximum(self.uses.sum(axis=1, keepdims=True) - self.uses, 0)

    @lazy
    def log_ratios(self) -> Floats:
        """log(P(word | class) / P(word | the other classes))."""
        return np.log(self.likelihoods) - np.log(_with_laplace(self.uses_elsewhere))

    @lazy
    def z_scores(self) -> Floats:
        """Each log ratio over its standard error, so that a word which is seen once or twice ranks low.

        Monroe, Colaresi and Quinn (2008), "Fightin' words". It is 0 where the class never uses the word.
        """
        standard_errors = np.sqrt(1 / (self.uses + 1) + 1 / (self.uses_elsewhere + 1))
        return np.where(self.uses > 0, self.log_ratios / standard_errors, 0)

    def telling_words(self, label: int, most: int) -> Longs:
        """The words that speak for a class, the most telling first."""
        scores = self.z_scores[:, label]
        best = np.argsort(-scores, kind="stable")[:most]
        return best[scores[best] > 0]


def _with_laplace(counts: Floats) -> Floats:
    """Each count's share of its column, after 1 is added to every count."""
    return np.asarray((counts + 1) / (counts.sum(axis=0) + len(counts)))
