"""The receipt follows the class and the recipe, and a learner that cannot take the class offers a way on."""

import pytest

from explorer.filters.registry import recipe
from tests.formats.inference.test_class_choice import trips
from tests.ui.importing.test_importing import drop, notes  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("drop")


def target(app):
    found = app.workspace.document.value.data.schema.class_attribute
    return found.name, found.kind


def test_a_candidate_becomes_a_nominal_class_and_numeric_again_by_one_click_each(app, drop):  # noqa: F811
    drop(trips())
    app.click("Predict arrived")
    assert target(app) == ("arrived", "nominal")
    assert notes(app)[1:] == ["arrived: 2 whole numbers, read as classes."]
    app.click("Keep as numbers")
    assert target(app) == ("arrived", "numeric")
    app.tab("Classify")
    app.click("Make arrived nominal")
    assert app.workspace.run.value.labels == ("0", "1")


def test_the_nearest_learner_is_one_click_away(app, drop):  # noqa: F811
    drop(trips("sex port age"))
    app.tab("Classify")
    app.click("Use CART")
    assert app.workspace.run.value.learner.scheme_name() == "CART"


@pytest.mark.parametrize(
    ("steps", "remaining"),
    [
        (["Remove -R id"], ["size"]),
        (["Normalize", "Remove -R id"], ["size"]),
        (["RemoveRows -R 1-3"], ["id"]),
        (["Rename -C id -N key", "Discretize"], ["id", "size"]),
    ],
)
def test_a_warning_goes_with_its_cause_and_returns_with_undo(app, drop, steps, remaining):  # noqa: F811
    drop("id,size,kind\n" + "".join(f"{n + 1},{n if n > 2 else -999},{'ab'[n % 2]}\n" for n in range(20)))
    app.workspace.document.set_recipe(recipe(*steps))
    app.settle()
    assert [text.partition(":")[0] for text in notes(app)] == remaining
    app.workspace.document.undo()
    app.settle()
    assert len(notes(app)) == 2
