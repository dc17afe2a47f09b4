"""What the tree viewer draws, worked out away from the window."""
