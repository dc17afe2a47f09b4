"""Association rules and link analysis: what goes with what."""
