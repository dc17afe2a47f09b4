"""Gradient boosting beside LightGBM, XGBoost and scikit-learn: the same trees, and no higher a loss."""

from functools import partial
from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from benchmarks.tables import Maker, Table

_SPEC = "GradientBoosting -I 100 -L 0.1 -leaves 31 -cuts 0"
_TEST_ROWS = 20_000


def _peer(name: str) -> Any:
    if name == "LightGBM":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_estimators=100, num_leaves=31, use_quantized_grad=True, verbose=-1)
    if name == "XGBoost":
        from xgboost import XGBClassifier

        shape = {"max_leaves": 31, "max_depth": 0, "grow_policy": "lossguide"}
        return XGBClassifier(n_estimators=100, learning_rate=0.1, **shape)
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(max_iter=100, early_stopping=False)


def _log_loss(probabilities: Any, test: Table) -> float:
    return float(-np.log(probabilities[np.arange(len(test.y)), test.y]).mean())


def fit(make: Maker, rows: int, bench: Bench) -> None:
    data = make(bench.scaled(rows) + _TEST_ROWS).data
    parts = data.take(slice(_TEST_ROWS)), data.take(slice(_TEST_ROWS, None))
    test, table = (Table(part.with_values(part.schema, part.values)) for part in parts)
    model, losses = bench.ours(explorer.learner(_SPEC).fit, fresh=table.dataset), []
    for name in ("LightGBM", "XGBoost", "scikit-learn"):
        if theirs := bench.peer(name, lambda name=name: _peer(name).fit(table.x, table.y)):
            losses.append(_log_loss(theirs.predict_proba(test.x), test))
    if losses:
        ours = _log_loss(model.predict_proba(test.data), test)
        bench.limit("held-out loss against the best peer's", ours / min(losses), 1.01)


_two_classes = partial(tables.numeric, classes=2)
case("GradientBoosting, two classes", fastest=2)(partial(fit, _two_classes, 100_000))
case("GradientBoosting, two classes, 1M rows", fastest=2)(partial(fit, _two_classes, 1_000_000))
case("GradientBoosting, ten classes", fastest=2)(partial(fit, partial(tables.numeric, classes=10), 100_000))
case("GradientBoosting, mostly nominal", fastest=2)(partial(fit, tables.mostly_nominal, 100_000))
case("GradientBoosting, 20 % missing", fastest=2)(partial(fit, tables.with_missing, 100_000))


@case("GradientBoosting, prediction", fastest=2)
def predict(bench: Bench) -> None:
    table = _two_classes(bench.scaled(100_000))
    bench.ours(explorer.learner(_SPEC).fit(table.data).predict_proba, fresh=table.dataset)
    try:
        theirs = _peer("XGBoost").fit(table.x, table.y)
    except ImportError:
        bench.note("XGBoost is not installed")
        return
    bench.peer("XGBoost", lambda: theirs.predict_proba(table.x))
