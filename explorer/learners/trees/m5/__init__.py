"""The parts of M5P: growing, the equations at the nodes, pruning, and the model."""
