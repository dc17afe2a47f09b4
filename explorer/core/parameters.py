"""Parameters, declared once as dataclass fields.

Forms, option strings, validation, sweeps and the manual's tables are loops over these declarations.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from types import SimpleNamespace
from typing import Any, ClassVar, Literal, NamedTuple, Self

from explorer.core.errors import OptionError
from explorer.core.stored import Stored
from explorer.core.text.number_format import plain
from explorer.core.text.option_strings import join_words

ParameterKind = Literal["switch", "integer", "real", "choice", "text", "names", "nested", "members"]


class Choice(NamedTuple):
    """One value of a choice. `token` follows the parameter's flag or, if that has none, is itself a flag."""

    value: str
    label: str
    token: str


class When(NamedTuple):
    """When a parameter has an effect: a test on all the values, and the reason shown when it fails."""

    test: Callable[[Any], object]
    otherwise: str


@dataclass(frozen=True)
class Parameter:
    field: str
    default: Any
    name: str
    """Weka's name for it, or one in Weka's style."""
    flag: str
    """A switch's flag turns it away from its default."""
    label: str
    help: str
    low: float = -math.inf
    high: float = math.inf
    exclusive: bool = False
    """Whether `low` and `high` are themselves illegal."""
    slider: tuple[float, float] | None = None
    logarithmic: bool = False
    main: bool = False
    """One of the few that matter: the form folds the rest away."""
    applies: When | None = None
    choices: tuple[Choice, ...] = ()
    family: Callable[[], Any] | None = None
    """Gives the Registry that a nested value comes from. With a tuple as default, there is a list of them."""
    role: str = ""
    """What text or names stand for, so that a form can offer them: "attribute", "label" or "costs"."""

    @property
    def kind(self) -> ParameterKind:
        if self.family:
            return "members" if isinstance(self.default, tuple) else "nested"
        if self.choices:
            return "choice"
        kinds: dict[type, ParameterKind] = {bool: "switch", int: "integer", float: "real", tuple: "names"}
        return kinds.get(type(self.default), "text")

    @property
    def mention(self) -> str:
        return f"{self.name} ({self.flag})" if self.flag else self.name

    @property
    def legal_values(self) -> str:
        if self.choices:
            return "one of " + ", ".join(choice.value for choice in self.choices)
        if self.kind == "members":
            return f"a list of {plain(self.low)} to {plain(self.high)} configurations"
        limits = []
        if self.low > -math.inf:
            limits.append(f"{'above' if self.exclusive else 'at least'} {plain(self.low)}")
        if self.high < math.inf:
            limits.append(f"{'below' if self.exclusive else 'at most'} {plain(self.high)}")
        nouns = {"integer": "a whole number", "real": "a number", "switch": "True or False", "text": "text"}
        noun = nouns.get(self.kind, "a list of names" if self.kind == "names" else "a configuration")
        return f"{noun}, {' and '.join(limits)}" if limits else noun

    def read(self, word: str) -> Any:
        """The value that a word spells, or else the word, which `checked` then refuses by name."""
        if self.kind in ("integer", "real"):
            for number in (int, float):
                with contextlib.suppress(ValueError):
                    return number(word)
        spelled = (c.value for c in self.choices if word.lower() in (c.token.lower(), c.value.lower()))
        return next(spelled, word)

    def checked(self, value: Any) -> Any:
        """The value in its declared type. Raises OptionError if it is not legal."""
        kind = self.kind
        if kind in ("integer", "real") and isinstance(value, Real) and self._within(value):
            if kind == "real":
                return float(value)
            if float(value).is_integer() and abs(float(value)) < 2**63:
                return int(value)  # type: ignore[call-overload]
        elif kind == "switch" and value in (True, False):
            return bool(value)
        elif kind == "names" and isinstance(value, list | tuple) and all(isinstance(n, str) for n in value):
            return tuple(value)
        elif kind == "nested" and isinstance(value, str | Configurable):
            return self._of_family(value)
        elif kind == "members" and isinstance(value, list | tuple):
            if self._within(len(value)) and all(isinstance(each, str | Configurable) for each in value):
                return tuple(map(self._of_family, value))
            value = value if self._within(len(value)) else len(value)
        elif isinstance(value, str) and (kind == "text" or any(value == c.value for c in self.choices)):
            return value
        shown = plain(value) if isinstance(value, float) else value
        raise OptionError(f"{self.mention} must be {self.legal_values}, not {shown}")

    def part_name(self, index: int) -> str:
        """The name of one member of a list among its owner's `parts`. The first is such as `members_1`."""
        return f"{self.field}_{index + 1}"

    def _of_family(self, value: str | Configurable) -> Configurable:
        assert self.family
        return self.family().parse(value) if isinstance(value, str) else self.family().member(value)

    def _within(self, value: Any) -> bool:
        inside = self.low < value < self.high if self.exclusive else self.low <= value <= self.high
        return inside and abs(value) <= sys.float_info.max


