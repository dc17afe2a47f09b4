"""Numbers, options and commands as text."""
