"""Running a clusterer, and describing its clusters."""
