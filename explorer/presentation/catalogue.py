"""The entries of a list of learners or steps: in groups at first, and by how well they match in a search."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from explorer.core.parameters import Configurable
from explorer.core.weka_names import WEKA_NAMES
from explorer.filters.registry import FILTERS
from explorer.learners.registry import FAMILIES

Scheme = type[Configurable]

_COMMON = (
    *("J48", "RandomForest", "NaiveBayes", "IBk", "Logistic", "LinearRegression", "OneR", "ZeroR"),
    *("Remove", "Discretize", "ReplaceMissingValues", "Normalize", "Retype", "AddExpression"),
)
_GROUPS = {
    "Trees": ("learners.trees",),
    "Rules": ("learners.rules",),
    "Bayes and neighbours": ("learners.bayes", "learners.neighbours"),
    "Functions": ("learners.functions",),
    "Ensembles": (
        "learners.ensembles",
        "learners.boosting",
        "learners.meta.vote",
        "learners.meta.stacking",
        "evaluation.auto",
    ),
    "Around another learner": ("learners.wrappers", "learners.meta"),
    "Edit attributes": ("filters.edits", "filters.formulas"),
    "Choose rows": ("filters.edits.rows", "filters.learned.sampling", "filters.sampling"),
    "Learned in each fold": ("filters", "learners"),
}
"""A scheme is in the group that has the longest start of its module's name."""
_SHORT_LIST = 10
_FEWEST_LETTERS = 3
"""A shorter search would match too many of Weka's names."""


class Entry(NamedTuple):
    """With no scheme it is advice, which cannot be chosen. With no detail either, it is a heading."""

    title: str
    detail: str = ""
    scheme: Scheme | None = None


def full_title(scheme: Scheme) -> str:
    """The title with Weka's name added, unless the title's first words already spell that name."""
    name, beginnings = scheme.scheme_name(), accumulate(re.split("[ -]", scheme.title.lower()))
    return scheme.title if name.lower() in beginnings else f"{scheme.title} ({name})"


def entries(schemes: Sequence[Scheme], search: str = "") -> list[Entry]:
    """Never empty: if nothing matches, the first entry says so, and the whole list follows."""
    search = re.sub(r"^\s*weka\.(\w+\.)*(\w*).*", r"\2", search)  # a pasted configuration
    if not search.split():
        return _grouped(schemes)
    found = sorted([*_matches(schemes, search), *_other_names(schemes, search)], key=lambda pair: pair[0])
    if found:
        first_of_each = {entry.scheme or entry.title: entry for _, entry in reversed(found)}
        return [entry for _, entry in found if first_of_each[entry.scheme or entry.title] is entry]
    names = {scheme.scheme_name().lower(): scheme for scheme in schemes}
    close = difflib.get_close_matches(search.strip().lower(), names, cutoff=0.7)
    if close:
        return [Entry("Did you mean"), *(_entry(names[name]) for name in close)]
    return [Entry("Nothing here has that name", "These are all the choices."), *_grouped(schemes)]


def _entry(scheme: Scheme) -> Entry:
    return Entry(full_title(scheme), scheme.summary, scheme)


def _grouped(schemes: Sequence[Scheme]) -> list[Entry]:
    if len(schemes) <= _SHORT_LIST:
        return list(map(_entry, schemes))
    by_name = {scheme.scheme_name(): scheme for scheme in schemes}
    groups = {"Common": [by_name.pop(name) for name in _COMMON if name in by_name]}
    groups |= {group: [scheme for scheme in by_name.values() if _group(scheme) == group] for group in _GROUPS}
    return [entry for group, own in groups.items() if own for entry in (Entry(group), *map(_entry, own))]


def _group(scheme: Scheme) -> str:
    module = scheme.__module__.removeprefix("explorer.")
    fitting = [
        (len(start), group)
        for group, starts in _GROUPS.items()
        for start in starts
        if module.startswith(start)
    ]
    return max(fitting)[1] if fitting else list(_GROUPS)[-1]


def _matches(schemes: Sequence[Scheme], search: str) -> Iterator[tuple[int, Entry]]:
    """Each with its rank: 0 for its very name, 2 for words of its title, and 4 for words of its summary."""
    words = search.casefold().split()
    for scheme in schemes:
        name = scheme.scheme_name().casefold()
        title = f"{scheme.title.casefold()} {name}"
        if all(word in title for word in words):
            yield 0 if name == "".join(words) else 2, _entry(scheme)
        elif all(word in f"{title} {scheme.summary.casefold()}" for word in words):
            yield 4, _entry(scheme)


def _other_names(schemes: Sequence[Scheme], search: str) -> Iterator[tuple[int, Entry]]:
    """What is in another list, or has another name in Weka. Its rank is 1 for the very name, or else 5."""
    typed = "".join(search.casefold().split())
    if len(typed) < _FEWEST_LETTERS:
        return
    here = {scheme.scheme_name(): scheme for scheme in schemes}
    places = dict.fromkeys(FILTERS.modules, "Preprocess ▸ Add step")
    places |= {name: f"the {family.task.capitalize()} tab" for family in FAMILIES for name in family.modules}
    own = next(
        (registry for registry in (FILTERS, *FAMILIES) if here.keys() <= registry.modules.keys()), None
    )
    for name in dict.fromkeys([*places, *WEKA_NAMES]):
        if typed not in name.casefold() or name in here:
            continue
        rank = 1 if typed == name.casefold() else 5
        if own and name in own.modules:  # it is not listed, so only its very name finds it
            if rank == 1:
                yield rank, _entry(own.find(name))
        elif name in places:
            yield rank, Entry(name, f"It is in {places[name]}.")
        elif (advice := WEKA_NAMES[name]).scheme in here:
            yield rank, _entry(here[advice.scheme])._replace(detail=f"{name}: {advice.text}.")
        else:
            where = f", in {places[advice.scheme]}" if advice.scheme in places else ""
            yield rank, Entry(name, f"{advice.text}{where}.")
