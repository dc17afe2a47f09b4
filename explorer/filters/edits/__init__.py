"""Steps that do what the user said, whatever the rows hold."""
