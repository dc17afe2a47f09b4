"""Doing a lesson in the window, as a student does."""

import re

from PySide6.QtCore import Qt

from tests.ui.classify.steps import view
from tests.ui.hosting import text_of
from tests.ui.plots import point_of
from tests.ui.reading import text_on_screen


def choose(app, text):
    """Choose an entry of the Lessons menu."""
    menu = app.window.menus["Lessons"]
    menu.aboutToShow.emit()
    actions = [
        each for action in menu.actions() for each in (action.menu().actions() if action.menu() else [action])
    ]
    next(action for action in actions if re.sub("&(.)", r"\1", action.text()) == text).trigger()
    app.settle()


def unseen(app, phrases):
    """Whole figures only: 5 leaves is not to be found in 15 leaves."""
    shown = text_on_screen(app.bench)
    patterns = {phrase: re.escape(" ".join(phrase.split())) for phrase in phrases}
    return [phrase for phrase, each in patterns.items() if not re.search(rf"(?<![\d.]){each}(?!\d)", shown)]


class Student:
    """Opens a lesson, and keeps count of the exercises that are still to be done."""

    def __init__(self, app, title):
        self.app = app
        choose(app, title)
        self._page = app.bench.guide.lesson_page
        self.untried = {number for number, card in enumerate(self._page.cards, 1) if card.step.to_try}

    def set_up(self, number):
        card = self._page.cards[number - 1]
        if self.app.bench.guide.player.step.value is not card.step:
            self._page.ensureWidgetVisible(card)
            self.app.click(card.button)
        return card.step

    def tries(self, number, words):
        """Set up this step, whose exercise must say these words."""
        assert words in " ".join(self.set_up(number).to_try.split())
        self.untried.discard(number)

    def sees(self, *phrases):
        assert unseen(self.app, phrases) == [], text_on_screen(self.app.bench)

    def reads(self, page, *phrases):
        """Scroll down a page of working until all the phrases have been on screen."""
        left, bar = phrases, page.verticalScrollBar()
        while (left := unseen(self.app, left)) and bar.value() < bar.maximum():
            for _ in range(bar.pageStep() // 2 // bar.singleStep() or 1):  # so that no phrase is always split
                self.app.qtbot.keyClick(page, Qt.Key.Key_Down)
        assert left == [], f"{left} is not in {text_of(page)}"

    @property
    def tab(self):
        return self.app.bench.tabs["Classify"]

    @property
    def run(self):
        return self.app.workspace.run.value

    def view(self, title):
        return view(self.app, title)

    def option(self, label, editor=None):
        """The control with this label, which must be on screen."""
        fields = (editor or self.tab.settings.learner).form.fields.values()
        (field,) = (each for each in fields if each.declared.label == label)
        assert not field.visibleRegion().isEmpty()
        return field

    def set_seed(self, seed):
        test = self.tab.settings.test
        if "More options" in test.form.more.text():
            self.app.click(test.form.more)
        self.app.type(self.option("Random seed", test).box, str(seed))

    def cards(self):
        """The nodes that the Tree view draws."""
        figure = self.view("Tree").scene.figure
        return [figure.card(item) for item in range(len(figure.outline))]

    def click_node(self, label):
        """Click the node at the end of the branch with this label. Gives the page that describes it."""
        tree, labels = self.view("Tree"), [card.label for card in self.cards()]
        self.app.click(tree.canvas, tree.canvas.place_of(labels.index(label)).toPoint())
        return tree.details

    def click_point(self, position):
        boundary = self.view("Boundary")
        values = self.run.training_data.values[list(boundary.plotted.pair), position]
        self.app.click(boundary.plot.canvas.viewport(), point_of(boundary.plot, *values))
        return boundary

    def play(self, stage_count):
        """Press Play and pause after so many stages. Gives the caption of each picture that was drawn."""
        boundary, captions = self.view("Boundary"), {}
        boundary.overlay.changed.connect(lambda: captions.setdefault(boundary.plot.canvas.heading.detail))
        self.app.click(self.app.button("Play", boundary), settle=False)
        self.app.qtbot.waitUntil(lambda: len(captions) >= stage_count, timeout=60_000)
        self.app.click(self.app.button("Pause", boundary))
        return list(captions)[:stage_count]
