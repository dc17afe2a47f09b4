"""The language of formulas: how one is parsed, what it may call, and how it is evaluated."""
