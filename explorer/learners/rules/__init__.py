"""Learners whose models are rules."""
