"""StringToWordVector once it is fitted: it has a dictionary, and turns any text into a row of numbers."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.data.dataset import Dataset
from explorer.data.sparse import Sparse, each_entry
from explorer.filters.column_ops import NO_ORIGIN, Computed
from explorer.filters.text.corpus import Analyzer, documents, from_rows


@dataclass(frozen=True, eq=False)
class WordVectors(Computed, tag="WordVectors"):
    """The new attributes are the `words`, in order."""

    analyzer: Analyzer
    words: tuple[str, ...]
    counts_words: bool
    """If not, a word that is present counts as 1."""
    takes_logarithm: bool
    word_weights: Floats
    """Each word's inverse document frequency, or 1."""
    length: float | None
    """The length to which each document's vector is scaled, if any."""

    @property
    def word_attributes(self) -> Ints:
        """Where the words are in `schema`."""
        return np.flatnonzero(self.origins == NO_ORIGIN).astype(np.int32)

    def compute(self, inputs: Dataset, progress: Progress) -> Sparse:
        return self.vectors(inputs, progress).T

    def vectors(self, texts: Dataset, progress: Progress) -> Sparse:
        """Indexed [document, word]."""
        vectors = self._counts(texts, progress)
        if not self.counts_words:
            vectors.data[:] = 1
        if self.takes_logarithm:
            vectors.data = np.log(vectors.data + 1)
        vectors.data *= self.word_weights[vectors.indices]
        vectors.eliminate_zeros()  # a word that is in every document has the weight 0
        if self.length is not None:
            vectors.sort_indices()  # so that the rounding of a length does not depend on the other documents
            vectors.data = vectors.data * self.length / each_entry(vectors, lengths(vectors))
        return vectors

    def _counts(self, texts: Dataset, progress: Progress) -> Sparse:
        """How often each document has each of our words."""
        corpus = documents(texts, self.analyzer, progress)
        places = np.array([corpus.places.get(word, -1) for word in self.words], np.int32)
        occurring = np.flatnonzero(places >= 0).astype(np.int32)
        found = corpus.counts[:, places[occurring]]
        return from_rows(found.data, occurring[found.indices], found.indptr, len(self.words))

    def validate(self) -> None:
        super().validate()
        are_texts = all(self.source.attributes[j].kind == "string" for j in self.inputs)
        require(len(self.inputs) and are_texts, "words are counted in something that is not text")
        kinds = [self.schema.attributes[j].kind for j in self.word_attributes]
        require(kinds == ["numeric"] * len(self.words), "the words are not those of the attributes")
        require_shape(self.word_weights, (len(self.words),), "the weights of words")
        require_within(self.word_weights, 0, np.inf, "the weights of words")
        require(self.length is None or 0 < self.length < np.inf, "documents have no length")


def lengths(vectors: Sparse) -> Floats:
    """The Euclidean length of each row."""
    return np.sqrt(vectors.power(2).sum(axis=1))
