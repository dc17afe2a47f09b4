from explorer.ui.views.tree.view import TreeView
from tests.ui.hosting import host, learn, selected, text_of


def test_a_click_on_a_leaf_of_a_model_tree_shows_its_equation_and_selects_its_rows(app):
    view = host(app, TreeView, (950, 500))
    learn(app, "M5P", "cpu")
    figure = view.scene.figure
    titles = [figure.card(item).title for item in range(len(figure.outline))]
    first = next(item for item, title in enumerate(titles) if title.startswith("LM1: 0.0029 × MMAX + 0.8007"))
    app.click(view.canvas, view.canvas.place_of(first).toPoint())
    assert "If CHMIN <= 7.5 then class = 0.0029 × MMAX + 0.8007 × CACH" in text_of(view.details)
    assert len(selected(app)) == 165
