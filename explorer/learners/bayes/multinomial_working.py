"""The working of NaiveBayesMultinomial: the counts of words, and one document's sum word by word."""

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.text.number_format import counted, short
from explorer.learners.bayes.keyness import Keyness
from explorer.learners.bayes.word_counts import WordCounts
from explorer.learners.sections import Cell, Explanation, Note, Section, Table

_MOST_CLASSES = 20
_MOST_TELLING_WORDS = 15
_MOST_TERMS = 30


def model_working(counts: WordCounts) -> list[Section]:
    all_documents = short(counts.documents.sum() + len(counts.classes), 2)
    totals = counts.uses.sum(axis=0)
    priors = tuple(
        (label, short(totals[c], 2), f"{short(counts.documents[c] + 1, 2)}/{all_documents}", counts.prior[c])
        for c, label in enumerate(counts.classes)
    )
    method = (
        "P(word | class) = (the word's count in the class + 1) / "
        f"(the count of all words in the class + {len(counts.words):,}, the number of different words). "
        "Every count starts at 1, so that nothing is impossible."
    )
    sections: list[Section] = [
        Table("Prior", ("Class", "Words", "Documents + 1", "Probability"), priors, bars=3),
        Note(method, "The probability of a word"),
    ]
    keyness = Keyness(counts.uses, totals)
    tables = (
        _telling_words(counts, keyness, label) for label in range(min(len(counts.classes), _MOST_CLASSES))
    )
    sections += [table for table in tables if table.rows]
    if len(counts.classes) > _MOST_CLASSES:
        sections.append(Note(f"These are the first {_MOST_CLASSES} of {len(counts.classes):,} classes."))
    return sections


def _telling_words(counts: WordCounts, keyness: Keyness, label: int) -> Table:
    name = counts.classes[label]
    total = short(counts.uses[:, label].sum() + len(counts.words), 2)
    rows = tuple(
        (
            counts.words[word],
            f"{short(counts.uses[word, label] + 1, 2)}/{total}",
            float(keyness.ratios[word, label]),
        )
        for word in keyness.telling_words(label, _MOST_TELLING_WORDS)
    )
    caption = f"The ratio says how many times as common the word is in {name} as in the other classes."
    columns = ("Word", f"P(word | {name})", "Ratio")
    return Table(f"Telling words of {name}", columns, rows, caption, bars=2, decimals=1)


def document_working(counts: WordCounts, document: Floats, posterior: Floats) -> Explanation:
    """`document` has the count of each word."""
    present = np.flatnonzero(document)
    terms = document[present, None] * np.log(counts.likelihoods[present])
    order = np.argsort(-np.ptp(terms, axis=1), kind="stable")
    shown, others = order[:_MOST_TERMS], order[_MOST_TERMS:]
    rows: list[tuple[Cell, ...]] = [
        (counts.words[present[term]], short(document[present[term]], 2), *terms[term].tolist())
        for term in shown
    ]
    if len(others):
        count = short(document[present[others]].sum(), 2)
        rows.append((counted(len(others), "other word"), count, *terms[others].sum(axis=0).tolist()))
    log_prior = np.log(counts.prior)
    rows += [
        ("Prior", "", *log_prior.tolist()),
        ("Sum", "", *(terms.sum(axis=0) + log_prior).tolist()),
        ("Probability", "", *posterior.tolist()),
    ]
    caption = (
        "Each word adds its count × ln P(word | class). Those whose terms differ most come first. "
        "The probabilities are e to the power of each sum, scaled to add up to 1."
    )
    if not len(present):
        caption = "The document has no word that the model knows, so the prior decides."
    columns = ("Word", "Count", *counts.classes)
    return Explanation((Table("Word by word", columns, tuple(rows), caption, (len(rows) - 1,)),))
