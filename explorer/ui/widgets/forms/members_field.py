"""A list of learners, such as the members of a vote. Each has one line, which opens to show its options."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.core.parameters import Configurable, Parameter
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, button, column, named_link, row, set_reason
from explorer.ui.widgets.forms.base import Form
from explorer.ui.widgets.forms.fields import Field
from explorer.ui.widgets.forms.picker import SchemePicker, SchemeSearch

_LINK_WIDTH = 20


class MemberLine(QWidget):
    replaced = Signal(object)
    toggled = Signal()
    removed = Signal()

    def __init__(self, number: int, schemes: list[type[Configurable]], form: Form) -> None:
        super().__init__()
        self.opener = named_link("▸", self.toggled.emit, f"Options of member {number}")
        self.picker = SchemePicker(f"Member {number}", schemes)
        self.remove = named_link("✕", self.removed.emit, f"Remove member {number}")
        self.options = ElidedLabel(role="muted")
        self.options.setContentsMargins(_LINK_WIDTH + 8, 0, 0, 0)
        self.form = form
        for link in (self.opener, self.remove):
            link.setFixedWidth(_LINK_WIDTH)
        self.picker.chosen.connect(self._chosen)
        form.changed.connect(self.replaced)
        line = row(self.opener, self.picker, self.remove, spacing=2, grow=self.picker)
        self.setLayout(column(line, self.options, form, spacing=0))

    def show_member(self, member: Configurable, is_open: bool, is_only: bool) -> None:
        """While the form is closed, the options that are not at their defaults are shown as text."""
        is_open = is_open and bool(member.parameters())
        self.picker.set_scheme(type(member))
        self.form.set_configuration(member)
        self.form.setVisible(is_open)
        self.options.setText(member.spec.partition(" ")[2])
        self.options.setVisible(not is_open and bool(self.options.text()))
        self.opener.setText("▾" if is_open else "▸")
        no_options = None if member.parameters() else f"{member.scheme_name()} has no options."
        set_reason(self.opener, no_options, "Show or hide this member's options")
        set_reason(
            self.remove, "There must be one member or more." if is_only else None, "Remove this member"
        )

    def _chosen(self, scheme: type[Configurable]) -> None:
        if scheme is not type(self.form.configuration):
            self.replaced.emit(scheme())


class MembersField(Field):
    def __init__(self, declared: Parameter, inner_form: Callable[[str], Form]) -> None:
        """`inner_form` makes the form for the part of that name."""
        super().__init__(declared)
        assert declared.family
        self.lines: list[MemberLine] = []
        self._members: tuple[Configurable, ...] = ()
        self._open: int | None = None
        self._schemes, self._inner_form = declared.family().listed(), inner_form
        self._list = column(spacing=4)
        self.add = button("+ Add a member", self._offer_schemes, "link")
        self.setLayout(column(self._heading(), self._list, row(self.add, STRETCH), spacing=2))

    def value(self) -> tuple[Configurable, ...]:
        return self._members

    def set_value(self, value: tuple[Configurable, ...]) -> None:
        self._members = value
        while len(self.lines) < len(value):
            self._add_line(len(self.lines))
        while len(self.lines) > len(value):
            line = self.lines.pop()
            line.blockSignals(True)  # on losing the focus, it would commit what was being typed
            line.setParent(None)
            line.deleteLater()
        for index, (line, member) in enumerate(zip(self.lines, value, strict=True)):
            line.show_member(member, index == self._open, len(value) == 1)
        is_full = len(value) >= self.declared.high
        set_reason(self.add, "The list is full." if is_full else None, "Add a learner to the list")

    def _add_line(self, index: int) -> None:
        line = MemberLine(index + 1, self._schemes, self._inner_form(self.declared.part_name(index)))
        line.replaced.connect(lambda member: self._replace(index, (member,)))
        line.toggled.connect(lambda: self._toggle(index))
        line.removed.connect(lambda: self._remove(index))
        self.lines.append(line)
        self._list.addWidget(line)

    def _offer_schemes(self) -> None:
        search = SchemeSearch(self, self._schemes)
        search.chosen.connect(lambda scheme: self._replace(len(self._members), (scheme(),)))
        search.show_below(self.add)

    def _toggle(self, index: int) -> None:
        self._open = None if index == self._open else index
        self.set_value(self._members)

    def _remove(self, index: int) -> None:
        self._open = None
        self._replace(index, ())

    def _replace(self, index: int, members: tuple[Configurable, ...]) -> None:
        self.set_value((*self._members[:index], *members, *self._members[index + 1 :]))
        self.edited.emit()
