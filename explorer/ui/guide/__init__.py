"""The side panel: lessons, and help for the chosen learner."""
