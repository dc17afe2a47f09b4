"""The Network view of a multilayer perceptron."""
