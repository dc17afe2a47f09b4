"""What a user is told about the labels of a new file: those that were matched, and those that were not."""

from collections.abc import Iterable
from typing import NamedTuple

from explorer.core.text.number_format import counted
from explorer.data.conform import as_labels, find_columns, label_counts, match_labels
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema, loose

_MOST_NAMED = 5


class UnseenLabel(NamedTuple):
    """A label of a new file that the training data lacks."""

    column: str
    """As the new file names it."""
    label: str
    rows: int
    trained_labels: tuple[str, ...]
    """Those that it could stand for."""


class LabelMatches(NamedTuple):
    unseen: list[UnseenLabel]
    """In each column, the commonest first."""
    notes: list[str]
    """A line for each column whose labels were matched in spite of a final full stop."""


def compare_labels(data: Dataset, trained: Schema, columns: Iterable[int]) -> LabelMatches:
    """`columns` are attributes of `trained`. Any that `data` lacks is passed over."""
    matches, sources = LabelMatches([], []), find_columns(data.schema, trained)
    for index in sorted(columns):
        wanted, source = trained.attributes[index], sources[index]
        if source is None or not wanted.is_nominal:
            continue
        name = data.attributes[source].name
        labels, codes = as_labels(data.column(source), data.attributes[source])
        found = zip(labels, label_counts(codes, labels), match_labels(labels, wanted.labels), strict=True)
        respelled = []
        for label, rows, match in sorted(found, key=lambda entry: -entry[1]):
            if rows and match is None:
                matches.unseen.append(UnseenLabel(name, label, rows, wanted.labels))
            elif rows and match is not None and _has_full_stop(label) != _has_full_stop(wanted.labels[match]):
                respelled.append(f"{label!r} as {wanted.labels[match]!r}")
        if respelled:
            examples = ", ".join(respelled[:_MOST_NAMED])
            matches.notes.append(f"{name}'s labels were matched without a final full stop: {examples}.")
    return matches


def _has_full_stop(label: str) -> bool:
    return loose(label).endswith(".")


def unseen_notes(unseen: dict[str, dict[str, int]]) -> list[str]:
    """A line for each attribute with labels that the training data lacks."""
    return [
        f"{name} has {counted(len(labels), 'label')} not seen in training, taken as missing: "
        f"{listed_with_rows(labels)}."
        for name, labels in unseen.items()
    ]


def listed_with_rows(counts: dict[str, int]) -> str:
    commonest = sorted(counts, key=counts.__getitem__, reverse=True)
    named = [f"{label!r} ({counted(counts[label], 'row')})" for label in commonest[:_MOST_NAMED]]
    rest = sum(counts[label] for label in commonest[_MOST_NAMED:])
    return ", ".join(named) + (f" and others ({counted(rest, 'row')})" if rest else "")
