"""What the side panel shows: a lesson, or a learner's help."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from explorer.core.parameters import Configurable
from explorer.presentation.reports.option_help import reference, with_parts
from explorer.ui.guide.prose import line, prose
from explorer.ui.widgets.controls import STRETCH, button, column, holder, row, rule
from explorer.workspace.lessons.lesson import Lesson, Step


class Page(QScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def fill(self, *parts: QWidget) -> None:
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(holder(column(*parts, STRETCH, margin=8)))


class LessonPage(Page):
    def __init__(self, set_up: Callable[[Step], None]) -> None:
        super().__init__("Lesson")
        self.cards: list[StepCard] = []
        self._set_up = set_up

    def show_lesson(self, lesson: Lesson, open_next: Callable[[], None] | None) -> None:
        self.cards = [
            StepCard(number, step, partial(self._set_up, step)) for number, step in enumerate(lesson.steps, 1)
        ]
        onward = [holder(row(STRETCH, button("Next lesson ›", open_next, "link")))] if open_next else []
        self.fill(line(lesson.title, "heading"), prose(lesson.text), *self.cards, *onward)

    def show_step(self, step: Step | None) -> None:
        for card in self.cards:
            card.set_current(card.step is step)
            if card.step is step:
                card.button.setFocus()  # so that Tab and Space go on to the next
                QTimer.singleShot(0, card, partial(self.ensureWidgetVisible, card, 0, 8))


class StepCard(QFrame):
    """Only the current step shows its text, so that the page stays short and reveals no answers."""

    def __init__(self, number: int, step: Step, set_up: Callable[[], None]) -> None:
        super().__init__()
        self.step = step
        self.setProperty("role", "card")
        self.button = button("", set_up, "link", "Set up this step's data, learner, test and views")
        self.button.setAccessibleName(f"Set up step {number}: {step.title}")
        texts = (("Notice", step.notice), ("Try", step.to_try))
        parts = [column(line(name, "muted"), prose(text), spacing=1) for name, text in texts if text]
        self.words = holder(column(*parts, spacing=8))
        title = line(f"{number}. {step.title}", "heading")
        self.setLayout(column(row(title, self.button, grow=title), self.words, margin=7, spacing=3))
        self.set_current(False)

    def set_current(self, is_current: bool) -> None:
        self.words.setVisible(is_current)
        self.button.setText("Again" if is_current else "Set up")


class HelpPage(Page):
    def __init__(self) -> None:
        super().__init__("Help for the learner")
        self._kinds: list[type[Configurable]] = []

    def show_help(self, chosen: Configurable) -> None:
        """The page is not rebuilt if only option values changed, so it keeps its scroll position."""
        if (kinds := with_parts(chosen)) != self._kinds:
            self._kinds = kinds
            self.fill(*[part for kind in kinds for part in (rule(), *_described(kind))][1:])


def _described(kind: type[Configurable]) -> list[QWidget]:
    told = reference(kind)
    parts: list[QWidget] = [line(f"{told.title} ({told.name})", "heading"), line(told.summary)]
    if told.source:
        parts.append(line(told.source, "muted"))
    for option in told.options:
        card = QFrame()
        card.setProperty("role", "card")
        facts = line(f"{option.flag}  {option.name} · default: {option.default}".strip(), "muted")
        card.setLayout(column(line(option.label, "heading"), line(option.help), facts, margin=7, spacing=2))
        parts.append(card)
    return parts if told.options else [*parts, line("It has no options.", "muted")]
