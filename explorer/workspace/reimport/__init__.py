"""Reading the open file again with other options, and keeping its class and recipe."""
