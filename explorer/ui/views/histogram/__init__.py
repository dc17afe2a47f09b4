"""The histogram of one attribute, which two tabs show."""
