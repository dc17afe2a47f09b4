"""The receipt: the notes on what the reader guessed, with the options that would undo each guess."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.core.text.option_strings import join_words
from explorer.data.schema import Schema
from explorer.formats.options import COLUMN_FIELDS, ImportOptions


class Remedy(NamedTuple):
    """A Fix as the user gets it: a link in the window, or flags for the command."""

    label: str
    options: ImportOptions
    """Reading the file again with these applies it."""
    flags: str
    """What it adds to a command line."""


class Note(NamedTuple):
    """One line of the receipt."""

    text: str
    warning: bool = False
    """Whether the user should look: the guess may well be wrong, or the data may mislead a learner."""
    remedies: tuple[Remedy, ...] = ()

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

    def add(self, text: str, *fixes: Fix, column: str = "", example: str = "", warning: bool = False) -> None:
        if column and self._like and self._like.find(column) is None:
            return
        entry = self._entries.setdefault(text, _Entry(example, warning, fixes))
        if column:
            entry.columns.append(column)

    def notes(self) -> tuple[Note, ...]:
        """The notes, with the warnings first."""
        notes = [self._note(text, entry) for text, entry in self._entries.items()]
        return tuple(sorted(notes, key=lambda note: not note.warning))

    def _note(self, text: str, entry: _Entry) -> Note:
        if entry.columns:
            text = f"{listed(entry.columns)}: {text}"
        if entry.example:
            text += f" ({entry.example})"
        remedies = tuple(self._remedy(fix, tuple(entry.columns)) for fix in entry.fixes)
        return Note(" ".join(text.splitlines()) + ".", entry.warning, remedies)

    def _remedy(self, fix: Fix, columns: tuple[str, ...]) -> Remedy:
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
