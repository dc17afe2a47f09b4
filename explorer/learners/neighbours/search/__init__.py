"""The fast neighbour search. It finds exactly what `plain_search` finds, many times as fast.

The points are sorted into tiles of similar points (`tiles`). A query skips each tile whose bounding box is
too far away, and measures the others approximately, in float32 (`float32_bounds`). Only the few points that
may still be neighbours get their exact distance (`scan`). `Index` is the way in.
"""
