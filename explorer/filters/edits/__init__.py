"""Steps that learn nothing from the rows: they only do what the user said."""
