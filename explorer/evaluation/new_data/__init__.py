"""Testing and using a model on another file."""
