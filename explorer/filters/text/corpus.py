"""Counting the words of each text. This learns nothing, so it is done once for all the folds."""

import itertools
import math
import threading
import weakref
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.core.stored import Stored
from explorer.core.text.number_format import counted
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.data.sparse import Sparse, from_entries
from explorer.filters.text.tokenizers import Tokenizer

MOST_DISTINCT_TOKENS = 10_000_000
"""So many take about 2 GB."""
_TEXTS_IN_A_BLOCK = 200
_CACHED_CORPORA = 2
"""For each text attribute, so that a user can switch between two runs without waiting."""


@dataclass(frozen=True)
class Analyzer(Stored, tag="Analyzer"):
    """Turns a text into the words that are counted."""

    tokenizer: Tokenizer
    lower_case: bool
    stop_words: tuple[str, ...]
    """In lower case. They match in any case."""

    def words(self, tokens: Sequence[str]) -> list[str | None]:
        """The word that each token counts as, or None for a stop word."""
        stop_words = set(self.stop_words)
        words = [token.lower() for token in tokens] if self.lower_case else tokens
        return [None if word.strip().lower() in stop_words else word for word in words]


class Corpus(NamedTuple):
    words: list[str]
    """Every word that occurs."""
    places: dict[str, int]
    """Each word's place in `words`."""
    counts: Sparse
    """Indexed [text, word]."""


def count_words(texts: Sequence[str], analyzer: Analyzer, progress: Progress) -> Corpus:
    tokens, token_counts = _count_tokens(texts, analyzer.tokenizer, progress)
    # Case and stop words are dealt with once for each distinct token, and not at each of its uses.
    places: dict[str, int] = {}
    counted_tokens, their_words = [], []
    for token, word in enumerate(analyzer.words(tokens)):
        if word is not None:
            counted_tokens.append(token)
            their_words.append(places.setdefault(word, len(places)))
    progress.check()
    shape = len(tokens), len(places)
    token_is_word = from_entries(counted_tokens, their_words, np.ones(len(their_words)), shape)
    return Corpus(list(places), places, token_counts @ token_is_word)


def _count_tokens(texts: Sequence[str], tokenizer: Tokenizer, progress: Progress) -> tuple[list[str], Sparse]:
    """The distinct tokens, and a table [text, token] with a separate 1 for each use of a token."""
    codes: dict[str, int] = defaultdict(itertools.count().__next__)  # a new token gets the next number
    blocks, lengths = [np.empty(0, np.int32)], [0]
    for start in range(0, len(texts), _TEXTS_IN_A_BLOCK):
        progress.report(start / len(texts))
        tokenized = [tokenizer.tokens(text) for text in texts[start : start + _TEXTS_IN_A_BLOCK]]
        lengths += map(len, tokenized)
        blocks.append(np.fromiter(map(codes.__getitem__, itertools.chain(*tokenized)), np.int32))
        if len(codes) > MOST_DISTINCT_TOKENS:
            raise UnsuitableData(
                f"The text has more than {counted(MOST_DISTINCT_TOKENS, 'different word')} or n-grams: "
                "use shorter runs, or fewer rows"
            )
    uses, starts = np.concatenate(blocks), np.cumsum(lengths, dtype=np.int32)
    return list(codes), from_rows(np.ones(len(uses)), uses, starts, len(codes))


def from_rows(values: Floats, columns: Ints, starts: Ints, width: int) -> Sparse:
    """The matrix whose row i has the values and columns from `starts[i]` up to `starts[i + 1]`."""
    from scipy.sparse import csr_array

    return csr_array((values, columns, starts), (len(starts) - 1, width))


@dataclass
class _Cache:
    lock: threading.Lock = field(default_factory=threading.Lock)
    corpora: dict[Hashable, Corpus] = field(default_factory=dict)


_caches: weakref.WeakKeyDictionary[Attribute, _Cache] = weakref.WeakKeyDictionary()
"""A string attribute holds the texts of all the folds. Its cache is freed with it."""
_caches_lock = threading.Lock()


def _corpus_of(attributes: Sequence[Attribute], analyzer: Analyzer, progress: Progress) -> Corpus:
    """The texts of these attributes, one attribute after another, and then an empty text."""
    with _caches_lock:
        cache = _caches.setdefault(attributes[0], _Cache())
    key = analyzer, tuple(attribute.labels for attribute in attributes[1:])
    with cache.lock:
        if key not in cache.corpora:
            texts = [text for attribute in attributes for text in attribute.labels]
            cache.corpora[key] = count_words([*texts, ""], analyzer, progress)
            if len(cache.corpora) > _CACHED_CORPORA:
                del cache.corpora[next(iter(cache.corpora))]
        return cache.corpora[key]


def documents(texts: Dataset, analyzer: Analyzer, progress: Progress) -> Corpus:
    """The words of each row of a table of strings. All the texts of a row make one document."""
    if len(texts) == 1:
        texts = _without_other_texts(texts)
    corpus = _corpus_of(texts.attributes, analyzer, progress)
    empty_text, first_text, parts = corpus.counts.shape[0] - 1, 0, []
    for j, attribute in enumerate(texts.attributes):
        rows = np.nan_to_num(texts.column(j) + first_text, nan=empty_text).astype(np.int32)
        parts.append(corpus.counts[rows])
        first_text += len(attribute.labels)
    return corpus._replace(counts=sum(parts[1:], parts[0]))


def _without_other_texts(row: Dataset) -> Dataset:
    """A typed row's attribute also holds all the training texts, which need not be counted again."""
    codes = row.values[:, 0].tolist()
    attributes = tuple(
        Attribute(attribute.name, "string", ("" if math.isnan(code) else attribute.text(code),))
        for attribute, code in zip(row.attributes, codes, strict=True)
    )
    return row.with_values(Schema(attributes, None), np.zeros((len(codes), 1)))
