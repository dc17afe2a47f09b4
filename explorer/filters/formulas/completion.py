"""What to offer while a formula is being typed. The text is unfinished, so it cannot be parsed."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from explorer.filters.formulas.functions import FUNCTIONS, Function
from explorer.filters.formulas.references import POSITION
from explorer.filters.formulas.syntax import KEYWORDS, written_name

_MAX_NAMES = 200
# A text or a name in brackets, either of which may still be open; a word or number; any other character.
_PIECE = re.compile(r""""(?:[^"\\]|\\.?)*"?|'(?:[^'\\]|\\.?)*'?|\[[^\]]*\]?|[\w.]+|.""", re.DOTALL)


class Completion(NamedTuple):
    inserted: str
    title: str
    help: str


def word_being_typed(text: str) -> str | None:
    """The start of a name at the end of the text. It is None inside a text or a number."""
    last = (_PIECE.findall(text) or [""])[-1]
    if last.startswith(("'", '"')) or last[:1].isdigit() or last.endswith("]"):
        return None
    return last if re.match(r"[\w\[]", last) else ""


def completions(word: str, names: Sequence[str]) -> list[Completion]:
    """The attributes and functions that start with the word, and then the attributes that contain it."""
    wanted = word.removeprefix("[").casefold()
    starting = (name for name in names if name.casefold().startswith(wanted))
    containing = (name for name in names if len(wanted) > 2 and name.casefold().find(wanted) > 0)
    first, last = (
        [Completion(written_name(name), name, "Attribute") for name in islice(found, _MAX_NAMES)]
        for found in (starting, containing)
    )
    functions = [
        Completion(f"{name}(", function.usage, function.help)
        for name, function in FUNCTIONS.items()
        if name.startswith(word.casefold())
    ]
    return first + functions + last


def is_complete(word: str, names: Sequence[str]) -> bool:
    """Whether the word can stand as it is, so that Enter should not replace it."""
    return word in names or word.lower() in KEYWORDS or bool(POSITION.fullmatch(word))


def enclosing_function(text: str) -> Function | None:
    """The innermost function whose bracket is still open at the end of the text."""
    pieces = [piece for piece in _PIECE.findall(text) if not piece.isspace()]
    opened: list[str] = []
    for previous, piece in zip(["", *pieces], pieces, strict=False):
        if piece == "(":
            opened.append(previous.lower())
        elif piece == ")" and opened:
            opened.pop()
    return next((FUNCTIONS[name] for name in reversed(opened) if name in FUNCTIONS), None)
