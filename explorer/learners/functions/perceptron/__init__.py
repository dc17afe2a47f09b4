"""The multilayer perceptron. Start at `learner.py`; the arithmetic is in `backpropagation.py`."""
