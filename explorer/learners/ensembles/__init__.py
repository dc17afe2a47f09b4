"""Learners that combine many models."""
