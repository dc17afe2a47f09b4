"""Schemas and datasets, and what can be said of them without learning."""
