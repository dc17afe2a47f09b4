"""The form for a list of learners, and the trees of its members."""

from PySide6.QtWidgets import QAbstractButton

from explorer.ui.widgets.forms.cost_field import CostField
from explorer.ui.widgets.forms.members_field import MembersField
from tests.ui.classify.steps import open_classify, paste_learner, view


def test_members_are_added_changed_and_removed_and_the_run_follows(app):
    tab = open_classify(app, "iris")
    paste_learner(app, "Vote")
    field = tab.findChild(MembersField)
    assert not field.lines[0].remove.isEnabled()
    app.pick(field.lines[0].picker, "OneR")
    app.pick(field.add, "J48")
    app.pick(field.add, "CART")
    app.click("Start")
    assert not field.lines[1].form.isVisible()
    app.click(field.lines[1].opener)
    app.type(field.lines[1].form.fields["min_rows"].box, "9")
    assert app.workspace.run.value.learner.spec == 'Vote -B OneR -B "J48 -M 9" -B CART'

    tree = view(app, "Tree")
    app.choose(tree.footer.named_member, "CART-3")
    assert tree.scene.figure.source.model is app.workspace.run.value.core_model.members[2]

    app.click(field.lines[0].remove)
    assert app.workspace.run.value.learner.spec == 'Vote -B "J48 -M 9" -B CART'
    assert field.lines[0].options.text() == "-M 9"
    app.click(field.lines[0].opener)
    buttons = field.lines[0].form.fields["min_rows"].findChildren(QAbstractButton)
    app.click(buttons[0])
    assert app.workspace.classify.sweep.value.path == ("members_1", "min_rows")


def test_the_cost_grid_of_a_member_follows_the_class(app):
    tab = open_classify(app, "iris")
    paste_learner(app, "Vote -B CostSensitiveClassifier")
    grid = tab.findChild(MembersField).findChild(CostField).grid
    assert grid.rowCount() == 3
    app.open_sample("weather.nominal")
    app.tab("Classify")
    grid.item(1, 0).setText("5")
    assert app.workspace.learner.value.members[0].matrix == "[0 1; 5 0]"
