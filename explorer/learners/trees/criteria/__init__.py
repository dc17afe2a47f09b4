"""How a split is scored."""
