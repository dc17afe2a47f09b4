"""Learners whose models are formulas."""
