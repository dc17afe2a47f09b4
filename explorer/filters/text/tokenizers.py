"""The ways to cut a text into tokens: words, runs of words, or runs of letters."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from explorer.core.errors import OptionError
from explorer.core.lazy import lazy
from explorer.core.parameters import Configurable, parameter
from explorer.core.registry import Registry

LONGEST_N_GRAM = 10

Span = tuple[int, int]
"""Where a token starts and ends in its text."""


@dataclass(frozen=True)
class Tokenizer(Configurable, ABC):
    @abstractmethod
    def tokens(self, text: str) -> list[str]: ...

    @abstractmethod
    def spans(self, text: str) -> list[Span]:
        """The place of each of the `tokens`, in the same order."""


@dataclass(frozen=True)
class _PatternTokenizer(Tokenizer, ABC):
    """Each match of a pattern is a word."""

    @property
    @abstractmethod
    def word(self) -> re.Pattern[str]: ...

    def tokens(self, text: str) -> list[str]:
        return self.word.findall(text)

    def spans(self, text: str) -> list[Span]:
        return [found.span() for found in self.word.finditer(text)]


def _delimiters_parameter(help: str) -> Any:
    return parameter(" \r\n\t.,;:'\"()?!", "delimiters", "-delimiters", "Characters between words", help)


@dataclass(frozen=True)
class WordTokenizer(_PatternTokenizer):
    title = "Words"
    summary = "Cuts the text at spaces and punctuation."

    delimiters: str = _delimiters_parameter("Each of these characters ends a word.")

    @lazy
    def word(self) -> re.Pattern[str]:
        return re.compile(f"[^{re.escape(self.delimiters)}]+" if self.delimiters else "(?s).+")


@dataclass(frozen=True)
class AlphabeticTokenizer(_PatternTokenizer):
    title = "Words of the letters a to z"
    summary = "Cuts the text at every other character, so digits and accented letters are left out."

    @property
    def word(self) -> re.Pattern[str]:
        return re.compile("[A-Za-z]+")


@dataclass(frozen=True)
class _NGrams(Tokenizer, ABC):
    """An n-gram is a run of n neighbouring words or characters."""

    shortest: int = parameter(
        1, "NGramMinSize", "-min", "Shortest run", "The smallest n of an n-gram.",
        low=1, high=LONGEST_N_GRAM, main=True,
    )  # fmt: skip
    longest: int = parameter(
        3, "NGramMaxSize", "-max", "Longest run", "The largest n of an n-gram.",
        low=1, high=LONGEST_N_GRAM, main=True,
    )  # fmt: skip

    def check_combination(self) -> None:
        if self.shortest > self.longest:
            raise OptionError("the shortest run (-min) must not be longer than the longest run (-max)")

    def runs(self, count: int) -> list[Span]:
        """Where each n-gram starts and ends, among so many words or characters."""
        sizes = range(self.shortest, self.longest + 1)
        return [(start, start + size) for size in sizes for start in range(count - size + 1)]


@dataclass(frozen=True)
class NGramTokenizer(_NGrams, _PatternTokenizer):
    title = "Runs of words (n-grams)"
    summary = "Also counts neighbouring words together, such as “not good”."

    delimiters: str = _delimiters_parameter(
        "Each of these characters ends a word. 0-9 is a range, and \\W is all but letters, digits and _."
    )

    def check_combination(self) -> None:
        super().check_combination()
        try:
            self.tokens("")
        except re.error as error:
            raise OptionError(f"the characters between words (-delimiters) have a fault: {error}") from None

    @lazy
    def word(self) -> re.Pattern[str]:
        # Brackets are escaped, so that this stays one set of characters and cannot become a slow pattern.
        characters = re.sub(r"(?s)(\\.)|([\[\]&~|])", lambda m: m[1] or "\\" + m[2], self.delimiters)
        return re.compile(f"[^{characters}]+", re.ASCII)

    def tokens(self, text: str) -> list[str]:
        words = super().tokens(text)
        return [" ".join(words[start:end]) for start, end in self.runs(len(words))]

    def spans(self, text: str) -> list[Span]:
        words = super().spans(text)
        return [(words[start][0], words[end - 1][1]) for start, end in self.runs(len(words))]


@dataclass(frozen=True)
class CharacterNGramTokenizer(_NGrams):
    title = "Runs of characters"
    summary = "Suits misspelled text, and languages that put no spaces between words."

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    def spans(self, text: str) -> list[Span]:
        return self.runs(len(text))


TOKENIZERS: Registry[Tokenizer] = Registry(
    "tokenizer",
    dict.fromkeys(
        ("WordTokenizer", "NGramTokenizer", "AlphabeticTokenizer", "CharacterNGramTokenizer"), __name__
    ),
)
