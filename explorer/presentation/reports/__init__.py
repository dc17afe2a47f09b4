"""Results as text, pages and scripts."""
