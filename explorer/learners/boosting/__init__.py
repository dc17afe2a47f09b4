"""Gradient boosting with histogram trees."""
