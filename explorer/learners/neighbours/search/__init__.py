"""A fast, exact search for the nearest neighbours."""
