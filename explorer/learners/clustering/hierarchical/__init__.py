"""Hierarchical clustering: the clusterer, its model, and the ways to build its tree."""
