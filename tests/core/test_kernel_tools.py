from typing import NamedTuple

import numpy as np
import pytest

from explorer.core import vectors
from explorer.core.kernels import apart, inner, lean
from explorer.core.references import by_reference
from explorer.core.vectors import load, store

FIRST = np.array([3, -1, 4, np.nan, 5, 9, -2, 6])
SECOND = np.array([2, 7, 4, 8, 2, 8, 1, 8.0])


@lean
def _exercise(first, second, lines):
    a, b = load(first, 0), load(second, 0)
    store(lines[0], 0, (2 - a) * b / 4 + a)
    store(lines[1], 0, vectors.where((a != b) & (vectors.places() < 6), b, -1.0))
    store(lines[2], 0, vectors.running_sums(b))
    store(lines[3], 0, vectors.after(a, b))
    store(lines[4], 0, vectors.greater(a, b))
    store(lines[5], 0, vectors.put(vectors.last(a), vectors.at(b, 1), 2))
    return vectors.total(b), vectors.greatest(b), vectors.truths(a > b)


def test_vectors_compute_as_arrays_do():
    lines = np.empty((6, vectors.WIDTH))
    assert _exercise(FIRST, SECOND, lines) == (40, 8, 0b110001)
    expected = [
        (2 - FIRST) * SECOND / 4 + FIRST,
        [2, 7, -1, 8, 2, 8, -1, -1],
        np.cumsum(SECOND),
        [6, *SECOND[:-1]],
        np.fmax(FIRST, SECOND),
        [6, 6, 7, 6, 6, 6, 6, 6],
    ]
    np.testing.assert_array_equal(lines, expected)


class Inside(NamedTuple):
    numbers: np.ndarray
    factor: float


class Outside(NamedTuple):
    place: int
    inside: Inside


@apart
def _scale(inside, place):
    inside.numbers[place] *= inside.factor


@inner
def _pass_on(outside):
    _scale(outside.inside, outside.place)


@lean
def _scale_by_reference(outside):
    _pass_on(by_reference(outside))


def test_a_reference_reaches_the_fields_of_nested_tuples():
    outside = Outside(1, Inside(np.ones(3), 5.0))
    _scale_by_reference(outside)
    assert outside.inside.numbers.tolist() == [1, 5, 1]


def test_calling_an_inner_kernel_from_python_is_an_error_and_no_crash():
    with pytest.raises(TypeError, match="only kernels"):
        _scale(Inside(np.ones(3), 5.0), 0)
