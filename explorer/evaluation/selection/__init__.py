"""Selecting attributes: evaluators that test a learner, and how often a choice recurs across folds."""
