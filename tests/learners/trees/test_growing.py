import numpy as np
import pytest

import explorer
from explorer.core.errors import Cancelled, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.learners.trees import stump
from explorer.learners.trees.builder.subtree import Growth
from explorer.learners.trees.builder.work_stealing import _Crew
from explorer.learners.trees.structure.model import TreeModel
from tests.learners.trees import naive
from tests.learners.trees.tables import mixed
from tests.support import fresh, table

VARIANTS = [{}, {"missing": 0.2}, {"weighted": True}, {"missing": 0.1, "weighted": True, "labels": (3, 7)}]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("classes", [2, 5])
def test_every_j48_node_has_the_naive_choice(variant, classes):
    data = mixed(classes, classes=classes, **variant)
    model = TreeModel(data.schema, explorer.learner("J48").fit(data).grown)
    assert len(model.tree) > 10
    for node in range(min(len(model.tree), 40)):
        here = model.rows_at(node, data)
        assert model.tree.class_weights(node) == pytest.approx(here.class_weights())
        chosen = model.tree.attribute[node] if model.tree.branch_count[node] else None
        assert chosen == naive.c45_choice(here, least=2)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_every_cart_node_has_the_best_naive_gain(variant, classes):
    data = mixed(7, rows=70, classes=classes, **variant)
    model = explorer.learner("CART -U -depth 4").fit(data)
    splits = np.flatnonzero(model.tree.branch_count)
    assert len(splits) > 4
    for node in splits:
        here = model.rows_at(node, data)
        gains = [naive.cart_gain(here, attribute, least_rows=1) for attribute in data.schema.predictors]
        best = max(gain for gain in gains if gain is not None)
        assert model.tree.nodes["gain"][node] == pytest.approx(best * here.weights.sum(), abs=1e-9)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("classes", [0, 3])
def test_a_stump_has_the_best_naive_gain(variant, classes):
    data = mixed(3, classes=classes, **variant)
    best = max(naive.stump_gain(data, attribute) for attribute in data.schema.predictors)
    root = explorer.learner("DecisionStump").fit(data).tree.nodes[0]
    assert root["gain"] / root["weight"] == pytest.approx(best)


@pytest.mark.parametrize("spec", ["J48", "CART -N 2", "RandomTree"])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_sharing_one_tree_among_threads_changes_nothing(spec, missing, monkeypatch):
    data = mixed(1, rows=6000, numeric=8, missing=missing, weighted=missing > 0)
    monkeypatch.setattr("explorer.learners.trees.builder.subtree._FEWEST_VALUES_IN_A_SHARED_TREE", 0)
    monkeypatch.setattr("explorer.learners.trees.builder.subtree._FEWEST_VALUES_SHARED", 1000)
    monkeypatch.setattr("explorer.learners.trees.builder.work_stealing._VALUES_A_SHORT_TURN", 1)
    with thread_limit(1):
        alone = explorer.learner(spec).fit(data)
    gifts, give_away = [], Growth.give_away
    monkeypatch.setattr(Growth, "give_away", lambda self: gifts.append(give_away(self)) or gifts[-1])
    work = _Crew.work  # as if many threads were always waiting, however these are scheduled
    monkeypatch.setattr(_Crew, "work", lambda crew, turn: setattr(crew, "_idle", 99) or work(crew, turn))
    with thread_limit(3):
        shared = explorer.learner(spec).fit(fresh(data))
    assert sum(gift is not None for gift in gifts) > 5
    shared.tree.validate()
    assert str(shared) == str(alone)
    assert np.array_equal(shared.predict_proba(data), alone.predict_proba(data))


@pytest.mark.parametrize("spec", ["J48 -J -M 1 -C 0.6", "CART -U", "RandomTree"])
def test_a_tree_may_be_thousands_of_levels_deep(spec):
    rows = 6000
    data = table({"x": range(rows), "class": ["ab"[row // 2 % 2] for row in range(rows)]})
    model = explorer.learner(spec).fit(data)
    assert model.tree.depth.max() > (20 if spec.startswith("J48") else 2000)
    assert np.array_equal(model.predict_proba(data).argmax(axis=1), data.classes)
    assert len(str(model)) < 500 * len(model.tree)
    assert len(model.conditions(len(model.tree) - 1)) <= 2


@pytest.mark.parametrize("spec", ["J48 -U -M 1", "J48 -B", "CART -U", "RandomTree"])
def test_a_thousand_classes_and_labels_take_few_cells(spec):
    names = [f"v{row % 1000}" for row in range(4000)]
    data = table({"label": names, "class": names})
    model = explorer.learner(spec).fit(data.take(slice(0, 4000)))
    assert (model.predict(data) == np.array(names)).all()
    assert len(model.tree.cells) < len(model.tree) * 1000 / 3


@pytest.mark.parametrize("spec", ["J48 -M 1 -J", "CART -U", "RandomTree", "DecisionStump"])
@pytest.mark.parametrize(
    "pair", [(1e-300, 2e-300), (1.6e308, 1.7e308), (1.0, np.nextafter(1.0, 2)), (-np.inf, 0)]
)
def test_any_two_distinct_values_can_be_told_apart(spec, pair):
    data = table({"x": [pair[0]] * 3 + [pair[1]] * 3, "class": list("aaabbb")})
    assert "".join(explorer.learner(spec).fit(data).predict(data)) == "aaabbb"


def test_a_class_too_huge_to_square_is_refused():
    with pytest.raises(UnsuitableData, match="rescale"):
        explorer.learner("CART").fit(table({"x": [1, 2, 3], "y": [1e200, 0, -1e200]}))


@pytest.mark.parametrize("spec", ["J48", "CART", "RandomTree", "DecisionStump"])
def test_a_stop_that_the_kernels_see_is_never_taken_for_a_result(spec, monkeypatch):
    owner, step = (stump, "exact_offers") if spec == "DecisionStump" else (Growth, "take_turn")
    progress, run = Progress(), getattr(owner, step)
    monkeypatch.setattr(owner, step, lambda *arguments: progress.cancel() or run(*arguments))
    with pytest.raises(Cancelled):
        explorer.learner(spec).fit(mixed(1), progress)


def test_a_one_sided_tree_is_not_passed_back_and_forth(monkeypatch):
    x = np.arange(60_000)
    data = table({"x": x, "z": -x, "class": ["ab"[run] for run in x // 300 % 2]})
    rows, start = [], Growth.__init__
    monkeypatch.setattr(Growth, "__init__", lambda *given: rows.append(given[3]) or start(*given))
    work = _Crew.work
    monkeypatch.setattr(_Crew, "work", lambda crew, turn: setattr(crew, "_idle", 99) or work(crew, turn))
    with thread_limit(2):
        assert explorer.learner("CART -U").fit(data).tree.depth.max() > 100
    assert sum(span.stop - span.start for span in rows) < 3 * len(data)
