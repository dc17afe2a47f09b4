import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from explorer.filters.registry import FILTERS
from explorer.learners.registry import CLUSTERERS, LEARNERS
from explorer.ui.guide.prose import BOLD
from explorer.ui.visualize.generate import GenerateDialog
from explorer.workspace.lessons.lesson import built_in_folder, lessons_in
from tests.ui.reading import text_on_screen
from tests.ui.student import choose, unseen

MANUAL = Path(__file__).parents[2] / "docs" / "lessons.md"
FIGURE = re.compile(r"(?<![\w.])\d")


def open_own(app, monkeypatch, folder, text):
    (folder / "mine.toml").write_text(text, "utf-8")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *arguments: str(folder))
    choose(app, "Open a folder of lessons…")


def follow_the_lesson(app):
    for card in app.bench.guide.lesson_page.cards:
        app.bench.guide.lesson_page.ensureWidgetVisible(card)
        app.click(card.button)
        step = card.step
        assert app.workspace.problem.value is None
        assert card.words.isVisible()
        assert (app.window.width(), app.window.height()) == (1280, 720)
        assert (
            not step.scheme or app.workspace.tasks[step.tab].history.shown.value.setup.scheme == step.scheme
        )
        assert unseen(app, BOLD.findall(step.notice)) == [], step.title
        assert not FIGURE.search(BOLD.sub("", step.notice) + step.to_try), "Figures go in bold, to be checked"


@pytest.mark.parametrize("lesson", lessons_in(built_in_folder()), ids=lambda lesson: lesson.path.stem)
def test_every_figure_that_a_lesson_quotes_is_on_screen(app, lesson):
    choose(app, lesson.title)
    assert not FIGURE.search(app.bench.guide.player.lesson.value.text)
    follow_the_lesson(app)


def test_a_slow_computer_also_shows_the_honest_score_of_a_sweep(app, monkeypatch):
    monkeypatch.setattr("explorer.ui.views.sweep._QUICK", 0)
    choose(app, "The best of many settings")
    assert unseen(app, ["72.8 % correct"]) == []


def test_a_figure_that_is_wrong_or_scrolled_out_of_sight_is_missed(app):
    choose(app, "Fitting too well")
    assert "Run information" in "".join(app.bench.tabs["Classify"].panes.view("Output").page.text.lines)
    assert unseen(app, ["65.1 %", "5.1 %", "Run information"]) == ["5.1 %", "Run information"]


def test_the_manuals_lesson_works_from_a_folder_that_joins_the_menu(app, monkeypatch, tmp_path):
    open_own(app, monkeypatch, tmp_path, re.search(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1])
    follow_the_lesson(app)
    choose(app, "One attribute, one rule")
    choose(app, "Two petals")
    assert app.workspace.document.value.data.name == "iris"


def test_a_teachers_words_show_as_typed_and_a_clusterer_opens_its_tab(app, monkeypatch, tmp_path):
    words = 'title = "A&B <b>x</b>"\ntext = "<i>y</i> &amp; **z**"\ndata = "iris"\n'
    open_own(app, monkeypatch, tmp_path, words + '[[step]]\ntitle = "One"\nlearner = "SimpleKMeans -N 3"')
    choose(app, "A&B <b>x</b>")
    assert "A&B <b>x</b> <i>y</i> &amp; z" in text_on_screen(app.bench.guide)
    assert app.bench.tabs["Cluster"].isVisible()
    assert app.workspace.cluster.history.shown.value.setup.scheme.spec == "SimpleKMeans -N 3"


def test_a_broken_lesson_says_why_and_leaves_the_data(app, monkeypatch, tmp_path):
    app.open_sample("labor")
    before = app.workspace.document.value
    open_own(app, monkeypatch, tmp_path, 'title = "Mine"\n[[step]]\ntitle = "One"\ndata = "irises"')
    assert app.workspace.problem.value.message.startswith("mine.toml: step 1: 'irises' is neither")
    assert app.workspace.document.value is before
    assert not app.bench.guide.isVisible()


@pytest.mark.parametrize("line", ['recipe = ["Remove -R colour"]', 'row = { colour = "red" }'])
def test_a_step_that_does_not_fit_its_data_says_so(app, monkeypatch, tmp_path, line):
    opening = 'title = "Mine"\ndata = "iris"\nlearner = "J48"\nviews = ["Predict"]\n'
    open_own(app, monkeypatch, tmp_path, f'{opening}[[step]]\ntitle = "One"\n{line}')
    assert re.match("The step “One” cannot be set up: .*colour", app.workspace.problem.value.message)
    assert app.workspace.document.value is None


def test_again_restores_a_step_without_repeating_its_run(app):
    choose(app, "A rule on numbers")
    app.workspace.learner.set(LEARNERS.parse("ZeroR"))
    app.settle()
    classify = app.bench.tabs["Classify"]
    classify.panes.view("Output").page.verticalScrollBar().setValue(1000)
    classify.show_view("Errors")
    app.tab("Visualize")
    app.click("Again")
    assert unseen(app, ["< 82.5"]) == []
    assert len(app.workspace.classify.history.kept) == 1


def test_a_step_waits_for_leave_to_discard_the_users_edits(app):
    choose(app, "A rule on numbers")
    document, asked = app.workspace.document, []
    document.before_discarding = asked.append
    document.add_step(FILTERS.parse("Normalize"))
    app.settle()
    app.click("Set up")
    assert (len(document.recipe.steps), app.workspace.learner.value.spec) == (2, "OneR")
    asked.pop()()
    assert (len(document.recipe.steps), app.workspace.learner.value.spec) == (1, "OneR -B 1")


def test_tab_and_space_go_through_the_steps_to_the_next_lesson(app):
    choose(app, "One attribute, one rule")
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Space) * 2:
        app.press(app.window.focusWidget(), key)
    assert app.workspace.document.value.data.name == "weather.numeric"


def test_f1_follows_the_learner_of_the_open_tab_and_gives_way_again(app):
    guide = app.bench.guide
    app.open_sample("iris")
    app.press(app.window, Qt.Key.Key_F1)
    assert "Pruning confidence" in text_on_screen(guide)
    app.workspace.learner.set(LEARNERS.parse("ZeroR"))
    app.tab("Classify")
    assert "It has no options." in text_on_screen(guide)
    app.workspace.cluster.scheme.set(CLUSTERERS.parse("SimpleKMeans"))
    app.tab("Cluster")
    assert "SimpleKMeans" in text_on_screen(guide)
    app.press(app.window, Qt.Key.Key_F1)
    assert not guide.isVisible()
    choose(app, "One attribute, one rule")
    for page in (guide.help_page, guide.lesson_page):
        app.press(app.window, Qt.Key.Key_F1)
        assert page.isVisible()


def test_every_tab_fits_beside_the_panel(app):
    choose(app, "Fitting too well")
    for title in app.bench.tabs:
        app.tab(title)
        assert app.window.minimumSizeHint().width() <= 1280, title


def test_the_welcome_page_fits_and_offers_lessons_and_generated_samples(app):
    assert app.window.welcome.minimumSizeHint().height() <= app.window.welcome.height() < 720
    app.click("Follow a lesson ▾")
    assert app.window.menus["Lessons"].isVisible()
    app.window.menus["Lessons"].close()
    app.click("Generate a sample…")
    app.click(app.button("Generate", app.window.findChild(GenerateDialog)))
    assert app.workspace.document.value.data.name == "moons"
