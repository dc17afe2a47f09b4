"""Finding the best test for a node."""
