"""Changing a learned tree by hand."""
