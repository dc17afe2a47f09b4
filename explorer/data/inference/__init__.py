"""Text as numbers and dates, however people and their programs spell them."""
