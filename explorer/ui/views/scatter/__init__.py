"""The plot of rows as points, and the decision boundaries that are drawn in it."""
