"""Files, threads and signals: what Fantail asks of the operating system."""
