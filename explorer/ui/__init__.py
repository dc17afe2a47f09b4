"""The window: a thin Qt layer over the workspace."""
