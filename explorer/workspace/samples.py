"""The sample data that ships with Fantail. The first line of each file says what it is about."""

import gzip
from pathlib import Path
from typing import NamedTuple

from explorer.core.system.files import resource

_FIRST = ("weather.nominal", "weather.numeric", "contact-lenses", "iris", "diabetes", "glass")


class Sample(NamedTuple):
    name: str
    about: str
    path: Path


def samples() -> list[Sample]:
    """The samples that courses begin with, followed by the rest in order of name."""
    paths = resource("samples").glob("*.arff*")
    found = [Sample(path.name.partition(".arff")[0], _about(path), path) for path in paths]
    return sorted(found, key=lambda s: (_FIRST.index(s.name) if s.name in _FIRST else len(_FIRST), s.name))


def _about(path: Path) -> str:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.readline().removeprefix("%").strip()
