"""NaiveBayesMultinomial: each class is a bag of words, and a document is drawn from one bag, word by word.

P(class | document) is proportional to P(class) × the product of P(word | class) ^ (the word's count).
"""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.errors import UnsuitableData
from explorer.core.lazy import lazy
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape, require_within
from explorer.core.text.number_format import short
from explorer.data.dataset import Dataset
from explorer.data.sparse import Sparse, sparse_columns, with_entries
from explorer.learners.base import Learner, Model
from explorer.learners.bayes.multinomial_working import document_working, model_working
from explorer.learners.bayes.word_counts import WordCounts, count_by_class
from explorer.learners.sections import Explanation, Section

LARGEST_COUNT = 1e150
"""Sums of larger counts could leave the range of floats."""


@dataclass(frozen=True)
class NaiveBayesMultinomial(Learner):
    """McCallum and Nigam (1998), "A comparison of event models for naive Bayes text classification"."""

    title = "Naive Bayes for word counts"
    summary = "Multiplies the probabilities of a document's words in each class. The usual start for text."
    weights_equal_repeats = True

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        schema, nominal = data.schema, data.schema.predictors_by_kind[0]
        if len(nominal):
            return (
                f"NaiveBayesMultinomial needs counts, but {schema.attributes[nominal[0]].name} is nominal: "
                "remove it or use NominalToBinary. If it is text, Retype it as string"
            )
        if not schema.predictors and any(attribute.kind == "string" for attribute in schema.attributes):
            return "NaiveBayesMultinomial needs counts of words: first add the step StringToWordVector"
        return None

    def learn(self, data: Dataset, progress: Progress) -> Model:
        counts = sparse_columns(data, data.schema.predictors)
        progress.check()
        _require_counts(counts, data)
        return MultinomialModel(data.schema, data.class_weights(), count_by_class(known_counts(counts), data))


def _require_counts(counts: Sparse, data: Dataset) -> None:
    wrong = np.flatnonzero((counts.data < 0) | (counts.data > LARGEST_COUNT))
    if len(wrong):
        word = np.searchsorted(counts.indptr, wrong[0], side="right") - 1
        raise UnsuitableData(
            f"NaiveBayesMultinomial needs counts, but {data.attributes[data.schema.predictors[word]].name} "
            f"has the value {counts.data[wrong[0]]:g}: remove it, or choose NaiveBayes"
        )


def known_counts(counts: Sparse) -> Sparse:
    """A missing count is taken as 0, which leaves the word out of the product."""
    if (np.abs(counts.data) <= LARGEST_COUNT).all():
        return counts
    return with_entries(counts, np.nan_to_num(counts.data.clip(-LARGEST_COUNT, LARGEST_COUNT)))


@dataclass(frozen=True, eq=False)
class MultinomialModel(Model, tag="MultinomialModel"):
    class_counts: Floats
    word_counts: Floats
    """Indexed [word, class]. The words are the schema's predictors."""

    @lazy
    def counts(self) -> WordCounts:
        words = tuple(self.schema.attributes[j].name for j in self.schema.predictors)
        return WordCounts(words, self.schema.class_attribute.labels, self.class_counts, self.word_counts)

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        documents = known_counts(sparse_columns(data, self.schema.predictors)).T
        progress.check()
        # Logarithms are added, because a product of so many probabilities is too small for a float.
        logs = documents @ np.log(self.counts.likelihoods)
        products = np.exp(logs - logs.max(axis=1, keepdims=True)) * self.counts.prior
        return np.asarray(products / products.sum(axis=1, keepdims=True))

    def __str__(self) -> str:
        counts = self.counts
        priors = zip(counts.classes, counts.prior.tolist(), strict=True)
        words = zip(counts.words, counts.likelihoods.tolist(), strict=True)
        return "\n".join(
            [
                "The independent probability of a class",
                "-" * 38,
                *(f"{label}\t{short(prior, 2)}" for label, prior in priors),
                "",
                "The probability of a word given the class",
                "-" * 41,
                "\t".join(["", *counts.classes]),
                *("\t".join([word, *(short(p, 2) for p in row)]) for word, row in words),
            ]
        )

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return model_working(self.counts)

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        document = known_counts(sparse_columns(row, self.schema.predictors)).toarray()[:, 0]
        return document_working(self.counts, document, self.distribution(row, progress)[0])

    def validate(self) -> None:
        super().validate()
        schema = self.schema
        is_suitable = schema.class_attribute.is_nominal and not len(schema.predictors_by_kind[0])
        require(is_suitable, "NaiveBayesMultinomial has attributes of the wrong kind")
        require_shape(self.class_counts, (schema.class_count,), "the counts of classes")
        require_shape(self.word_counts, (len(schema.predictors), schema.class_count), "the counts of words")
        require_within(self.class_counts, 0, np.inf, "the counts of classes")
        require_within(self.word_counts, 0, np.inf, "the counts of words")
