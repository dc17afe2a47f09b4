"""Steps that learn from the training rows, and so are fitted again in each fold."""
