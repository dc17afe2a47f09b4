"""Notes, tables and charts, drawn from the plain data in which models give their working."""
