"""Test protocols, measures and reports."""
