"""Scores against a parameter, or against the amount of data."""
