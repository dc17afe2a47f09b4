"""The view of a model's working."""
