"""Trees and their working as text."""
