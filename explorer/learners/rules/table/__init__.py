"""The decision table. Start at `decision_table.py`."""
