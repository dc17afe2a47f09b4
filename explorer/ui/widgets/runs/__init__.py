"""The parts of a tab that runs schemes."""
