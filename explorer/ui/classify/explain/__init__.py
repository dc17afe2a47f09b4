"""The Explain view."""
