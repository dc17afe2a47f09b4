"""What a plot of rows needs that is not drawing: scales, places, density and the choice of axes."""
