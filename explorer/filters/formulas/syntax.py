"""Parsing a formula into a tree. The text is only ever matched against this grammar, and never run."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from explorer.core.errors import OptionError

if TYPE_CHECKING:
    import lark

MAX_LENGTH = 2000
"""Characters."""
MAX_NESTING = 50
"""Brackets, functions and operators inside one another."""

# The rules go from the loosest operator to the tightest. A rule with ? is skipped if it has one part.
_GRAMMAR = r"""
?either: both ((OR | BAR) both)*
?both: negation ((AND | AMPERSAND) negation)*
?negation: (NOT | EXCLAMATION) negation | comparison
?comparison: sum ((COMPARISON | IS | REGEXP) sum)? | sum _IN "(" either ("," either)* ")" -> membership
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: SIGN signed | power
?power: atom (POWER signed)?
?atom: NUMBER -> number
     | TEXT -> text
     | (TRUE | FALSE) -> truth
     | MISSING -> missing
     | (NAME | BRACKETED_NAME) -> name
     | NAME "(" (either ("," either)*)? ")" -> call
     | "(" either ")" -> brackets

OR: "or"i
AND: "and"i
NOT: "not"i
IS: "is"i
REGEXP: "regexp"i
_IN: "in"i
TRUE: "true"i
FALSE: "false"i
MISSING: "?"
BAR: /\|\|?/
AMPERSAND: /&&?/
EXCLAMATION: /!(?!=)/
COMPARISON: /<=|>=|<>|!=|==|<|>|=/
SIGN: /[+-]/
TIMES: /[*\/%]/
POWER: "^"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
TEXT: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/s
NAME: /[^\W\d][\w.]*/
BRACKETED_NAME: /\[([^\]]|\]\])*\]/
%ignore /\s+/
"""
KEYWORDS = ("and", "or", "not", "is", "in", "regexp", "true", "false")
_SYNONYMS = {"|": "or", "||": "or", "&": "and", "&&": "and", "!": "not", "==": "=", "is": "=", "<>": "!="}
_UNCLOSED = {'"': "This quote is never closed", "'": "This quote is never closed", "[": "This [ has no ]"}


class FormulaError(OptionError):
    """A mistake in the characters of `formula` from `start` up to `end`."""

    def __init__(self, cause: str, formula: str = "", start: int = 0, end: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.formula, self.start, self.end = cause, formula, start, end

    def __str__(self) -> str:
        if self.start == self.end:
            return self.cause
        return f"In “{abridged(self.formula)}”, at character {self.start + 1}: {self.cause}"


class Node(NamedTuple):
    """A part of a formula, which covers the characters from `start` up to `end`."""

    rule: str
    """The grammar's name for it."""
    words: tuple[str, ...]
    """Its own value or name, or the operators between its children."""
    children: tuple[Node, ...]
    start: int
    end: int

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


class Formula(NamedTuple):
    text: str
    tree: Node

    @property
    def mentions(self) -> list[Node]:
        """The parts that name an attribute, from left to right."""
        return [node for node in self.tree.walk() if node.rule == "name"]

    @property
    def names(self) -> tuple[str, ...]:
        """The words with which it names attributes, each once."""
        return tuple(dict.fromkeys(node.words[0] for node in self.mentions))

    @property
    def compared_names(self) -> set[str]:
        """The names that stand only in tests such as sex = "male", where the text of a label is not used."""
        tests = (
            node
            for node in self.tree.walk()
            if node.rule == "membership" or (node.rule == "comparison" and node.words[0] in ("=", "!="))
        )
        compared = {child for node in tests for child in node.children}
        return set(self.names) - {node.words[0] for node in self.mentions if node not in compared}

    def renamed(self, new_names: Mapping[str, str]) -> str:
        """The text, with other names in the place of some."""
        text = self.text
        for node in reversed(self.mentions):
            old = node.words[0]
            if new_names.get(old, old) != old:
                text = text[: node.start] + written_name(new_names[old]) + text[node.end :]
        return text

    def error(self, node: Node, cause: str) -> FormulaError:
        return FormulaError(cause, self.text, node.start, node.end)


def written_name(name: str) -> str:
    """An attribute's name as a formula must spell it."""
    is_plain = re.fullmatch(r"[^\W\d][\w.]*", name) and name.lower() not in KEYWORDS
    return name if is_plain else f"[{name.replace(']', ']]')}]"


def abridged(text: str, most: int = 60) -> str:
    """On one line, for a message."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


@functools.lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    """Raises FormulaError if the text is not a formula, or is too long or too deeply nested."""
    import lark

    if not text.strip():
        raise FormulaError("Type a formula, such as length * width", text)
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"A formula may have {MAX_LENGTH:,} characters, and this has {len(text):,}", text)
    try:
        return Formula(text, _node(_parser().parse(text), text, depth=0))
    except lark.UnexpectedCharacters as error:
        cause = _UNCLOSED.get(error.char, f"A formula cannot hold {error.char} here")
        start = error.pos_in_stream or 0
        raise FormulaError(cause, text, start, start + 1) from None
    except lark.UnexpectedToken as error:
        token = error.token
        cause = _why_unexpected(token, wants_value="NUMBER" in error.expected)
        raise FormulaError(cause, text, token.start_pos, token.end_pos) from None


@functools.cache
def _parser() -> lark.Lark:
    import lark

    return lark.Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic", propagate_positions=True)


def _why_unexpected(token: lark.Token, wants_value: bool) -> str:
    if token.type == "$END":
        return "A value must follow" if wants_value else "A closing bracket is missing"
    if wants_value:
        return f"A value must come before {token}"
    if token.type in ("NAME", "NUMBER"):
        return f"An operator must come before {token}. A name with spaces is written [like this]"
    return f"{abridged(token)} cannot stand here"


def _node(tree: lark.Tree[lark.Token], text: str, depth: int) -> Node:
    start, end = tree.meta.start_pos, tree.meta.end_pos
    if depth > MAX_NESTING:
        raise FormulaError(f"A formula may be nested {MAX_NESTING} deep", text, start, end)
    words = tuple(_word(part) for part in tree.children if isinstance(part, str))
    children = tuple(_node(part, text, depth + 1) for part in tree.children if not isinstance(part, str))
    return Node(str(tree.data), words, children, start, end)


def _word(token: lark.Token) -> str:
    """What a token stands for: a text without its quotes, or an operator in one spelling."""
    if token.type == "TEXT":
        # Any other backslash stays, so that a pattern can be written as usual.
        return re.sub(r"""\\(["'\\])""", r"\1", token[1:-1])
    if token.type == "BRACKETED_NAME":
        return token[1:-1].replace("]]", "]")
    return str(token) if token.type == "NAME" else _SYNONYMS.get(token.lower(), token.lower())
