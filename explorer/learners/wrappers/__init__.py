"""Models that add a step before or after another model."""
