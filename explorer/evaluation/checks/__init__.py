"""Looking for what flatters a score, and measuring by how much."""
