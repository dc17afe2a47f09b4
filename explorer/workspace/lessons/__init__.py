"""Reading and playing lessons."""
