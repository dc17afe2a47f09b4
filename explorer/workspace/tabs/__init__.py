"""The state of each tab and its views."""
