import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from explorer.core.jit import simd
from explorer.core.jit.decorator import kernel
from explorer.core.jit.simd import load, store
from explorer.core.jit.struct_ref import by_reference

FIRST = np.array([3, -1, 4, np.nan, 5, 9, -2, 6])
SECOND = np.array([2, 7, 4, 8, 2, 8, 1, 8.0])


@kernel(allocates=False)
def _exercise(first, second, lines):
    a, b = load(first, 0), load(second, 0)
    store(lines[0], 0, (2 - a) * b / 4 + a)
    store(lines[1], 0, simd.where((a != b) & (a > 0), b, -1.0))
    store(lines[2], 0, simd.running_sums(b))
    store(lines[3], 0, simd.after(a, b))
    store(lines[4], 0, simd.greater(a, b))
    store(lines[5], 0, simd.last(a))
    return simd.at(b, 1)


def test_vectors_compute_as_arrays_do():
    lines = np.empty((6, simd.WIDTH))
    assert _exercise(FIRST, SECOND, lines) == 7
    expected = [
        (2 - FIRST) * SECOND / 4 + FIRST,
        [2, -1, -1, -1, 2, 8, -1, 8],
        np.cumsum(SECOND),
        [6, *SECOND[:-1]],
        np.fmax(FIRST, SECOND),
        [6] * 8,
    ]
    np.testing.assert_array_equal(lines, expected)


class Inside(NamedTuple):
    numbers: np.ndarray
    factor: float


class Outside(NamedTuple):
    place: int
    inside: Inside


@kernel(python=False)
def _scale(inside, place):
    inside.numbers[place] *= inside.factor


@kernel(python=False)
def _pass_on(outside):
    _scale(outside.inside, outside.place)


@kernel(allocates=False)
def _scale_by_reference(outside):
    _pass_on(by_reference(outside))


def test_a_reference_reaches_the_fields_of_nested_tuples():
    outside = Outside(1, Inside(np.ones(3), 5.0))
    _scale_by_reference(outside)
    assert outside.inside.numbers.tolist() == [1, 5, 1]


def test_calling_an_inner_kernel_from_python_is_an_error_and_no_crash():
    with pytest.raises(TypeError, match="only kernels"):
        _scale(Inside(np.ones(3), 5.0), 0)


def test_kernels_check_their_indices_when_asked():
    script = "import numpy; from explorer.core.random import next_below; next_below(numpy.zeros(0, 'i8'), 3)"
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "IndexError" in result.stderr
