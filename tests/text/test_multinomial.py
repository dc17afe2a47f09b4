import numpy as np
import pytest

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.learners.bayes.keyness import Keyness
from explorer.presentation.telling_words import telling_words
from tests.support import table
from tests.text.support import messages, with_text

BAYES = explorer.learner("NaiveBayesMultinomial")
COUNTS = table({"one": [1, 0, 3], "two": [2, 4, 0.5], "class": ["x", "y", "x"]}, weights=[1, 1, 2])


def test_the_probabilities_are_those_worked_by_hand():
    model = BAYES.fit(COUNTS)
    products = np.array([4 / 6 * (8 / 12) * (4 / 12) ** 2, 2 / 6 * (1 / 6) * (5 / 6) ** 2])
    assert model.predict_proba(COUNTS)[0] == pytest.approx(products / products.sum())
    assert "one\t0.67\t0.17" in str(model)
    (working,) = model.explain(COUNTS.take([0]), Progress()).sections
    assert {row[0]: row[2:] for row in working.rows}["Sum"] == pytest.approx(np.log(products))


def test_a_missing_count_is_0_and_a_long_document_does_not_underflow():
    found = BAYES.fit(COUNTS).predict_proba(table({"one": [None, 0, 1e6], "two": [1, 1, 0]}))
    assert found[0].tolist() == found[1].tolist()
    assert found[2].tolist() == [1, 0]


@pytest.mark.parametrize(
    "data, message",
    [
        (table({"a": [1, 1], "b": [1, -2], "class": ["x", "y"]}), "b has the value -2"),
        (table({"a": ["p", "q"], "class": ["x", "y"]}), "a is nominal"),
        (with_text({"text": ["p", "q"], "class": ["x", "y"]}), "add the step StringToWordVector"),
    ],
)
def test_what_is_not_a_count_is_refused(data, message):
    with pytest.raises(UnsuitableData, match=message):
        BAYES.fit(data)


def test_a_word_that_is_as_common_everywhere_tells_nothing_however_uneven_the_classes():
    keyness = Keyness(np.array([[970.0, 30], [0, 10], [200, 0]]), np.array([97.0, 3]))
    assert keyness.ratios[0] == pytest.approx([1, 1])
    assert keyness.ratios[2, 0] == pytest.approx(200 * 3 / 97 + 1)
    assert keyness.scores[1, 1] == pytest.approx(-2 * 10 * np.log(0.03))
    assert [keyness.telling_words(label, 5).tolist() for label in (0, 1)] == [[2], [1]]


@pytest.mark.parametrize(
    "learner, steps",
    [
        ("ZeroR", ["ClassBalancer", "StringToWordVector -L -T", "Standardize"]),
        ('FilteredClassifier -F "StringToWordVector -L" -W ZeroR', []),
    ],
)
def test_telling_words_are_found_wherever_the_step_is(learner, steps):
    run = explorer.cross_validate(explorer.learner(learner), messages(), 2, recipe=explorer.recipe(*steps))
    words = telling_words(run)
    assert {"your", "free", "claim"} <= {each.word for each in words.of_class("spam", 10)}
    pieces = words.pieces(0)
    assert "".join(piece.text for piece in pieces) == messages().attributes[0].labels[0]
    marked = {piece.text: words.classes[piece.evidence.label] for piece in pieces if piece.evidence}
    assert marked["Reply"] == "spam" and "holiday" not in marked
