"""The receipt: the notes on what the reader guessed, with the options that would undo each guess."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.core.text.option_strings import join_words
from explorer.data.schema import Schema
from explorer.formats.options import COLUMN_FIELDS, ImportOptions

CLASS = "class"
"""The `field` of a Fix that chooses another class, which needs no second reading."""


class Remedy(NamedTuple):
    """A Fix as the user gets it: a link in the window, or flags for the command."""

    label: str
    options: ImportOptions
    """Reading the file again with these applies it."""
    flags: str
    """What it adds to a command line."""
    class_name: str = ""
    """If it chooses a class instead, which."""


class Note(NamedTuple):
    """One line of the receipt."""

    text: str
    warning: bool = False
    """Whether the user should look: the guess may well be wrong, or the data may mislead a learner."""
    remedies: tuple[Remedy, ...] = ()
    columns: tuple[str, ...] = ()
    """The columns that it is about, which `text` starts with."""
    finding: str = ""
    """The text without the columns and the example."""
    about_class: bool = False
    """Whether it says which column is the class, and so ends once the user chooses one."""

    def __str__(self) -> str:
        return " ".join([self.text, *(f"{remedy.label}: {remedy.flags}" for remedy in self.remedies[:1])])


class Fix(NamedTuple):
    """A change of one option. Without a value, the option takes the names of the columns concerned."""

    label: str
    field: str
    value: Any = None


@dataclass
class _Entry:
    example: str
    warning: bool
    fixes: tuple[Fix, ...]
    about_class: bool
    columns: list[str] = field(default_factory=list)


class Receipt:
    """Collects notes during a reading. The same text about several columns becomes one note."""

    def __init__(self, options: ImportOptions, like: Schema | None = None) -> None:
        """If a file is read `like` some training data, columns that the training data lacked get no notes."""
        self.options, self._like = options, like
        self.guesses: dict[str, Any] = {"missing": ()}
        """The value that was used for each option that applies to this kind of file."""
        self.sheets: tuple[str, ...] = ()
        self._entries: dict[str, _Entry] = {}
        self._in_doubt: set[str] = set()
        """The columns whose type, or whose use, a warning has put in doubt."""

    def add(
        self,
        text: str,
        *fixes: Fix,
        column: str = "",
        example: str = "",
        warning: bool = False,
        about_class: bool = False,
    ) -> None:
        """Once a warning proposes what becomes of a column, no later note does: they could disagree."""
        if column and self._like and self._like.find(column) is None:
            return
        if column and any(fix.field in COLUMN_FIELDS for fix in fixes):
            if column in self._in_doubt:
                return
            if warning and fixes[0].field != "nominal":  # a column with gaps may still become classes
                self._in_doubt.add(column)
        entry = self._entries.setdefault(text, _Entry(example, warning, fixes, about_class))
        if column:
            entry.columns.append(column)

    def notes(self) -> tuple[Note, ...]:
        """The notes, with the warnings first, and then the class."""
        notes = [self._note(text, entry) for text, entry in self._entries.items()]
        return tuple(sorted(notes, key=lambda note: (not note.warning, not note.about_class)))

    def _note(self, finding: str, entry: _Entry) -> Note:
        columns = tuple(entry.columns)
        text = f"{listed(columns)}: {finding}" if columns else finding
        if entry.example:
            text += f" ({entry.example})"
        remedies = tuple(self._remedy(fix, columns) for fix in entry.fixes)
        line = " ".join(text.splitlines()) + "."
        return Note(line, entry.warning, remedies, columns, finding, entry.about_class)

    def _remedy(self, fix: Fix, columns: tuple[str, ...]) -> Remedy:
        if fix.field == CLASS:
            return Remedy(fix.label, self.options, join_words(["--class", fix.value]), fix.value)
        value = columns if fix.value is None else fix.value
        if fix.field in COLUMN_FIELDS:
            options = self.options.with_columns(value, fix.field)
        elif isinstance(value, tuple):
            options = self.options.replace(**{fix.field: getattr(self.options, fix.field) + value})
        else:
            options = self.options.replace(**{fix.field: value})
        return Remedy(
            fix.label, options, join_words(ImportOptions().replace(**{fix.field: value}).option_words())
        )


def listed(names: Sequence[str], limit: int = 4) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(shortened(name) for name in names[:limit])
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown


def shortened(text: str, limit: int = 40) -> str:
    """The start of the text, as one printable line."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:limit])
    return line + "…" if len(text) > limit else line


def cited(text: str) -> str:
    """The text in quotes, for a message."""
    return f'"{shortened(text)}"'
