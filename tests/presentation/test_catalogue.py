import pytest

from explorer.core.weka_names import WEKA_NAMES
from explorer.filters.registry import FILTERS
from explorer.learners.registry import FAMILIES, LEARNERS
from explorer.presentation.catalogue import entries


@pytest.mark.parametrize(("registry", "first"), [(LEARNERS, "J48"), (FILTERS, "Remove")])
def test_the_whole_list_has_each_scheme_once_under_a_heading(registry, first):
    found = entries(registry.listed())
    assert (found[0].title, found[1].scheme.scheme_name()) == ("Common", first)
    listed = [entry.scheme for entry in found if entry.scheme]
    assert len(listed) == len(set(listed)) and set(listed) == set(registry.listed())


@pytest.mark.parametrize(
    ("registry", "search", "scheme", "words"),
    [
        (LEARNERS, "weka.classifiers.lazy.IBk -K 3", "IBk", ""),
        (LEARNERS, "simplecart", "CART", "CART does this"),
        (LEARNERS, "KStar", "IBk", "Not in Fantail"),
        (LEARNERS, "FilteredClassifier", "FilteredClassifier", ""),
        (LEARNERS, "UserClassifier", None, "Tree by hand"),
        (LEARNERS, "KnowledgeFlow", None, "recipe"),
        (LEARNERS, "Discretize", None, "Preprocess ▸ Add step"),
        (FILTERS, "NumericToNominal", "Retype", "NumericToNominal"),
        (FILTERS, "SimpleKMeans", None, "the Cluster tab"),
        (FILTERS, "zzz", None, "all the choices"),
    ],
)
def test_a_search_leads_to_the_thing_or_to_where_it_is(registry, search, scheme, words):
    best = entries(registry.listed(), search)[0]
    assert (best.scheme and best.scheme.scheme_name()) == scheme and words in best.detail


def test_a_slip_in_typing_still_finds_the_learner():
    assert entries(LEARNERS.listed(), "RandomForrest")[1].scheme.scheme_name() == "RandomForest"


def test_advice_names_only_schemes_that_exist_and_hides_none():
    names = {name for registry in (*FAMILIES, FILTERS) for name in registry.modules}
    assert {advice.scheme for advice in WEKA_NAMES.values()} - names == {""}
    assert not names & WEKA_NAMES.keys()
