import numpy as np
import pytest

import explorer
from explorer.core.errors import Cancelled, UnsuitableData
from explorer.core.progress import Progress
from explorer.core.system.threads import thread_limit
from explorer.learners.trees.builder.grower import Grower
from explorer.learners.trees.builder.subtree import SubtreeBuilder
from explorer.learners.trees.builder.work_stealing import WorkQueue
from explorer.learners.trees.criteria.gini import GINI_INDEX
from explorer.learners.trees.growth_params import (
    OWN_BRANCH,
    GrowthParams,
    MissingValues,
    SplitKinds,
    Stopping,
)
from explorer.learners.trees.reference import c45
from explorer.learners.trees.splitters.columns import ranks_of
from explorer.learners.trees.structure.nodes import AT_MOST, EACH_LABEL
from tests.learners.trees.tables import mixed
from tests.support import fresh, table

VARIANTS = [{}, {"missing": 0.2}, {"weighted": True}, {"missing": 0.1, "weighted": True, "labels": (3, 7)}]


def total_impurity(data):
    if not len(data):
        return 0.0
    if data.schema.class_attribute.is_nominal:
        return data.weights.sum() * c45.entropy(data.class_weights())
    return data.weights @ (data.target - np.average(data.target, weights=data.weights)) ** 2


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("classes", [0, 3])
def test_a_stump_has_the_best_gain_of_all_tests(variant, classes):
    data, remaining = mixed(3, classes=classes, **variant), []
    for attribute in data.schema.predictors:
        column = data.column(attribute)
        missing = np.isnan(column)
        for value in np.unique(column[~missing]):
            left = column <= value if data.attributes[attribute].is_numeric else column == value
            remaining.append(sum(total_impurity(data.take(b)) for b in (left, ~left & ~missing, missing)))
    root = explorer.learner("DecisionStump").fit(data).tree.nodes[0]
    assert root["gain"] == pytest.approx(total_impurity(data) - min(remaining))


def test_a_combination_that_no_learner_uses_grows_a_sound_tree():
    data = mixed(2, rows=300, missing=0.2)
    params = GrowthParams(
        GINI_INDEX, SplitKinds(AT_MOST, EACH_LABEL), MissingValues(OWN_BRANCH), Stopping(max_depth=3)
    )
    tree = Grower(data, ranks_of(data, Progress()), params).grow(Progress()).tree
    tree.validate()
    assert tree.depth.max() == 3
    assert tree.weight[tree.children(0)[-1]] == np.isnan(data.column(tree.attribute[0])).sum()
    assert tree.weight[tree.branch_count == 0].sum() == 300


@pytest.mark.parametrize("spec", ["J48", "CART -N 2", "RandomTree"])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_sharing_one_tree_among_threads_changes_nothing(spec, missing, monkeypatch):
    data = mixed(1, rows=6000, numeric=8, missing=missing, weighted=missing > 0)
    monkeypatch.setattr("explorer.learners.trees.builder.grower._MIN_VALUES_FOR_THREADS", 0)
    monkeypatch.setattr("explorer.learners.trees.builder.subtree._MIN_VALUES_GIVEN_AWAY", 1000)
    monkeypatch.setattr("explorer.learners.trees.builder.work_stealing._VALUES_PER_SHORT_STEP", 1)
    with thread_limit(1):
        alone = explorer.learner(spec).fit(data)
    gifts, give_away = [], SubtreeBuilder.give_away
    monkeypatch.setattr(SubtreeBuilder, "give_away", lambda self: gifts.append(give_away(self)) or gifts[-1])
    work = WorkQueue.work  # as if many threads were always waiting, however these are scheduled
    monkeypatch.setattr(
        WorkQueue, "work", lambda queue, turn: setattr(queue, "_idle_threads", 99) or work(queue, turn)
    )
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
    progress, grow = Progress(), SubtreeBuilder.grow
    monkeypatch.setattr(
        SubtreeBuilder, "grow", lambda *given, **named: progress.cancel() or grow(*given, **named)
    )
    with pytest.raises(Cancelled):
        explorer.learner(spec).fit(mixed(1), progress)


def test_a_one_sided_tree_is_not_passed_back_and_forth(monkeypatch):
    x = np.arange(60_000)
    data = table({"x": x, "z": -x, "class": ["ab"[run] for run in x // 300 % 2]})
    rows, start = [], SubtreeBuilder.__init__
    monkeypatch.setattr(SubtreeBuilder, "__init__", lambda *given: rows.append(given[3]) or start(*given))
    work = WorkQueue.work
    monkeypatch.setattr(
        WorkQueue, "work", lambda queue, turn: setattr(queue, "_idle_threads", 99) or work(queue, turn)
    )
    with thread_limit(2):
        assert explorer.learner("CART -U").fit(data).tree.depth.max() > 100
    assert sum(span.stop - span.start for span in rows) < 3 * len(data)
