"""Doing a lesson in the window, as a student does."""

import re

from PySide6.QtCore import Qt

from explorer.workspace.lesson import lessons_in
from tests.ui.classifying import view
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
