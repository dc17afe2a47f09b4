"""Decision trees: one structure, predictor and printer for every tree learner."""
