"""A tree or a rule list as SQL, as a spreadsheet formula, or as a Python function."""