def parameter(default: Any, name: str, flag: str, label: str, help: str, **details: Any) -> Any:
    """Declare a field of a Configurable. `details` are the other fields of Parameter."""
    declared = Parameter("", default, name, flag, label, help, **details)
    return dataclasses.field(default=default, metadata={"parameter": declared})


def seed_parameter(default: int = 1, flag: str = "-S", applies: When | None = None) -> Any:
    help = "Starts the random numbers: the same seed gives the same result."
    return parameter(default, "seed", flag, "Random seed", help, applies=applies)


@dataclass(frozen=True)
class Configurable(Stored):
    """A learner, a filter or a part of one: a frozen dataclass whose fields are all parameters."""

    title: ClassVar[str]
    """A plain name, such as "Decision tree"."""
    summary: ClassVar[str]
    """One line on what it does."""
    listed: ClassVar[bool] = True
    """Whether lists offer it. One that is not listed can still be named in an option string."""
    harmless_options: ClassVar[Mapping[str, int]] = {}
    """Weka's flags that cannot change a result, with the number of values that follow each."""
    assumed_options: ClassVar[Mapping[str, str]] = {}
    """Weka's flags that we lack, with the one value at which we behave alike. Other values are refused."""

    def __post_init__(self) -> None:
        try:
            for declared in self.parameters():
                object.__setattr__(self, declared.field, declared.checked(getattr(self, declared.field)))
            self.check_combination()
        except OptionError as error:
            raise OptionError(f"{self.scheme_name()}: {error}") from None

    def check_combination(self) -> None:
        """Raise OptionError if values that are each legal cannot go together."""

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        """Rewrite options that Weka spells in a way that the declarations cannot express."""
        return words

    @classmethod
    def scheme_name(cls) -> str:
        """The name in option strings, such as "J48"."""
        return cls.__name__

    @classmethod
    @functools.cache
    def parameters(cls) -> tuple[Parameter, ...]:
        fields = dataclasses.fields(cls)
        return tuple(dataclasses.replace(field.metadata["parameter"], field=field.name) for field in fields)

    @classmethod
    def idle_parameters(cls, values: Mapping[str, Any]) -> dict[str, str]:
        """The fields that have no effect given these values, each with the reason."""
        known = SimpleNamespace(**{p.field: values.get(p.field, p.default) for p in cls.parameters()})
        return {
            p.field: p.applies.otherwise for p in cls.parameters() if p.applies and not p.applies.test(known)
        }

    @classmethod
    def from_form(cls, values: Mapping[str, Any]) -> Self:
        """Build from a form's values, leaving at their defaults those that have no effect."""
        idle = cls.idle_parameters(values)
        return cls(**{field: value for field, value in values.items() if field not in idle})

    def values(self) -> dict[str, Any]:
        return {p.field: getattr(self, p.field) for p in self.parameters()}

    def changed_parameters(self) -> list[Parameter]:
        return [p for p in self.parameters() if getattr(self, p.field) != p.default]

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def parts(self) -> dict[str, Configurable]:
        """The configurations directly inside this one, such as a base learner, a kernel or each member."""
        found = {}
        for declared in self.parameters():
            value = getattr(self, declared.field)
            if declared.kind == "nested":
                found[declared.field] = value
            elif declared.kind == "members":
                found |= {declared.part_name(index): member for index, member in enumerate(value)}
        return found

    def with_changes(self, changes: Mapping[str, Any]) -> Self:
        """Like `replace`, but a key may also name one member of a list, as in `parts`."""
        own = dict(changes)
        for declared in self.parameters():
            if declared.kind == "members":
                members = declared.checked(own.get(declared.field, getattr(self, declared.field)))
                own[declared.field] = [own.pop(declared.part_name(i), m) for i, m in enumerate(members)]
        if unknown := own.keys() - self.values().keys():
            raise OptionError(f"{self.scheme_name()} has no parameter {min(unknown)!r}")
        return self.replace(**own)

    def option_words(self) -> list[str]:
        """The options that differ from the defaults, as Weka would write them."""
        words: list[str] = []
        nested: list[str] = []
        for declared in self.changed_parameters():
            value = getattr(self, declared.field)
            if declared.kind == "nested" and declared.flag == "-W":
                inner = value.option_words()
                nested = ["-W", value.scheme_name(), *(["--", *inner] if inner else [])]
            else:
                words += _option_words(declared, value)
        return words + nested

    @property
    def spec(self) -> str:
        """The option string that builds this again, such as "J48 -C 0.1"."""
        return join_words([self.scheme_name(), *self.option_words()])

    def __str__(self) -> str:
        return self.spec


def _option_words(declared: Parameter, value: Any) -> list[str]:
    match declared.kind:
        case "switch":
            return [declared.flag]
        case "choice":
            token = next(choice.token for choice in declared.choices if choice.value == value)
            return [declared.flag, token] if declared.flag else [token]
        case "names" | "members":
            return [word for each in value for word in (declared.flag, str(each))]
        case "real":
            return [declared.flag, plain(value)]
        case _:
            return [declared.flag, str(value)]
