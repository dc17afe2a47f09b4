"""A column of text as its distinct texts, and for each row a position among them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, AnyStr

import numpy as np
from numpy.typing import DTypeLike, NDArray

from explorer.core.arrays import Bools, Ints
from explorer.core.system.threads import blocks

Coded = tuple[list[str], Ints]

AT_ONCE = 20_000
"""So many texts go through one call, during which no other thread runs."""


def each(function: Callable[[AnyStr], Any], texts: Sequence[AnyStr], dtype: DTypeLike) -> NDArray[Any]:
    """`function` of each text."""
    found = np.empty(len(texts), dtype)
    for block in blocks(len(texts), AT_ONCE):
        found[block] = np.fromiter(map(function, texts[block]), dtype, block.stop - block.start)
    return found


def chosen(texts: list[str], is_chosen: Bools) -> list[str]:
    if is_chosen.all():
        return texts
    found: list[str] = []
    for block in blocks(len(texts), AT_ONCE):
        found += itertools.compress(texts[block], is_chosen[block].tobytes())
    return found


def coded(texts: list[str]) -> Coded:
    """The distinct texts are in the order in which they first occur."""
    if len(texts) < AT_ONCE:
        positions: dict[str, int] = {}
        codes = [positions.setdefault(text, len(positions)) for text in texts]
        return list(positions), np.array(codes, np.int32)
    # A text whose hash no other has needs no dictionary, which is slow when it holds a million IDs.
    hashes = each(hash, texts, np.int64)
    order = np.argsort(hashes)
    twins = np.flatnonzero(np.diff(hashes[order]) == 0)
    is_first = np.ones(len(texts), bool)
    is_first[order[twins]] = is_first[order[twins + 1]] = False
    doubtful, firsts, seen = np.flatnonzero(~is_first), np.arange(len(texts)), dict[str, int]()
    for block in blocks(len(doubtful), AT_ONCE):
        firsts[doubtful[block]] = [seen.setdefault(texts[at], at) for at in doubtful[block].tolist()]
    is_first[firsts] = True
    return chosen(texts, is_first), (is_first.cumsum(dtype=np.int32) - 1)[firsts]


def joined(parts: Sequence[Coded]) -> Coded:
    """The parts of a column, one below the other."""
    texts: list[str] = []
    for part, _ in parts:
        texts += part
    distinct, places = coded(texts)
    ends = itertools.accumulate(len(part) for part, _ in parts)
    rows = [places[end - len(part) : end].take(codes) for (part, codes), end in zip(parts, ends, strict=True)]
    return distinct, np.concatenate([places[:0], *rows])
