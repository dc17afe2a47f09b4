"""Keeping the user's work: in a workspace file when asked, and unasked in case of a crash."""
