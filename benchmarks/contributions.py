"""Shapley contributions. The shap package is given our own trees, so its values must equal ours."""

from typing import Any

import numpy as np

import explorer
from benchmarks import tables
from benchmarks.harness import Bench, case
from explorer.core.arrays import Floats


def _for_shap(left: Any, attribute: Any, threshold: Any, values: Floats, weights: Floats) -> dict[str, Any]:
    """A binary tree whose leaves have -1 as their `left` child."""
    return {
        "children_left": left,
        "children_right": np.where(left < 0, -1, left + 1),
        "children_default": left,
        "features": np.where(left < 0, -1, attribute),
        "thresholds": threshold.astype(np.float64),
        "values": values[:, None].copy(),
        "node_sample_weight": weights.copy(),
    }


def _compare_with_shap(bench: Bench, trees: list[dict[str, Any]], x: Floats, ours: Floats) -> None:
    try:
        import shap
    except ImportError:
        bench.note("shap is not installed")
        return
    explainer = shap.TreeExplainer({"trees": trees})
    theirs = bench.peer("shap", lambda: explainer.shap_values(x, check_additivity=False))
    if theirs is not None:
        bench.agree("values", float(np.abs(ours - theirs).max()), 0.0, within=1e-9)


@case("Contributions, 100 boosted trees of 31 leaves, 10k × 20", fastest=5)
def boosted_trees(bench: Bench) -> None:
    table, count = tables.numeric(bench.scaled(100_000), classes=2), bench.scaled(10_000)
    model = explorer.learner("GradientBoosting -I 100 -L 0.1 -leaves 31 -folds 1").fit(table.data)
    rows = table.data.take(slice(count))
    found = bench.ours(lambda: explorer.explain(model, rows))
    trees = []
    for nodes in map(model.trees.nodes_of, range(len(model.trees))):
        left = np.where(nodes["column"] < 0, -1, nodes["first_child"].astype(int))
        trees.append(_for_shap(left, nodes["column"], nodes["cut"], nodes["value"], nodes["weight"]))
    bins = np.ascontiguousarray(model.binning.bins(rows)[:, :count].T, np.float64)
    _compare_with_shap(bench, trees, bins, found.raw.values[:, model.binning.attributes, 1])
    try:
        from lightgbm import LGBMClassifier
    except ImportError:
        bench.note("LightGBM is not installed")
        return
    booster = LGBMClassifier(n_estimators=100, num_leaves=31, verbose=-1).fit(table.x, table.y).booster_
    bench.peer("LightGBM", lambda: booster.predict(table.x[:count], pred_contrib=True))


@case("Contributions, forest of 100 deep trees, 200 × 20", fastest=5)
def deep_forest(bench: Bench) -> None:
    table, count = tables.numeric(bench.scaled(10_000), classes=2), bench.scaled(200)
    model, rows = explorer.learner("RandomForest").fit(table.data), table.data.take(slice(count))
    found = bench.ours(lambda: explorer.explain(model, rows))
    trees = []
    for tree in model.trees:
        left = np.where(tree.branch_count > 0, tree.first_child, -1)
        below = np.nextafter(tree.nodes["threshold"], -np.inf)  # shap tests <=, and a random tree <
        values = tree.class_weight_table()[:, 1] / tree.weight / len(model.trees)
        trees.append(_for_shap(left, tree.attribute, below, values, tree.weight))
    _compare_with_shap(bench, trees, table.x[:count], found.values[:, :, 1])
