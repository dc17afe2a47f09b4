"""The geometry of scatter plots and graphs."""
