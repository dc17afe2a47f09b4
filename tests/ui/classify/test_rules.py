import numpy as np
import pytest

from explorer.ui.classify.rules import RulesView
from tests.support import sample
from tests.ui.hosting import host, learn, select, selected
from tests.ui.test_boundary_view import boundary


@pytest.fixture
def view(app):
    return host(app, RulesView, (700, 400))


def lines(view):
    model = view.table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def click_rule(app, view, index):
    app.click(view.table.viewport(), view.table.visualRect(view.table.model().index(index, 1)).center())


def test_a_rule_selects_its_rows_and_rows_mark_their_rule(app, view):
    learn(app, "JRip", "iris.2D")
    assert lines(view)[0] == ["1", "petallength <= 1.9", "Iris-setosa", "50", "0"]
    assert lines(view)[2] == ["3", "otherwise", "Iris-virginica", "53", "3"]
    click_rule(app, view, 0)
    assert selected(app) == list(range(50))
    click_rule(app, view, 2)
    assert "right for 94.3 %" in view.detail.text()
    app.click(view.only_errors)
    assert selected(app) == [70, 77, 83]
    select(app, 50)
    assert view.table.chosen_rows().tolist() == [1]


def test_a_new_model_leaves_the_selection_alone(app, view):
    learn(app, "JRip", "iris.2D")
    click_rule(app, view, 0)
    learn(app, "OneR")
    assert selected(app) == list(range(50))
    assert lines(view)[0][1] == "petalwidth < 0.8"


def test_rules_inside_a_wrapper_find_their_rows(app, view):
    learn(app, "FilteredClassifier -W PART", "iris.2D")
    click_rule(app, view, 0)
    assert lines(view)[0][1] == "petalwidth = '(0.8-1.75]'"
    widths = sample("iris.2D").column(1)
    assert selected(app) == np.flatnonzero((widths > 0.8) & (widths <= 1.75)).tolist()


def test_a_table_of_numbers_and_data_that_is_not_open(app, view):
    app.open_sample("iris")
    learn(app, "DecisionTable -I", sample("cpu"))
    assert lines(view)[-1][1:4] == ["otherwise", "as its nearest neighbour", "0"]
    click_rule(app, view, 1)
    assert "root mean squared error" in view.detail.text()
    assert selected(app) == [] and not view.only_errors.isVisible()


def test_the_view_is_listed_only_for_rules(app):
    for spec, applies in (("J48", False), ("Bagging -I 2 -W JRip", False), ("PART", True)):
        learn(app, spec, "weather.nominal")
        assert RulesView.applies_to(app.workspace.run.value) == applies


def test_the_boundary_draws_the_rows_of_earlier_rules_small(app):
    view = boundary(app, "JRip", sample("iris.2D"))
    view.stage_bar.choose(1)
    app.settle()
    assert view.plot.cloud.sizes.tolist() == [0] * 50 + [1] * 100
    assert view.plot.cloud.size_name == "not yet covered"
