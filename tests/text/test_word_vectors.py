import dataclasses
import math

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError, OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.filters.text import corpus
from explorer.filters.text.tokenizers import TOKENIZERS, WordTokenizer
from tests.support import table
from tests.text.support import messages, with_text

WEKA_ERRORS = {
    "": 0.093398859834,
    "-L -C -W 20": 0.157538174895,
    "-L -C -T -I -N 1 -W 40": 0.101631935872,
    "-I -O -M 2 -N 2": 0.119897378529,
    "-L -stopwords-handler weka.core.stopwords.Rainbow": 0.248436204364,
    '-L -W 50 -tokenizer "weka.core.tokenizers.NGramTokenizer -max 2 -delimiters \\\\W"': 0.124126043721,
    "-tokenizer weka.core.tokenizers.AlphabeticTokenizer": 0.093398859834,
    "-C -W 100 -tokenizer weka.core.tokenizers.CharacterNGramTokenizer": 0.088102306842,
}
"""Weka 3.9.7's mean absolute error with NaiveBayesMultinomial, on ten folds of the messages."""
BAYES = explorer.learner("NaiveBayesMultinomial")


def words(options=""):
    return explorer.recipe(f"StringToWordVector {options}")


def vectors(data, options=""):
    made = words(options).fit(data).data
    return {a.name: made.column(j).tolist() for j, a in enumerate(made.attributes) if a.is_numeric}


@pytest.mark.parametrize("options", WEKA_ERRORS)
def test_the_figures_are_wekas(options):
    run = explorer.cross_validate(BAYES, messages(), recipe=words(options))
    assert run.mae == pytest.approx(WEKA_ERRORS[options], abs=1e-11)
    assert explorer.recipe(str(words(options))) == words(options)


def test_wekas_own_option_string_gives_the_defaults():
    copied = (
        "weka.filters.unsupervised.attribute.StringToWordVector -R first-last -W 1000 -prune-rate -1.0 -N 0 "
        "-stemmer weka.core.stemmers.NullStemmer -stopwords-handler weka.core.stopwords.Null -M 1 "
        r'-tokenizer "weka.core.tokenizers.WordTokenizer -delimiters \" \\r\\n\\t.,;:\\\'\\\"()?!\""'
    )
    assert explorer.recipe(copied) == words("-R first-last")


def test_the_texts_of_a_row_make_one_document_and_a_missing_one_is_empty():
    data = with_text({"text": ["b a a", None, "c"], "text2": ["a", "b", None], "c": ["x", "x", "y"]})
    assert vectors(data, "-C") == {"a": [3, 0, 0], "b": [1, 1, 0], "c 2": [0, 0, 1]}
    assert vectors(data, "-R text2 -P w_") == {"w_a": [1, 0, 0], "w_b": [0, 1, 0]}
    assert vectors(data, "-C -T -I")["a"] == pytest.approx([math.log(4) * math.log(3), 0, 0])


def test_test_rows_teach_the_dictionary_nothing():
    data = with_text({"text": ["a b", "a c", "secret secret b"], "class": ["x", "y", "y"]})
    transform, _ = words("-C -I").fit(data.take([0, 1]))
    tested = transform.apply(data.take([2]), Progress())
    assert [a.name for a in tested.attributes] == ["class", "a", "b", "c"]
    assert tested.values[1:, 0] == pytest.approx([0, math.log(2), 0])


def test_each_text_is_tokenised_once_for_all_folds_and_a_typed_row_alone(monkeypatch):
    read, tokens = [], WordTokenizer.tokens
    monkeypatch.setattr(WordTokenizer, "tokens", lambda self, text: read.append(text) or tokens(self, text))
    texts = [f"once {i}" for i in range(20)]
    data = with_text({"text": texts, "n": [1, None] * 10, "class": ["x", "y"] * 10})
    run = explorer.evaluate(BAYES, data, recipe=explorer.recipe("ReplaceMissingValues", "StringToWordVector"))
    assert sorted(filter(None, read)) == sorted(texts)
    read.clear()
    typed = with_text({"text": [*texts, "new"], "n": [1] * 21}).with_class(None).take([20])
    assert run.model.predict(typed).tolist() == ["x"]
    assert list(filter(None, read)) == ["new"]


@pytest.mark.parametrize("name", TOKENIZERS.modules)
def test_each_token_has_its_place(name):
    tokenizer, text = TOKENIZERS.parse(name), "Win 😀 a café now"
    assert [text[start:end] for start, end in tokenizer.spans(text)] == tokenizer.tokens(text) != []


