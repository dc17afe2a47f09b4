"""CART's tests on a weighted sum of numeric attributes."""
