"""Reading numbers and dates from text."""
