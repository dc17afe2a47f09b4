"""What a learner, filter or test is and what its options do, worded from its declarations.

The window's help and the manual's tables both come from here.
"""

import inspect
import re
from typing import NamedTuple

from explorer.core.parameters import Configurable, Parameter
from explorer.core.text.number_format import plain

_CITATION = re.compile(r"\(\d{4}\)")


class Option(NamedTuple):
    label: str
    name: str
    flag: str
    default: str
    help: str
    """With the values that it takes."""


class Reference(NamedTuple):
    name: str
    title: str
    summary: str
    source: str
    """The paper that its docstring cites; empty if there is none."""
    options: tuple[Option, ...]


def reference(scheme: type[Configurable]) -> Reference:
    opening = " ".join(inspect.cleandoc(scheme.__doc__ or "").partition("\n\n")[0].split())
    source = opening if _CITATION.search(opening) else ""
    options = tuple(map(_option, scheme.parameters()))
    return Reference(scheme.scheme_name(), scheme.title, scheme.summary, source, options)


def with_parts(chosen: Configurable) -> list[type[Configurable]]:
    """Its class, and then the classes of its parts, such as a base learner or a kernel."""
    parts = chosen.parts().values()
    return list(dict.fromkeys([type(chosen), *(kind for part in parts for kind in with_parts(part))]))


def _option(declared: Parameter) -> Option:
    flag = declared.flag or " ".join(choice.token for choice in declared.choices if choice.token)
    help = " ".join(filter(None, [declared.help, _values(declared)]))
    return Option(declared.label, declared.name, flag, _default(declared), help)


def _default(declared: Parameter) -> str:
    match declared.kind:
        case "switch":
            return "on" if declared.default else "off"
        case "choice":
            return next(choice.label for choice in declared.choices if choice.value == declared.default)
        case "real":
            return plain(declared.default)
        case "names" | "members":
            return ", ".join(map(str, declared.default)) or "none"
        case _:
            return str(declared.default) or "none"


def _values(declared: Parameter) -> str:
    match declared.kind:
        case "switch":
            return "The flag turns it off." if declared.default else ""
        case "choice":
            named = (f"{c.label} ({c.token})" if c.token else c.label for c in declared.choices)
            return f"One of: {'; '.join(named)}."
        case "integer" | "real":
            return f"{declared.legal_values.capitalize()}."
        case "names" | "members":
            return "Repeat the flag for several."
        case _:
            return ""
