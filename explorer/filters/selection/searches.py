"""Every search, by name."""

from explorer.core.registry import Registry
from explorer.filters.selection.subset_search import Search, SubsetSearch

_SUBSET_SEARCHES = {
    "BestFirst": "explorer.filters.selection.best_first",
    "GreedyStepwise": "explorer.filters.selection.greedy_stepwise",
}
SUBSET_SEARCHES: Registry[SubsetSearch] = Registry("subset search", _SUBSET_SEARCHES)
SEARCHES: Registry[Search] = Registry(
    "search", {**_SUBSET_SEARCHES, "Ranker": "explorer.filters.selection.ranker"}
)
