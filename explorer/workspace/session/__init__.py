"""Saving, opening and recovering the work in a window."""
