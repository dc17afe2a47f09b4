"""Experiments: many learners on many data sets, each tested several times."""
