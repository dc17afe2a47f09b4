"""Choosing a threshold inside the folds."""

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case


@case("Logistic, threshold for F1 chosen in 10 folds", fastest=2)
def chosen_threshold(bench: Bench) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = tables.numeric(bench.scaled(20_000), classes=2)
    learner = explorer.learner("Logistic")
    scoring = explorer.Scoring("f1", table.data.schema.class_attribute.labels[1], "f1")
    f1 = bench.ours(lambda data: explorer.cross_validate(learner, data, scoring=scoring).score, table.dataset)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf))
    tuned = TunedThresholdClassifierCV(pipeline, scoring="f1")
    predicted = bench.peer("scikit-learn", lambda: cross_val_predict(tuned, table.x, table.y, cv=10))
    if predicted is not None:
        bench.agree("F1", f1, f1_score(table.y, predicted), within=0.01)
