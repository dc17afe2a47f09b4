"""StringToWordVector: replace text by one numeric attribute for each word, a "bag of words"."""

import dataclasses
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from explorer.core.arrays import Ints
from explorer.core.errors import OptionError, UnsuitableData
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.text.option_strings import split_words
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.filters.attribute_ranges import unused_name
from explorer.filters.base import Change, Transform
from explorer.filters.column_ops import Column, Computed, Rewrite, kept_columns
from explorer.filters.learned.base import ScopedFilter
from explorer.filters.text.corpus import Analyzer, documents
from explorer.filters.text.dictionary import choose_words
from explorer.filters.text.stop_words import ENGLISH, read_stop_words
from explorer.filters.text.tokenizers import TOKENIZERS, Tokenizer, WordTokenizer
from explorer.filters.text.word_vectors import WordVectors, lengths


@dataclass(frozen=True)
class StringToWordVector(ScopedFilter):
    """Salton, Wong and Yang (1975), "A vector space model for automatic indexing"."""

    title = "Text to words"
    summary = "Replaces text by a numeric attribute for each of its common words."
    changes: ClassVar[tuple[Change, ...]] = ("selected", "made")
    kinds = ("string",)
    assumed_options: ClassVar = {"-prune-rate": "-1", "-stemmer": "weka.core.stemmers.NullStemmer"}

    words_to_keep: int = parameter(
        1000, "wordsToKeep", "-W", "Words to keep",
        "Keep so many of each class's commonest words, and any that tie with the last.",
        low=1, slider=(10, 20_000), logarithmic=True, main=True,
    )  # fmt: skip
    lower_case: bool = parameter(
        False, "lowerCaseTokens", "-L", "Lower case", "Count “Free” and “FREE” as “free”.", main=True
    )
    counts: bool = parameter(
        False, "outputWordCounts", "-C", "Count the words",
        "Otherwise a word is 1 if the text has it, and 0 if not.", main=True,
    )  # fmt: skip
    stop_words: str = parameter(
        "none", "stopwordsHandler", "-stopwords-handler", "Stop words",
        "Leave out very common words, such as “the”. The English list includes “no” and “not”.",
        choices=(Choice("none", "None", "Null"), Choice("english", "English", "Rainbow")), main=True,
    )  # fmt: skip
    more_stop_words: str = parameter(
        "",
        "stopwords",
        "-stopwords",
        "More stop words",
        "Other words to leave out, with spaces between them.",
    )
    tokenizer: Tokenizer = parameter(
        WordTokenizer(), "tokenizer", "-tokenizer", "Cut into", "What counts as a word.",
        family=lambda: TOKENIZERS, main=True,
    )  # fmt: skip
    logarithm: bool = parameter(
        False, "TFTransform", "-T", "Logarithm of counts (TF)",
        "Use log(1 + count), so that the tenth use of a word adds less than the first.",
    )  # fmt: skip
    inverse_frequency: bool = parameter(
        False, "IDFTransform", "-I", "Weight rare words (IDF)",
        "Multiply by log(documents / documents that have the word).",
    )  # fmt: skip
    normalize: str = parameter(
        "no", "normalizeDocLength", "-N", "Length of documents",
        "Scale each document's numbers to the mean length of the training documents.",
        choices=(Choice("no", "As it is", "0"), Choice("yes", "All the same", "1")),
    )  # fmt: skip
    minimum_count: int = parameter(
        1, "minTermFreq", "-M", "Minimum count", "Keep only words that a class uses at least so often.", low=1
    )
    pools_classes: bool = parameter(
        False, "doNotOperateOnPerClassBasis", "-O", "Ignore the class",
        "Choose the commonest words of all the documents, not those of each class.",
    )  # fmt: skip
    prefix: str = parameter(
        "", "attributeNamePrefix", "-P", "Prefix of names", "Put before each word to name its attribute."
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        translated: list[str] = []
        for flag, word in zip(["", *words], words, strict=False):
            if flag == "-stopwords-handler":
                translated += _stop_word_options(word)
            else:
                # Weka's -N 2 is meant for test data only, but it scales the training data too.
                translated.append("1" if (flag, word) == ("-N", "2") else word)
        return translated

    def fit(self, data: Dataset, progress: Progress) -> Transform:
        counting, choosing, measuring = progress.split([8, 1, 1])
        inputs, analyzer = self._inputs(data.schema), self._analyzer()
        if not len(inputs):
            return Rewrite.in_place(data.schema, [])
        texts = data.select(inputs.tolist())
        words, inverse_frequencies = choose_words(
            documents(texts, analyzer, counting),
            self._classes(data),
            self.words_to_keep,
            self.minimum_count,
            choosing,
        )
        columns = self._columns(data.schema, inputs, words)
        if not columns:
            raise UnsuitableData(
                "StringToWordVector finds no words in the text, so no attribute would be left"
            )
        if not words:
            return Rewrite.of(data.schema, columns)
        fitted = WordVectors.of(
            data.schema,
            columns,
            inputs=inputs,
            analyzer=analyzer,
            words=words,
            counts_words=self.counts,
            takes_logarithm=self.logarithm,
            word_weights=inverse_frequencies if self.inverse_frequency else np.ones(len(words)),
            length=None,
        )
        if self.normalize == "no":
            return fitted
        mean_length = float(lengths(fitted.vectors(texts, measuring)).mean())
        return dataclasses.replace(fitted, length=mean_length or None)

    def outline(self, schema: Schema) -> Transform:
        inputs = self._inputs(schema)
        words = ("each word",) if len(inputs) else ()
        return Computed.of(schema, self._columns(schema, inputs, words), inputs=inputs)

    def _inputs(self, schema: Schema) -> Ints:
        # By default a step works on the predictors, and no string is one.
        step = self if self.attributes else self.replace(attributes=("first-last",), invert=False)
        return np.array(step.chosen(schema), np.int32)

    def _analyzer(self) -> Analyzer:
        stop_words = set(self.more_stop_words.lower().split())
        if self.stop_words == "english":
            stop_words |= ENGLISH
        return Analyzer(self.tokenizer, self.lower_case, tuple(sorted(stop_words)))

    def _classes(self, data: Dataset) -> Ints:
        """The groups of documents that each choose their own words."""
        has_classes = data.schema.class_index is not None and data.schema.class_attribute.is_nominal
        return data.classes if has_classes and not self.pools_classes else np.zeros(len(data), np.int32)

    def _columns(self, schema: Schema, inputs: Ints, words: tuple[str, ...]) -> list[Column]:
        """The other attributes, and then the words. A word such as "class" may need another name."""
        kept = [column for column in kept_columns(schema) if column.origin not in inputs]
        taken = {column.attribute.name for column in kept}
        return kept + [Column(Attribute(unused_name(self.prefix + word, taken))) for word in words]


def _stop_word_options(handler: str) -> list[str]:
    """Our options for one of Weka's handlers. A file is read now, so that its words stay with the step."""
    name, *options = split_words(handler) or ["Null"]
    name = name.rsplit(".", 1)[-1]
    if name != "WordsFromFile":
        return [name]
    if len(options) != 2 or options[0] != "-stopwords":
        raise OptionError('name the file of stop words as "WordsFromFile -stopwords FILE"')
    return ["Null", "-stopwords", " ".join(read_stop_words(options[1]))]
