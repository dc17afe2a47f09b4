"""Distances between rows, and the search for each row's nearest neighbours."""
