"""The learners, their models and the files that keep them."""
