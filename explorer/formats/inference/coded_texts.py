"""Columns of text that store each distinct text once, and loops over them that let the window respond."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from explorer.core.arrays import Bools, Ints
from explorer.core.system.threads import blocks

TEXTS_PER_CALL = 20_000
"""No other thread runs during one call of a built-in function, so each gets only this many texts."""


class CodedTexts(NamedTuple):
    texts: list[str]
    """The distinct texts, in the order in which they first occur."""
    codes: Ints
    """For each row, the index of its text."""


def map_texts(function: Callable[[str], Any], texts: Sequence[str], dtype: DTypeLike) -> NDArray[Any]:
    """An array with `function` of each text."""
    found = np.empty(len(texts), dtype)
    for block in blocks(len(texts), TEXTS_PER_CALL):
        found[block] = np.fromiter(map(function, texts[block]), dtype, block.stop - block.start)
    return found


def select_texts(texts: list[str], is_selected: Bools) -> list[str]:
    found: list[str] = []
    for block in blocks(len(texts), TEXTS_PER_CALL):
        found += itertools.compress(texts[block], is_selected[block].tobytes())
    return found


def encode_texts(texts: list[str]) -> CodedTexts:
    """Only texts that share a hash go into a dictionary: growing one to a million IDs stalls the window."""
    hashes = map_texts(hash, texts, np.int64)
    order = np.argsort(hashes)
    ties = np.flatnonzero(np.diff(hashes[order]) == 0)
    is_first = np.ones(len(texts), bool)
    is_first[order[ties]] = is_first[order[ties + 1]] = False
    shared, first_rows, seen = np.flatnonzero(~is_first), np.arange(len(texts)), dict[str, int]()
    for block in blocks(len(shared), TEXTS_PER_CALL):
        first_rows[shared[block]] = [seen.setdefault(texts[row], row) for row in shared[block].tolist()]
    is_first[first_rows] = True
    return CodedTexts(select_texts(texts, is_first), (is_first.cumsum(dtype=np.int32) - 1)[first_rows])


def concatenate(parts: Sequence[CodedTexts]) -> CodedTexts:
    """The parts of a column, one below the other."""
    texts: list[str] = []
    codes = [np.zeros(0, np.int32)]
    for part in parts:
        codes.append(part.codes + len(texts))
        texts += part.texts
    distinct, new_codes = encode_texts(texts)
    return CodedTexts(distinct, new_codes[np.concatenate(codes)])
