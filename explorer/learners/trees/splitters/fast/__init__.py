"""Faster ways to find the same tests. A first reading can skip them."""
