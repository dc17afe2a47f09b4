"""Learners that weigh numeric inputs: linear and logistic regression, and support vector machines."""
