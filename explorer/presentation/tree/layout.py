"""A tidy drawing of a tree, in time linear in its size.

Reingold and Tilford (1981), "Tidier drawings of trees": subtrees are pushed together until their contours
touch, and threads let a contour be followed without visiting what lies inside it.
"""

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.jit.decorator import kernel
from explorer.learners.trees.structure.nodes import NO_NODE


def tidy_positions(parent: Ints, breadth: Floats) -> Floats:
    """The middle of each node across its level, the root being at 0. Nodes are in breadth-first order."""
    counts = np.bincount(parent[1:], minlength=len(parent)).astype(np.int32)
    first = (1 + np.cumsum(counts) - counts).astype(np.int32)
    last, half = first + counts - 1, breadth / 2
    # Packing from one side crowds small subtrees there. The mean of both is even, and as free of overlap.
    return (_packed(first, counts, half, 1) - _packed(last, counts, half, -1)) / 2


@kernel
def _packed(start: Ints, counts: Ints, half: Floats, direction: int) -> Floats:
    """Each node's children are placed from `start` on, in `direction`; "near" is the side placed first."""
    size = len(counts)
    near, far = np.full(size, NO_NODE), np.full(size, NO_NODE)  # the next node down each contour
    near_step, far_step, place = np.zeros(size), np.zeros(size), np.zeros(size)
    for node in range(size - 1, -1, -1):
        if counts[node] == 0:
            continue
        first = last = np.int64(start[node])
        for _ in range(counts[node] - 1):
            child = last + direction
            # Four contours, a level at a time: both sides of the children placed so far, and of the new one.
            old_near, old_far, new_near, new_far = first, last, child, child
            old_near_x, old_far_x, new_near_x, new_far_x, shift = 0.0, place[last], 0.0, 0.0, 0.0
            while True:
                shift = max(shift, old_far_x + half[old_far] + half[new_near] - new_near_x)
                if far[old_far] == NO_NODE or near[new_near] == NO_NODE:
                    break
                old_near, old_near_x = near[old_near], old_near_x + near_step[old_near]
                old_far, old_far_x = far[old_far], old_far_x + far_step[old_far]
                new_near, new_near_x = near[new_near], new_near_x + near_step[new_near]
                new_far, new_far_x = far[new_far], new_far_x + far_step[new_far]
            if far[old_far] != NO_NODE:
                far[new_far] = far[old_far]
                far_step[new_far] = old_far_x + far_step[old_far] - (shift + new_far_x)
            elif near[new_near] != NO_NODE:
                near[old_near] = near[new_near]
                near_step[old_near] = shift + new_near_x + near_step[new_near] - old_near_x
            place[child], last = shift, child
        middle = place[last] / 2
        near[node], near_step[node], far[node], far_step[node] = first, -middle, last, middle
    for node in range(size):
        for branch in range(counts[node]):
            place[start[node] + direction * branch] += place[node] + near_step[node]
    return place
