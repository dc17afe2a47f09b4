"""The scores by which runs are ranked, and thresholds for the class of interest."""
