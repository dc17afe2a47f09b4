"""The parts of IBk: the rows that it keeps, their votes, ways to choose among them, and its working."""
