import pytest

from tests.support import sample, table
from tests.ui.plots import click_row, load


def components(app, data):
    load(app, data)
    pages = app.tab("Visualize").pages
    shown = [pages.bar.tabText(i) for i in range(pages.bar.count()) if pages.bar.isTabVisible(i)]
    assert "Components" not in shown
    app.click_tab(pages.bar, "Correlations")
    app.click(app.button("Show principal components"))
    return pages.components


def test_the_projection_follows_its_controls_and_selects_rows(app):
    view = components(app, sample("iris"))
    assert [scale.attribute.name for scale in view.plot.cloud.scales] == ["PC1 (72.8 %)", "PC2 (23.0 %)"]
    scree, loadings = view.details.sections
    assert scree.marked_x == 2 and scree.series[0].y[-1] == pytest.approx(100)
    assert loadings.rows[0] == ("sepalwidth", pytest.approx(0.263, abs=1e-3), pytest.approx(0.926, abs=1e-3))
    click_row(app, view.plot, 41)
    assert app.workspace.selection.value.row_ids.tolist() == [41]
    app.choose(view.axes.y_box, view.analysis.names[2])
    assert view.details.sections[1].columns == ("Attribute", "PC1", "PC3")
    app.click(view.standardize)
    assert [scale.attribute.name for scale in view.plot.cloud.scales] == ["PC1 (92.5 %)", "PC3 (1.7 %)"]


def test_with_the_step_in_the_recipe_the_view_shows_that_steps_components(app):
    view = components(app, sample("iris"))
    app.click(view.standardize)
    before = view.details.sections[1]
    app.click(view.add_step)
    assert str(app.workspace.document.value.recipe) == "PrincipalComponents -C"
    assert view.details.sections[1] == before and not view.add_step.isEnabled()


def test_data_with_one_component_is_drawn_and_data_with_none_says_why(app):
    view = components(app, table({"x": [1, 2, 4], "same": [3, 3, 3], "c": [*"ppq"]}))
    assert view.analysis.names == ["PC1 (100.0 %)"] and len(view.plot.cloud) == 3
    load(app, table({"same": [3, 3, 3], "c": [*"ppq"]}))
    assert "an attribute that varies" in view.placeholder.text() and view.placeholder.isVisible()
