"""The words that speak for each class, and where they are in a document, whatever the learner."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Longs
from explorer.core.errors import UnsuitableData
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.sparse import Sparse, line_lengths, with_entries
from explorer.evaluation.run import Run
from explorer.filters.attribute_ranges import find_label
from explorer.filters.base import Chain, Transform
from explorer.filters.text.word_vectors import WordVectors
from explorer.learners.base import Model
from explorer.learners.bayes.keyness import Keyness
from explorer.learners.bayes.word_counts import count_by_class

LONGEST_DOCUMENT = 20_000
"""In characters. The rest of a document is not shown."""
_SMALLEST_SCORE = 2.71
"""A word is highlighted if chance would give so high a score less than one time in twenty."""


class Evidence(NamedTuple):
    """What a word says: the share of documents that have it is `ratio` times as high in the class `label`."""

    word: str
    label: int
    ratio: float


class Piece(NamedTuple):
    """A stretch of a document, and the most telling word or n-gram that it is part of."""

    text: str
    evidence: Evidence | None


@dataclass(frozen=True, eq=False)
class TellingWords:
    step: WordVectors
    rows: Dataset
    """The training rows, as that step is given them."""
    presence: Sparse
    """Indexed [word, position]: 1 where the document has the word."""
    keyness: Keyness

    @property
    def classes(self) -> tuple[str, ...]:
        return self.rows.schema.class_attribute.labels

    def of_class(self, label: str, most: int = 20) -> list[Evidence]:
        """The most telling first."""
        code = find_label(self.rows.schema.class_attribute, label)
        return [self._evidence(word, code) for word in self.keyness.telling_words(code, most).tolist()]

    def _evidence(self, word: int, label: int) -> Evidence:
        return Evidence(self.step.words[word], label, float(self.keyness.ratios[word, label]))

    def documents_with(self, word: str) -> Longs:
        """Their positions, ascending."""
        return np.sort(self.presence[[self.step.words.index(word)]].indices).astype(np.int64)

    def pieces(self, position: int) -> list[Piece]:
        """The whole document of a row. Several texts are parted by an empty line."""
        row, pieces = self.rows.take([position]), list[Piece]()
        for j in self.step.inputs.tolist():
            code = row.column(j)[0]
            text = "" if math.isnan(code) else row.attributes[j].text(code)
            if pieces and text:
                pieces.append(Piece("\n\n", None))
            pieces += self._highlighted(text[:LONGEST_DOCUMENT])
            if len(text) > LONGEST_DOCUMENT:
                pieces.append(Piece(f"… (the first {LONGEST_DOCUMENT:,} characters)", None))
        return pieces

    @lazy
    def _evidence_by_word(self) -> dict[str | None, Evidence]:
        scores = self.keyness.scores
        # A word of only one document would speak for that document's class, whatever it means.
        is_shared = line_lengths(self.presence) > 1
        telling = np.flatnonzero(is_shared & (scores.max(axis=1) >= _SMALLEST_SCORE))
        labels = scores.argmax(axis=1)
        return {self.step.words[word]: self._evidence(word, int(labels[word])) for word in telling.tolist()}

    def _highlighted(self, text: str) -> list[Piece]:
        analyzer = self.step.analyzer
        words = analyzer.words(analyzer.tokenizer.tokens(text))
        found = [
            (evidence, span)
            for word, span in zip(words, analyzer.tokenizer.spans(text), strict=True)
            if (evidence := self._evidence_by_word.get(word))
        ]
        of_characters: list[Evidence | None] = [None] * len(text)
        # N-grams overlap. The strongest is marked last, so it is the one that shows.
        for evidence, (start, end) in sorted(found, key=lambda pair: pair[0].ratio):
            of_characters[start:end] = [evidence] * (end - start)
        runs = itertools.groupby(zip(text, of_characters, strict=True), key=lambda pair: pair[1])
        return [Piece("".join(character for character, _ in run), evidence) for evidence, run in runs]


def has_words(run: Run) -> bool:
    return run.testbed.target.is_nominal and any(isinstance(step, WordVectors) for step in _steps(run))


def telling_words(run: Run, progress: Progress | None = None) -> TellingWords:
    """Counted in all the run's training rows, with the words of its StringToWordVector."""
    if not has_words(run):
        raise UnsuitableData(
            "Telling words need a nominal class, and text that StringToWordVector has counted"
        )
    progress, rows = progress or Progress(), run.testbed.rows
    for step in _steps(run):
        if isinstance(step, WordVectors):
            break
        rows = step.apply(rows, Progress(progress))
    assert isinstance(step, WordVectors)
    vectors = step.vectors(rows.select(step.inputs.tolist()), progress).T.tocsr()
    # Documents are counted, and not uses, so that one document which repeats a word cannot make it telling.
    presence = with_entries(vectors, np.ones(vectors.nnz))
    return TellingWords(step, rows, presence, Keyness(count_by_class(presence, rows), rows.class_weights()))


def _steps(run: Run) -> Iterator[Transform]:
    """The learned steps of the recipe, and then those inside the learner."""
    yield from _links(run.trained.transform)
    model: Model = run.trained.model
    while inside := model.unwrap():
        transform, model = inside
        yield from _links(transform)


def _links(transform: Transform) -> list[Transform]:
    if isinstance(transform, Chain):
        return [link for part in transform.links for link in _links(part)]
    return [transform]
