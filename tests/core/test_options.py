import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.core.text.option_strings import join_words, split_words
from explorer.filters.registry import FILTERS
from explorer.learners.registry import LEARNERS


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_words_survive_quoting(words):
    assert split_words(join_words(words)) == words


def test_wekas_spelling_and_ours_build_the_same_learner():
    pasted = explorer.learner("weka.classifiers.trees.J48 -C 0.1 -M 2 -batch-size 50")
    assert pasted == explorer.learner("j48 -C 0.1")
    assert pasted.spec == "J48 -C 0.1"


def test_nested_options_follow_the_dashes():
    spec = "AdaBoostM1 -I 3 -W Bagging -- -I 2 -W J48 -- -U"
    learner = explorer.learner(spec)
    assert explorer.learner(learner.spec) == learner
    assert learner.spec.endswith("-U")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("J84", "no learner named 'J84'"),
        ("NaiveBays", "Did you mean NaiveBayes"),
        ("J48 -Z", "no option -Z"),
        ("J48 -C", "-C needs a value"),
        ("J48 -C much", "not much"),
        ("J48 -C 1.5", "below 1"),
        ("J48 -C nan", "not nan"),
        ("J48 -M 2.5", "whole number"),
        ("J48 -M " + "9" * 400, "whole number"),
        ('J48 "-C', "never closed"),
        ("", "Name a learner"),
    ],
)
def test_a_mistake_is_named(spec, words):
    with pytest.raises(explorer.OptionError, match=words):
        explorer.learner(spec)


@pytest.mark.parametrize("registry", [LEARNERS, FILTERS], ids=["learners", "filters"])
def test_declarations_are_complete(registry):
    for scheme in registry.classes():
        assert scheme.title and scheme.summary
        assert registry.parse(scheme().spec) == scheme()
        flags = [declared.flag for declared in scheme.parameters() if declared.flag]
        assert len(flags) == len(set(flags)), scheme
        for declared in scheme.parameters():
            for end in declared.slider or ():
                assert declared.checked(end) == end
