import explorer
from tests.text.support import with_text


def run_on(test_texts):
    training, test = (
        with_text({"text": texts, "class": ["x", "y"]}) for texts in (["red rose", "blue sky"], test_texts)
    )
    learner, recipe = explorer.learner("NaiveBayesMultinomial"), explorer.recipe("StringToWordVector")
    return explorer.evaluate(learner, training, recipe=recipe, test_data=test)


def test_the_text_of_a_test_file_is_read():
    assert run_on(["a red car", "a blue car"]).accuracy == 1
    assert run_on(["a blue car", "a red car"]).accuracy == 0


def test_other_texts_with_the_same_classes_are_not_the_training_set():
    assert not run_on(["a red car", "a blue car"]).testbed.tests_training_rows
    assert run_on(["red rose", "blue sky"]).testbed.tests_training_rows
