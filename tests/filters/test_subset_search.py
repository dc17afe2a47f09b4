import pytest

from explorer.core.errors import Cancelled, OptionError
from explorer.core.progress import Progress
from explorer.filters.selection.cfs import CorrelationMerits
from explorer.filters.selection.searches import SEARCHES
from tests.support import sample

SCHEMA = sample("iris").schema


def find(spec, merit, progress=None):
    return SEARCHES.parse(spec).find(merit, SCHEMA, progress or Progress())


def only_together(subset):
    return ({1, 3} <= subset) - 0.1 * len(subset)


@pytest.mark.parametrize(
    ("spec", "found"),
    [
        ("GreedyStepwise", ()),
        ("BestFirst -N 1", ()),
        ("BestFirst", (1, 3)),
        ("BestFirst -S 0", (1, 3)),
        ("BestFirst -D 0", (1, 3)),
        ("GreedyStepwise -B", (1, 3)),
        ("GreedyStepwise -P sepalwidth", (1, 3)),
        ("BestFirst -P 1,2", (0, 1, 3)),
        ("BestFirst -P 1,2 -D 2", (1, 3)),
    ],
)
def test_a_pair_that_helps_only_together_needs_backtracking_or_a_backward_search(spec, found):
    assert find(spec, only_together).attributes == found


@pytest.mark.parametrize(
    ("spec", "size"),
    [
        ("BestFirst", 0),
        ("BestFirst -D 0", 0),
        ("GreedyStepwise", 0),
        ("GreedyStepwise -B", 0),
        ("GreedyStepwise -C", 4),
    ],
)
def test_of_equal_subsets_the_smaller_wins_unless_conservative(spec, size):
    assert len(find(spec, lambda subset: 1.0).attributes) == size


@pytest.mark.parametrize("spec", ["BestFirst", "GreedyStepwise"])
def test_a_search_stops_when_asked(spec):
    progress = Progress()
    with pytest.raises(Cancelled):
        find(spec, lambda subset: progress.cancel() or len(subset), progress)


def test_a_backward_ranking_refuses_to_keep_its_worst():
    with pytest.raises(OptionError, match="would keep the worst"):
        SEARCHES.parse("GreedyStepwise -B -R -N 2")


@pytest.mark.parametrize("subset", [set(), {2}, {0, 3, 9}])
def test_cfs_judges_neighbours_as_it_judges_each_alone(subset):
    merit, subset = CorrelationMerits(sample("labor"), Progress()), frozenset(subset)
    assert merit.of_neighbours(subset, list(range(16))) == pytest.approx(
        [merit(subset ^ {j}) for j in range(16)]
    )