def test_a_file_of_stop_words_is_read_once_and_stays_with_the_step(tmp_path):
    (path := tmp_path / "stop.txt").write_text("# a comment\nThe\nof\n")
    options = f"-stopwords-handler \"weka.core.stopwords.WordsFromFile -stopwords '{path.as_posix()}'\""
    spec = str(words(options))
    path.unlink()
    data = with_text({"text": ["THE end of a comment"], "class": ["x"]})
    assert list(vectors(data, spec.removeprefix("StringToWordVector"))) == ["a", "comment", "end"]
    with pytest.raises(OptionError, match="stop words cannot be read"):
        words(options)


@pytest.mark.parametrize(
    "options, message",
    [
        ('-tokenizer "NGramTokenizer -min 3 -max 2"', "shortest run"),
        ('-tokenizer "NGramTokenizer -max 11"', "at most 10"),
        ('-tokenizer "NGramTokenizer -delimiters z-a"', "characters between words"),
        ("-stemmer weka.core.stemmers.LovinsStemmer", "only as weka.core.stemmers.NullStemmer"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        words(options)


def test_too_many_different_words_are_refused(monkeypatch):
    monkeypatch.setattr(corpus, "MOST_DISTINCT_TOKENS", 3)
    with pytest.raises(UnsuitableData, match="more than 3 different words"):
        vectors(with_text({"text": ["p q r", "s t"], "class": ["x", "y"]}))


def test_text_without_words_leaves_the_prior():
    data = with_text({"text": ["...", "?!", " "], "class": ["x", "y", "y"]})
    run = explorer.evaluate(BAYES, data, explorer.TrainingSet(), words("-I -N 1"))
    assert run.model.predict(data).tolist() == ["y"] * 3


def test_a_word_cannot_be_edited_since_a_fold_may_lack_it():
    with pytest.raises(UnsuitableData, match="anew in each training fold"):
        explorer.recipe("StringToWordVector", "Remove -R free").edit(messages())


def test_a_saved_model_counts_words_as_in_training_and_holds_no_message(tmp_path):
    steps = words('-L -C -T -I -N 1 -stopwords-handler Rainbow -tokenizer "NGramTokenizer -max 2"')
    model = explorer.evaluate(BAYES, messages(), explorer.TrainingSet(), steps).model
    explorer.save_model(model, tmp_path / "model")
    opened = explorer.load_model(tmp_path / "model")
    assert opened.source_schema.attributes[0].labels == ()
    np.testing.assert_array_equal(opened.predict_proba(messages()), model.predict_proba(messages()))
    (new := tmp_path / "new.csv").write_text("message\nCLAIM your FREE prize\nlunch, tomorrow, then home\n")
    assert explorer.score_file(opened, new).added.to_pandas()["predicted"].tolist() == ["spam", "personal"]


@pytest.mark.parametrize(
    "steps, holds_messages",
    [
        (["Remove -R id", "Retype -R message -T string"], False),
        (["Remove -R id", "Retype -R message -T string", "Rename -C message -N body"], False),
        (["Remove -R id", "Copy -R message", "Retype -R message -T string", "NominalToBinary"], True),
    ],
)
def test_a_saved_model_of_text_that_was_read_as_labels_keeps_its_words(steps, holds_messages, tmp_path):
    data = table({"id": [1, 2], "message": ["red rose", "blue sky"], "class": ["x", "y"]})
    model = explorer.evaluate(
        BAYES, data, explorer.TrainingSet(), explorer.recipe(*steps, "StringToWordVector")
    ).model
    explorer.save_model(model, tmp_path / "model")
    opened, new = explorer.load_model(tmp_path / "model"), table({"message": ["blue sky", "red rose"]})
    assert opened.predict(new).tolist() == ["y", "x"]
    np.testing.assert_array_equal(opened.predict_proba(new), model.predict_proba(new))
    assert ("red rose" in opened.source_schema.attributes[1].labels) == holds_messages
    assert holds_messages or opened.predict(table({"message": ["a blue car"]})).tolist() == ["y"]


def test_a_damaged_dictionary_is_refused():
    fitted = words().steps[0].fit(messages(), Progress())
    fitted.validate()
    for damage in ({"words": ("one",)}, {"word_weights": np.ones(1)}, {"inputs": np.ones(1, np.int32)}):
        with pytest.raises(DataError, match="damaged"):
            dataclasses.replace(fitted, **damage).validate()


def test_a_learner_that_counts_its_own_words_can_be_boosted():
    boosted = explorer.learner(
        "AdaBoostM1 -I 2 -W FilteredClassifier -- -F StringToWordVector -W DecisionStump"
    )
    assert set(boosted.fit(messages()).predict(messages())) == {"personal", "spam"}
