"""A reason to doubt a score, with the score of a stricter test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from explorer.evaluation.protocols import Protocol
from explorer.filters.recipe import Recipe

Kind = Literal["groups", "copies", "time", "leak"]

_KEYS = ("kind", "columns", "score")


@dataclass(frozen=True, eq=False)
class Check(Mapping[str, Any]):
    """It is also a mapping of `kind`, `columns` and `score`, equal to what `classify --json` prints."""

    kind: Kind
    columns: list[str]
    score: float
    """The run's score under the stricter test, or without the columns."""
    words: str
    """Both scores in a sentence."""
    reason: str
    """What was seen in the data, and why it flatters the score."""
    remedy: str
    """What to do, in a few words."""
    protocol: Protocol
    recipe: Recipe
    """With `protocol`, it gives `score`."""

    def __getitem__(self, key: str) -> Any:
        return {name: getattr(self, name) for name in _KEYS}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(_KEYS)

    def __len__(self) -> int:
        return len(_KEYS)

    def __repr__(self) -> str:
        return f"<Check of {self.kind}: {self.words}>"

    def __str__(self) -> str:
        return self.words


def checks_text(checks: Sequence[Check]) -> str:
    return "\n\n".join(f"{check.words}\n{check.reason}" for check in checks)
