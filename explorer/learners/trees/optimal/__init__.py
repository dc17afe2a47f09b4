"""The tree with the fewest training errors, found by a search that proves it."""
