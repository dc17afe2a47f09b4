"""From raw text to a cross-validated score."""

import dataclasses
import itertools

import numpy as np

import explorer
from benchmarks.harness import Bench, case
from benchmarks.tables import Table
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema

_VOCABULARY, _TOPICS, _MEAN_LENGTH = 50_000, 4, 120
_FILTER = "weka.filters.unsupervised.attribute.StringToWordVector -L -C"
_SPEC = f'FilteredClassifier -F "{_FILTER}" -W weka.classifiers.bayes.NaiveBayesMultinomial'


def documents(count: int) -> Table:
    """Made-up words with Zipf's frequencies, in sentences. Each topic favours some words a little."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(random.choice(letters, size)) for size in random.integers(2, 10, _VOCABULARY)])
    weights = random.lognormal(0, 0.2, (_TOPICS, _VOCABULARY)) / np.arange(1, _VOCABULARY + 1)
    cumulative = np.cumsum(weights / weights.sum(axis=1, keepdims=True), axis=1)
    topics, texts = random.integers(0, _TOPICS, count), []
    for topic in topics:
        drawn = words[
            cumulative[topic, :-1].searchsorted(random.random(random.poisson(_MEAN_LENGTH)))
        ].tolist()
        sentences = (" ".join(drawn[start : start + 12]) for start in range(0, len(drawn), 12))
        texts.append(" ".join(f"{sentence.capitalize()}." for sentence in sentences))
    attributes = (
        Attribute("the text", "string", tuple(texts)),
        Attribute("the topic", "nominal", tuple(f"topic{number}" for number in range(_TOPICS))),
    )
    return Table(Dataset.build(Schema(attributes, 1), [np.arange(count), topics], name="documents"))


@case("Text to a cross-validated score, 20k documents", weka=10, fastest=2)
def text_to_score(bench: Bench) -> None:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import cross_val_score
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    table, learner = documents(bench.scaled(20_000)), explorer.learner(_SPEC)
    text, topic = table.data.attributes

    def not_yet_counted() -> Dataset:
        """Counts are kept with an attribute and with any that equals it, so this one has another name."""
        renamed = dataclasses.replace(text, name=f"text {next(numbers)}")
        return table.dataset().with_schema(Schema((renamed, topic), 1))

    numbers = itertools.count()
    accuracy = bench.ours(lambda data: explorer.cross_validate(learner, data).accuracy, fresh=not_yet_counted)
    if theirs := bench.weka("cv", table, f"meta.{_SPEC}"):
        bench.agree("accuracy", accuracy, theirs["accuracy"], within=1e-9)
    pipeline = make_pipeline(CountVectorizer(max_features=1000), MultinomialNB())
    scores = bench.peer(
        "scikit-learn", lambda: cross_val_score(pipeline, text.labels, table.y, cv=10, n_jobs=-1)
    )
    if scores is not None:
        bench.agree("scikit-learn's accuracy", accuracy, float(scores.mean()), within=0.03)
