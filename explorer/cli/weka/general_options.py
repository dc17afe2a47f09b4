"""Weka mixes the options of the command, such as -t, with those of the learner or filter."""

from collections.abc import Mapping
from typing import NamedTuple

from explorer.cli.terminal import show
from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.filters.attribute_ranges import find_attribute
from explorer.formats.reading import Reading, read

HELP_FLAGS = ("-h", "-help", "--help")


class Option(NamedTuple):
    value: str
    """A word for its value, or nothing if it is a switch."""
    help: str


def separate(words: list[str], options: Mapping[str, Option]) -> tuple[dict[str, str], list[str]]:
    """The given general options with their values, and the other words. After `--`, all are the scheme's."""
    given: dict[str, str] = {}
    others: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            others += [word, *remaining]
        elif word in HELP_FLAGS:
            given["-h"] = ""
        elif word not in options:
            others.append(word)
        elif (value := next(remaining, None) if options[word].value else "") is None:
            raise OptionError(f"{word} needs a value: {options[word].help}")
        else:
            given[word] = value
    return given, others


def show_help(scheme: type[Configurable], options: Mapping[str, Option]) -> None:
    general = [f"{f'{flag} {option.value}':<26} {option.help}" for flag, option in options.items()]
    own = [
        f"{p.flag or ' '.join(choice.token for choice in p.choices).strip():<26} {p.label}. {p.help}"
        for p in scheme.parameters()
    ]
    name = scheme.scheme_name()
    show("\n".join([scheme.summary, "", "General options:", *general, "", f"Options of {name}:", *own]))


def required(given: Mapping[str, str], flag: str, options: Mapping[str, Option]) -> str:
    if flag not in given:
        raise OptionError(f"Give {flag} {options[flag].value}: {options[flag].help}")
    return given[flag]


def read_with_class(path: str, which: str | None, progress: Progress) -> tuple[Reading, Dataset]:
    """`which` is a position from 1, `first`, `last` or a name. None leaves the data with no class."""
    reading = read(path, progress=progress)
    index = None if which is None else find_attribute(reading.data.schema, which)
    return reading, reading.data.with_class(index)
