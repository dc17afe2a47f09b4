"""Readers of the formats that other programs write, and of folders, zip archives and databases."""
