"""The few kinds of expression that a model is turned into. Each language then has only to spell these.

A *column* is an attribute's place in the user's file. A condition on a missing value is false.
"""

from __future__ import annotations

from dataclasses import dataclass

Terms = tuple[tuple[int, float], ...]
"""The columns and coefficients of a weighted sum."""


@dataclass(frozen=True)
class Compare:
    terms: Terms
    sign: str
    number: float


@dataclass(frozen=True)
class OneOf:
    column: int
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Lacks:
    """The value is missing or, for a nominal column, is none of these labels."""

    column: int
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class HasNumber:
    column: int


@dataclass(frozen=True)
class Joined:
    """`word` is and, or, + or *."""

    word: str
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class IsOdd:
    count: Expression


@dataclass(frozen=True)
class Case:
    """The value of the first pair whose condition holds."""

    pairs: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression


@dataclass(frozen=True)
class Largest:
    """The first label that has the largest score."""

    scores: tuple[Expression, ...]
    labels: tuple[str, ...]


Expression = (
    Compare | OneOf | Lacks | HasNumber | Joined | IsOdd | Case | Largest | bool | int | float | str | None
)
"""A text is a predicted label, and None means that there is no prediction."""

_NEUTRAL = {"and": True, "or": False, "+": 0, "*": 1}
_DECIDING = {"and": False, "or": True, "*": 0}


def joined(word: str, *parts: Expression) -> Expression:
    """Without the parts that change nothing."""
    if word in _DECIDING and _DECIDING[word] in parts:
        return _DECIDING[word]
    flat = [
        each
        for part in parts
        for each in (part.parts if isinstance(part, Joined) and part.word == word else [part])
    ]
    kept = [
        part for part in (dict.fromkeys(flat) if word in ("and", "or") else flat) if part != _NEUTRAL[word]
    ]
    return _NEUTRAL[word] if not kept else kept[0] if len(kept) == 1 else Joined(word, tuple(kept))


def case(pairs: list[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """As few and as shallow cases as give the same values."""
    if isinstance(otherwise, Case):
        pairs, otherwise = [*pairs, *otherwise.pairs], otherwise.otherwise
    kept = []
    for condition, value in pairs:
        if condition is True:
            otherwise = value
            break
        kept += [] if condition is False else [(condition, value)]
    while kept and kept[-1][1] == otherwise:
        kept.pop()
    return Case(tuple(kept), otherwise) if kept else otherwise
