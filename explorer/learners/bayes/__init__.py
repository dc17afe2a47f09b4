"""The parts of NaiveBayes: curves for numeric attributes, its printed table and its working."""
