"""Choosing the words that become attributes: the commonest ones of each class."""

from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.progress import Progress
from explorer.data.sparse import Sparse
from explorer.filters.text.corpus import Corpus


class Dictionary(NamedTuple):
    words: tuple[str, ...]
    inverse_document_frequencies: Floats
    """For each word, log(documents / documents that have the word)."""


def choose_words(
    documents: Corpus, classes: Ints, words_to_keep: int, minimum_count: int, progress: Progress
) -> Dictionary:
    """A document of class -1 is left out. The words are listed class by class, each class's in order."""
    chosen: dict[int, None] = {}
    document_counts = np.zeros(len(documents.words))
    for label in np.unique(classes[classes >= 0]):
        progress.check()
        counts, documents_with_word = _totals(documents.counts[classes == label])
        kept = np.flatnonzero(counts >= max(minimum_count, _count_at_rank(counts, words_to_keep)))
        # As in Weka, a word's documents are counted only in the classes that keep the word.
        document_counts[kept] += documents_with_word[kept]
        chosen |= dict.fromkeys(sorted(kept.tolist(), key=lambda j: _java_order(documents.words[j])))
    places = list(chosen)
    return Dictionary(
        tuple(documents.words[j] for j in places), np.log((classes >= 0).sum() / document_counts[places])
    )


def _totals(counts: Sparse) -> tuple[Floats, Longs]:
    """How often each word is used, and in how many documents."""
    word_count = counts.shape[1]
    words = counts.indices.astype(np.intp)
    uses = np.asarray(np.bincount(words, counts.data, word_count), np.float64)
    return uses, np.bincount(words, minlength=word_count)


def _count_at_rank(counts: Floats, rank: int) -> float:
    """The count of the word at this rank. All words that tie with it are kept too."""
    used = counts[counts > 0]
    return float(np.sort(used)[-rank]) if len(used) >= rank else 0.0


def _java_order(word: str) -> bytes:
    """Java sorts by UTF-16. The order of the attributes decides ties in a tree."""
    return word.encode("utf-16-be", "surrogatepass")
