"""Weka nests IBk's distance inside the option for its search, -A. Here we turn that into our own flags."""

from collections.abc import Iterator, Mapping

from explorer.core.errors import OptionError
from explorer.core.text.option_strings import split_words

# These searches are all exact, so their options change no answer. For each flag: how many values follow it.
_SEARCHES: Mapping[str, Mapping[str, int]] = {
    "LinearNNSearch": {"-P": 0},
    "KDTree": {"-P": 0, "-N": 0, "-S": 1, "-W": 1, "-L": 1},
    "BallTree": {"-P": 0, "-C": 1},
    "CoverTree": {"-P": 0, "-B": 1},
}
_DISTANCES = {"EuclideanDistance": "euclidean", "ManhattanDistance": "manhattan"}


def flatten_search(words: list[str]) -> list[str]:
    """IBk's options, with each -A replaced by our flags of the same meaning."""
    flat, rest = [], iter(words)
    for word in rest:
        flat += _search_flags(_value("-A", rest)) if word == "-A" else [word]
    return flat


def _search_flags(spec: str) -> list[str]:
    name, rest = _name_and_options(spec, _SEARCHES, "search")
    flags: list[str] = []
    for word in rest:
        if word == "-A":
            flags = _distance_flags(_value(word, rest))
        elif word not in _SEARCHES[name]:
            raise OptionError(f"Fantail has no option {word} for {name}")
        elif _SEARCHES[name][word]:
            _value(word, rest)
    return flags


def _distance_flags(spec: str) -> list[str]:
    name, rest = _name_and_options(spec, _DISTANCES, "distance")
    flags = ["-distance", _DISTANCES[name]]
    for word in rest:
        if word == "-D":
            flags.append("-dont-normalize")
        elif word != "-R":
            raise OptionError(f"Fantail has no option {word} for {name}")
        elif _value(word, rest) != "first-last":
            raise OptionError(
                f"Fantail has {name}'s -R only as first-last: remove the other attributes instead"
            )
    return flags


def _name_and_options(spec: str, names: Mapping[str, object], noun: str) -> tuple[str, Iterator[str]]:
    """The name that `spec` starts with, which must be one of `names`, and the words after it."""
    words = iter(split_words(spec))
    name = next(words, "").rsplit(".", 1)[-1]
    if name not in names:
        raise OptionError(f"Fantail has no {noun} named {name!r}. Choose from {', '.join(names)}")
    return name, words


def _value(flag: str, words: Iterator[str]) -> str:
    if (value := next(words, None)) is None:
        raise OptionError(f"{flag} needs a value")
    return value
