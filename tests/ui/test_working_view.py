import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication

import explorer
from explorer.learners.sections import Chart, Series, Table
from explorer.ui.views.sections.chart import ChartView
from explorer.ui.views.sections.chart_block import ChartBlock
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.views.working.view import WorkingView
from explorer.ui.widgets.text_painting import wrapped_height
from tests.support import sample, table
from tests.ui.hosting import host, learn, select, selected, text_of
from tests.ui.plots import block_point, chart_point


@pytest.fixture
def view(app):
    return host(app, WorkingView, (470, 400))


@pytest.fixture
def page(app):
    return host(app, lambda _: SectionsView("page"), (470, 400))


def weather_with_ids():
    frame = sample("weather.nominal").to_pandas()
    return table({"id": list("abcdefghijklmn"), **{name: frame[name].tolist() for name in frame}})


def film():
    majors = ["Math", "History", "CS", "Math", "Math", "CS", "History", "Math"]
    return table({"major": majors, "likes": ["yes", "no", "yes", "no", "no", "yes", "no", "yes"]})


@pytest.mark.parametrize(
    ("spec", "data", "figures"),
    [
        (
            "OneR",
            lambda: sample("weather.nominal"),
            ["* outlook 4/14", "temperature 5/14", "* humidity 4/14"],
        ),
        ("OneR", lambda: sample("weather.numeric").select([1, 2, 3, 4]), ["82.5", "humidity 4/14"]),
        ("J48", lambda: sample("weather.nominal"), ["0.247", "0.152", "0.048", "0.029"]),
        ("Id3", weather_with_ids, ["id each label 0.940"]),
        ("J48", film, ["major each label 0.500 1.500", "= 1.000", "1.000 − 0.500 = 0.500"]),
    ],
)
def test_the_figures_of_the_lessons(app, view, spec, data, figures):
    learn(app, spec, data())
    for figure in figures:
        assert figure in text_of(view.model_page)


def test_naive_bayes_on_the_lessons_typed_row(app, view):
    learn(app, "NaiveBayes", "weather.nominal")
    data = app.workspace.run.value.training_data
    typed = data.take([0]).with_values(data.schema, [[0], [2], [0], [0], [np.nan]])
    app.workspace.what_if.set(typed)
    app.settle()
    app.click_tab(view.pages, "One row")
    assert view.row_page.isVisible()
    assert "The typed row: predicted no (73.5 %)" in text_of(view.row_page)
    learn(app, "NaiveBayes -raw-counts")
    app.workspace.what_if.set(typed)
    app.settle()
    for figure in ("2/9 × 3/9 × 3/9 × 3/9 × 9/14 = 0.0053", "0.0206", "0.205", "0.795"):
        assert figure in text_of(view.row_page)
    select(app, 2)
    assert "Row 3: predicted yes" in text_of(view.row_page)


def test_every_learner_has_a_working_and_explains_a_row(app, view):
    app.open_sample("iris")
    select(app, 60)
    for name in (
        "ZeroR",
        "OneR",
        "NaiveBayes",
        "IBk",
        "J48",
        "CART",
        "RandomForest -I 5",
        "AdaBoostM1",
        "Logistic",
    ):
        learn(app, name)
        assert view.picture().height() > 4 * view.fontMetrics().height()
        which = "Row 61, from the other rows" if name == "IBk" else "Row 61"
        assert f"{which}: predicted" in text_of(view.row_page)
        assert view.row_page.picture().image().height() > 4 * view.fontMetrics().height()


def test_a_rows_values_keep_their_digits(app, view):
    learn(app, "OneR", table({"x": [1.0000002, 1.0], "c": ["a", "b"]}))
    app.click(view.next)
    assert "x = 1.0000002." in text_of(view.row_page)


@pytest.mark.parametrize("spec", ["IBk", "FilteredClassifier -F Normalize -W IBk"])
def test_a_stored_row_is_predicted_from_the_other_rows(app, view, spec):
    learn(app, spec, table({"x": [0.0, 1.0, 5.0], "c": ["a", "b", "a"]}))
    app.click(view.next)
    assert "Row 1, from the other rows: predicted b" in text_of(view.row_page)


def test_stepping_through_rows_selects_them(app, view):
    learn(app, "NaiveBayes", "weather.nominal")
    assert not view.row_page.isVisible()
    app.click(view.next)
    app.click(view.next)
    assert selected(app) == [1]
    assert view.row_page.isVisible()
    app.type(view.row_number, "14")
    app.click(view.previous)
    assert "Row 13" in text_of(view.row_page)
    view.resize(950, 500)
    assert view.row_page.isVisible()
    assert view.model_page.isVisible()


def test_stepping_skips_absent_rows_and_spares_the_selection_of_other_data(app, view):
    app.open_sample("iris")
    learn(app, "OneR", sample("weather.nominal").take([2, 5, 6, 7]))
    for button, number in ((view.next, 3), (view.next, 6), (view.previous, 3), (view.previous, 0)):
        app.click(button)
        assert view.row_number.value() == number
    assert selected(app) == []


