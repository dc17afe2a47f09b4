"""The application and its window, around the tabs."""
