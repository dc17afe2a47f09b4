"""A control for each attribute that a model needs. Any may be left unknown."""

from collections.abc import Iterable, Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.core.errors import DataError
from explorer.core.text.number_format import counted
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    ElidedLabel,
    column,
    holder,
    label,
    row,
    scroll_area,
)
from explorer.ui.widgets.forms.fields import Slider
from explorer.workspace.tabs.what_if import Question, Value

_MAX_SHOWN = 36
"""Making more controls at once would stall the window; the search finds the others."""
_MAX_LABELS_LISTED = 1000
_STOPS = 200
_WIDEST_NAME = 96
_MIN_WIDTH = 230


class Control(QWidget):
    answered = Signal(object)
    refused = Signal(str)

    def __init__(self, question: Question, name_width: int) -> None:
        super().__init__()
        self.question, attribute = question, question.attribute
        name = ElidedLabel(attribute.name)
        name.setFixedWidth(name_width)
        self.slider: Slider | None = None
        self.box: ComboBox | QLineEdit
        if attribute.is_nominal and len(attribute.labels) <= _MAX_LABELS_LISTED:
            self.box = ComboBox(attribute.name, letters=4)
            self.box.set_items(["(unknown)", *attribute.labels], 0)
            self.box.activated.connect(lambda index: self.answered.emit((None, *attribute.labels)[index]))
        else:
            self.box = QLineEdit(placeholderText="unknown")
            self.box.setAccessibleName(attribute.name)
            self.box.setAcceptDrops(False)  # a file is for scoring
            self.box.textEdited.connect(self._typed)
        if question.has_range:
            self.slider = Slider(attribute.name)
            self.slider.setRange(0, _STOPS)
            self.slider.setMinimumWidth(40)
            self.slider.valueChanged.connect(self._slid)
            self.box.setPlaceholderText("?")  # the word would not fit
            self.box.setFixedWidth(56 if attribute.kind == "numeric" else 84)
        parts = (self.slider, self.box) if self.slider else (self.box,)
        self.setLayout(row(name, *parts, spacing=4, grow=parts[0]))

    def set_value(self, value: Value) -> None:
        """Show a value without emitting a signal."""
        attribute = self.question.attribute
        if isinstance(self.box, ComboBox):
            self.box.setCurrentIndex((None, *attribute.labels).index(value))
        else:
            self.box.setText(attribute.text(value) if isinstance(value, float) else value or "")
            self.box.setCursorPosition(0)
        self._place_slider(value)

    def _place_slider(self, value: Value) -> None:
        if self.slider and isinstance(value, float):
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_STOPS * self.question.fraction_of(value)))

    def _slid(self, stop: int) -> None:
        assert isinstance(self.box, QLineEdit)
        value = self.question.at(stop / _STOPS)
        self.box.setText(self.question.attribute.text(value))
        self.answered.emit(value)

    def _typed(self, text: str) -> None:
        try:
            value = self.question.parse(text)
        except DataError as error:
            self.refused.emit(str(error))
        else:
            self._place_slider(value)
            self.answered.emit(value)


class WhatIfForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.questions: Sequence[Question] = ()
        self.values: dict[int, Value] = {}
        self._typed: set[int] = set()
        """The attributes whose values the user gave one by one."""
        self.mistakes: dict[int, str] = {}
        """Why what is typed for an attribute is not a value."""
        self.controls: dict[str, Control] = {}
        self.search = QLineEdit(placeholderText="Find an attribute", clearButtonEnabled=True)
        self.search.setAccessibleName("Find an attribute")
        self.search.setAcceptDrops(False)
        self.search.textChanged.connect(self._build)
        self._scroller = scroll_area(sideways=False)
        self.setLayout(column(self.search, self._scroller, spacing=0, grow=self._scroller))

    def set_questions(self, questions: Sequence[Question]) -> None:
        """Keep typed values of unchanged attributes. Keep the other values only if the data is the same."""
        earlier = {q.attribute: q for q in self.questions}
        shared = [(earlier[q.attribute], q) for q in questions if q.attribute in earlier]
        is_same_data = all(old._replace(column=new.column) == new for old, new in shared)
        kept = [(old, new) for old, new in shared if is_same_data or old.column in self._typed]
        self._typed = {new.column for old, new in kept if old.column in self._typed}
        values = {new.column: self.values[old.column] for old, new in kept}
        self.values = {q.column: values.get(q.column, q.typical) for q in questions}
        self.questions = questions
        self.search.setVisible(len(questions) > _MAX_SHOWN)
        with QSignalBlocker(self.search):
            self.search.clear()
        self._build()

    def fill(self, values: Mapping[int, Value], typed: Iterable[int] = ()) -> None:
        self.values, self.mistakes, self._typed = dict(values), {}, set(typed)
        for control in self.controls.values():
            control.set_value(values[control.question.column])
        self.changed.emit()

    def type_texts(self, texts: Mapping[str, str]) -> None:
        """Fill in texts by attribute name. Other attributes become unknown. Invalid texts are reported."""
        values: dict[int, Value] = dict.fromkeys(self.values)
        asked, mistakes = {question.attribute.name: question for question in self.questions}, {}
        for name in texts.keys() & asked.keys():
            place, attribute = asked[name].column, asked[name].attribute
            try:
                if attribute.is_nominal and texts[name] not in attribute.labels:
                    raise DataError(f"{name} has no label {texts[name]}")
                values[place] = asked[name].parse(texts[name])
            except DataError as error:
                mistakes[place] = str(error)
        self.fill(values, [place for place, value in values.items() if value is not None])
        self.mistakes = mistakes

    def _build(self) -> None:
        wanted = self.search.text().casefold()
        found = [question for question in self.questions if wanted in question.attribute.name.casefold()]
        shown, measure = found[:_MAX_SHOWN], self.fontMetrics().horizontalAdvance
        width = min(max((measure(q.attribute.name[:40]) + 4 for q in shown), default=0), _WIDEST_NAME)
        self.controls = {question.attribute.name: self._control(question, width) for question in shown}
        parts: list[QWidget] = [*self.controls.values()]
        if (hidden := len(found) - _MAX_SHOWN) > 0:
            parts.append(label(f"Search to reach {counted(hidden, 'more attribute')}.", "muted", wrap=True))
        page = holder(column(*parts, STRETCH, margin=8, spacing=4))
        self._scroller.setWidget(page)
        bar = self._scroller.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(max(page.minimumSizeHint().width() + bar, _MIN_WIDTH))
        self.fill(self.values, self._typed)

    def _control(self, question: Question, name_width: int) -> Control:
        def take(value: Value) -> None:
            self.values[question.column] = value
            self._typed.add(question.column)
            self.mistakes.pop(question.column, None)
            self.changed.emit()

        def refuse(reason: str) -> None:
            self.mistakes[question.column] = reason
            self.changed.emit()

        control = Control(question, name_width)
        control.answered.connect(take)
        control.refused.connect(refuse)
        return control
