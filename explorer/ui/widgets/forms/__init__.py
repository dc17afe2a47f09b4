"""Forms that are generated from declared parameters."""
