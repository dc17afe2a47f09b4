"""Edits and learned steps, and the recipes that they form."""