def test_a_click_on_the_chart_chooses_a_subtree(app, view):
    learn(app, "CART", sample("iris"))
    block, corner = next(each for each in view.model_page.placed if isinstance(each[0], ChartBlock))
    app.click(view.model_page.viewport(), (corner + block_point(block, -1)).toPoint())
    assert app.workspace.stage.value == view.stage_bar.slider.value() == len(block.chart.series[0].x) - 1


def test_play_shows_every_round_in_turn(app, view):
    learn(app, "AdaBoostM1 -I 3", sample("diabetes"))
    seen = []
    app.workspace.stage.watch(lambda: seen.append(app.workspace.stage.value))
    app.click(view.stage_bar.play)
    app.qtbot.waitUntil(lambda: view.stage_bar.play.text() == "Play")
    assert seen == [0, 1, None]


def test_only_sections_in_view_are_measured(page):
    page.set_sections([Table(f"t{n}", ("a", "b"), (("x", n),)) for n in range(5000)])
    page.verticalScrollBar().setValue(page.verticalScrollBar().maximum())
    assert page.placed[-1][0] is page.blocks[-1]
    assert sum(block.width > 0 for block in page.blocks) < 50


def test_a_long_table_shows_its_marked_row_and_offers_the_rest(app, page):
    page.set_sections([Table("", ("n",), tuple((n,) for n in range(100)), marked=(70,))])
    block = page.blocks[0]
    assert block.rows == [*range(20), 70]
    page.verticalScrollBar().setValue(page.verticalScrollBar().maximum())
    app.click(page.viewport(), (page.placed[0][1] + block.body.bottomLeft() + QPointF(20, -8)).toPoint())
    assert len(block.rows) == 100


def test_long_names_do_not_make_a_table_tall(page):
    name = "a long name " * 17
    page.set_sections([Table("", (name, *"bcdefghijk"), ((name, *range(10_000, 10_010)),))])
    page.grab()
    body = page.blocks[0].body
    # The name may wrap only in a column that has a third of the page. The heading is cut to a few lines.
    name_height = wrapped_height(page.font(), name, body.width() / 3)
    assert body.height() < name_height + 3 * page.fontMetrics().height()


def test_naive_bayes_shows_dates_as_dates(app, view, tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("day,class\n" + "".join(f"2024-03-{n:02},{'ab'[n > 5]}\n" for n in range(1, 11)))
    learn(app, "NaiveBayes", explorer.load(path))
    shown = text_of(view.model_page)
    assert "2024-03-03" in shown and "1.414 days" in shown and "e+12" not in shown
    chart = host(app, lambda _: ChartView("days"), (470, 300))
    chart.set_chart(next(each for each in view.model_page.sections if isinstance(each, Chart)))
    chart.lay_out()
    ticks = [tick for tick in chart.x_axis.ticks if tick.text]
    assert len(ticks) > 1
    assert all(text.startswith(("2024-02-", "2024-03-")) for _, text in ticks)


def test_a_wide_table_scrolls_to_its_last_column_and_copies_whole(app, page):
    page.set_sections([Table("wide", tuple(f"c{n}" for n in range(1000)), (tuple(range(1000)),))])
    start = page.viewport().grab().toImage()
    page.horizontalScrollBar().setValue(page.horizontalScrollBar().maximum())
    assert page.viewport().grab().toImage() != start
    app.press(page, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text().endswith("999")


def test_a_chart_tells_which_point_was_chosen(app):
    chart, chosen = host(app, lambda _: ChartView("sweep", clickable=True), (470, 300)), []
    chart.point_chosen.connect(chosen.append)
    series = Series(
        "", np.array([1.0, 10, 100, 1000]), np.array([3, np.nan, 1, 2]), "line and points", np.ones(4)
    )
    chart.set_chart(Chart("", "x", "y", (series,), marked_x=10, logarithmic_x=True))
    app.click(chart.viewport(), chart_point(chart, 2).toPoint())
    app.press(chart, Qt.Key.Key_Right)
    assert chosen == [2, 3]
    assert chart_point(chart, 2).x() - chart_point(chart, 0).x() == pytest.approx(
        2 * (chart_point(chart, 3).x() - chart_point(chart, 2).x())
    )


@pytest.mark.parametrize("logarithmic", [False, True])
@pytest.mark.parametrize(
    "values", [[], [np.nan], [5, 5], [0, 1], [-1e308, 1e308], [1e-320, 2e-320], [1, 1e308]]
)
def test_an_axis_has_distinct_ticks_for_any_values(app, values, logarithmic):
    chart, values = host(app, lambda _: ChartView("any"), (360, 300)), np.array(values, float)
    chart.set_chart(Chart("", "x", "y", (Series("", values, values),), logarithmic_x=logarithmic))
    chart.grab()
    ticks = [tick for tick in chart.x_axis.ticks if tick.text]
    assert 1 <= len({text for _, text in ticks}) == len(ticks) <= 8
    assert all(-1e-9 <= fraction <= 1 + 1e-9 for fraction, _ in ticks)
