"""Learners that are made of other learners of any kind."""
