"""Finding a learner or filter by name, and building it from an option string."""

import difflib
import importlib
from collections import deque
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable
from explorer.core.text.option_strings import split_words
from explorer.core.weka_names import advice_on

Member = TypeVar("Member", bound=Configurable)

_ALWAYS_HARMLESS = {
    "-batch-size": 1,
    "-num-decimal-places": 1,
    "-num-slots": 1,
    "-output-debug-info": 0,
    "-do-not-check-capabilities": 0,
}


class Registry(Generic[Member]):
    """Class names, each with the module that holds it. A module is imported when first needed."""

    def __init__(self, noun: str, modules: Mapping[str, str], aliases: Mapping[str, str] | None = None):
        """`aliases` maps other names, such as a Weka class that we call something else, to ours."""
        self.noun = noun
        self.modules = dict(modules)
        self._names = {name.lower(): name for name in modules}
        self._names |= {alias.lower(): name for alias, name in (aliases or {}).items()}

    def classes(self) -> list[type[Member]]:
        return [self.find(name) for name in self.modules]

    def listed(self) -> list[type[Member]]:
        return [owner for owner in self.classes() if owner.listed]

    def find(self, name: str) -> type[Member]:
        """The class for a name in any letter case, with or without Weka's package before it."""
        short_name = name.rsplit(".", 1)[-1]
        found = self._names.get(name.lower()) or self._names.get(short_name.lower())
        if found is None:
            if elsewhere := advice_on(short_name):
                raise OptionError(f"There is no {self.noun} named {name!r}. {elsewhere.text}")
            close = difflib.get_close_matches(short_name.lower(), self._names, n=1, cutoff=0.75)
            choices = f"Choose from {', '.join(self.modules)}"
            advice = f"Did you mean {self._names[close[0]]}?" if close else choices
            raise OptionError(f"There is no {self.noun} named {name!r}. {advice}")
        return getattr(importlib.import_module(self.modules[found]), found)

    def member(self, value: Configurable) -> Configurable:
        if value.scheme_name() not in self.modules:
            raise OptionError(f"{value.scheme_name()} is not a {self.noun}")
        return value

    def parse(self, spec: str) -> Member:
        """Build from a string such as "J48 -C 0.1" or one copied from Weka."""
        return self.build(split_words(spec))

    def build(self, words: list[str]) -> Member:
        if not words:
            raise OptionError(f"Name a {self.noun}: {', '.join(self.modules)}")
        owner = self.find(words[0])
        try:
            values = _read_options(owner, deque(owner.translate_options(words[1:])))
        except OptionError as error:
            raise OptionError(f"{owner.scheme_name()}: {error}") from None
        return owner(**values)


def _read_options(owner: type[Configurable], words: deque[str]) -> dict[str, Any]:
    by_flag = {p.flag: p for p in owner.parameters() if p.flag}
    flag_choices = {c.token: (p, c) for p in owner.parameters() if not p.flag for c in p.choices if c.token}
    harmless = {**_ALWAYS_HARMLESS, **owner.harmless_options}
    values: dict[str, Any] = {}
    wrapped = by_flag["-W"] if "-W" in by_flag and by_flag["-W"].family else None
    wrapped_words = [wrapped.default.scheme_name()] if wrapped else []

    def value_of(flag: str) -> str:
        if not words:
            raise OptionError(f"{flag} needs a value")
        return words.popleft()

    while words:
        flag = words.popleft()
        if wrapped and flag == "-W":
            wrapped_words = split_words(value_of(flag))
        elif wrapped and flag == "--":
            wrapped_words += words
            words.clear()
        elif declared := by_flag.get(flag):
            if declared.kind == "switch":
                values[declared.field] = not declared.default
            elif declared.kind in ("names", "members"):
                values[declared.field] = (*values.get(declared.field, ()), value_of(flag))
            else:
                values[declared.field] = declared.read(value_of(flag))
        elif flag in flag_choices:
            declared, choice = flag_choices[flag]
            if values.setdefault(declared.field, choice.value) != choice.value:
                raise OptionError(f"{declared.name} is set twice: {flag} contradicts an earlier option")
        elif flag in harmless:
            for _ in range(harmless[flag]):
                value_of(flag)
        elif flag in owner.assumed_options:
            if not _same(value_of(flag), owner.assumed_options[flag]):
                raise OptionError(f"Fantail has the option {flag} only as {owner.assumed_options[flag]}")
        elif flag:
            offered = " ".join([*by_flag, *flag_choices])
            raise OptionError(f"Fantail has no option {flag} here. It takes {offered or 'none'}")
    if wrapped and wrapped.family:
        values[wrapped.field] = wrapped.family().build(wrapped_words)
    return values


def _same(word: str, expected: str) -> bool:
    try:
        return float(word) == float(expected)
    except ValueError:
        return word == expected
