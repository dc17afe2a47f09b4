"""How often each class uses each word, and the probabilities that follow from that."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.lazy import lazy
from explorer.data.dataset import Dataset
from explorer.data.sparse import Sparse, from_entries
from explorer.learners.class_counts import MOST_COUNTS


def count_by_class(vectors: Sparse, data: Dataset) -> Floats:
    """Add up `vectors`, indexed [word, position], into a table [word, class]. A row counts by its weight."""
    words, classes = vectors.shape[0], data.schema.class_count
    if words * classes > MOST_COUNTS:
        raise UnsuitableData(
            f"{words:,} words are too many to count for each of {classes:,} classes: keep fewer words"
        )
    known = np.flatnonzero(data.classes >= 0)
    membership = from_entries(known, data.classes[known], data.weights[known], (len(data), classes))
    return np.asarray((vectors @ membership).toarray())


@dataclass(frozen=True, eq=False)
class WordCounts:
    """Each count starts at 1 (Laplace's correction), so that one new word cannot rule a class out."""

    words: tuple[str, ...]
    classes: tuple[str, ...]
    documents: Floats
    """The weight of each class's documents."""
    uses: Floats
    """Indexed [word, class]."""

    @lazy
    def prior(self) -> Floats:
        return _with_laplace(self.documents)

    @lazy
    def likelihoods(self) -> Floats:
        """P(word | class)."""
        return _with_laplace(self.uses)


def _with_laplace(counts: Floats) -> Floats:
    """Each count's share of its column, after 1 is added to every count."""
    return np.asarray((counts + 1) / (counts.sum(axis=0) + len(counts)))
