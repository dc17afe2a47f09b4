"""The order in which Weka's sort leaves equal keys. It decides, say, the 0/1 columns of labels that tie."""

from collections.abc import Sequence

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel


def quicksort_order(keys: Sequence[float]) -> list[int]:
    """Positions by ascending key, with equal keys left as a median-of-three quicksort leaves them.

    Sedgewick (1978), Implementing Quicksort programs. On random lists full of ties, Weka gives this order.
    """
    return quicksort_positions(np.array(keys, np.float64)).tolist()


@kernel
def quicksort_positions(keys: Floats) -> Ints:
    """`quicksort_order`, for arrays."""
    order = np.empty(len(keys), np.int32)
    for position in range(len(keys)):
        order[position] = position
    spans = [(0, len(keys) - 1)]
    while spans:
        first, last = spans.pop()
        middle = (first + last) // 2
        for a, b in ((first, middle), (first, last), (middle, last)):
            if first < last and keys[order[a]] > keys[order[b]]:
                order[a], order[b] = order[b], order[a]
        if last - first < 3:
            continue
        order[middle], order[last - 1] = order[last - 1], order[middle]
        pivot, low, high = keys[order[last - 1]], first, last - 1
        while low < high:
            low, high = low + 1, high - 1
            while keys[order[low]] < pivot:
                low += 1
            while high > first and keys[order[high]] > pivot:
                high -= 1
            other = high if low < high else last - 1
            order[low], order[other] = order[other], order[low]
        spans.append((first, low - 1))
        spans.append((low + 1, last))
    return order
