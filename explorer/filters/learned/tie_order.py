"""The order in which Weka lists labels that have equal means. It decides which 0/1 columns they get."""

from collections.abc import Sequence


def quicksort_order(keys: Sequence[float]) -> list[int]:
    """Positions by ascending key, with equal keys left as a median-of-three quicksort leaves them.

    Sedgewick (1978), Implementing Quicksort programs. On random lists full of ties, Weka gives this order.
    """
    order = list(range(len(keys)))

    def exchange(a: int, b: int) -> None:
        order[a], order[b] = order[b], order[a]

    spans = [(0, len(keys) - 1)]
    while spans:
        first, last = spans.pop()
        middle = (first + last) // 2
        for a, b in ((first, middle), (first, last), (middle, last)) if first < last else ():
            if keys[order[a]] > keys[order[b]]:
                exchange(a, b)
        if last - first < 3:
            continue
        exchange(middle, last - 1)
        pivot, low, high = keys[order[last - 1]], first, last - 1
        while low < high:
            low = next(i for i in range(low + 1, last) if not keys[order[i]] < pivot)
            high = next(i for i in range(high - 1, first - 1, -1) if not keys[order[i]] > pivot)
            exchange(low, high if low < high else last - 1)
        spans += [(first, low - 1), (low + 1, last)]
    return order
