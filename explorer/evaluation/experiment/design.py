"""What an experiment is to do: its data sets, its learners and its test."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Self

from explorer.core.errors import OptionError
from explorer.core.progress import Progress
from explorer.core.stored import Stored, require
from explorer.core.system.files import resource
from explorer.data.dataset import Dataset
from explorer.evaluation.protocols import MOST_FOLDS, CrossValidation, RepeatedSplit
from explorer.filters.recipe import Recipe
from explorer.filters.registry import recipe
from explorer.formats.options import ImportOptions
from explorer.formats.reading import Reading, read
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS

RepeatedTest = CrossValidation | RepeatedSplit

_QUOTED_OR_BAR = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\S)'[^']*'(?!\S)|(?<!\S)\|(?!\S)""")


@dataclass(frozen=True)
class DataFile(Stored, tag="ExperimentData"):
    """A file, how to read it, and the steps that prepare it for every learner."""

    file: str
    options: ImportOptions = ImportOptions()
    recipe: Recipe = Recipe()
    is_sample: bool = False
    """If so, `file` is only a name, so that another installation finds it too."""

    @classmethod
    def at(cls, path: Path | str, options: ImportOptions | None = None, steps: Recipe | None = None) -> Self:
        path = Path(path).absolute()
        is_sample = path.parent == resource("samples").absolute()
        return cls(
            path.name if is_sample else str(path), options or ImportOptions(), steps or Recipe(), is_sample
        )

    @property
    def path(self) -> Path:
        return resource("samples", self.file) if self.is_sample else Path(self.file)

    @property
    def name(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem

    def read(self, progress: Progress) -> Reading:
        return read(self.path, self.options, progress)

    def validate(self) -> None:
        require(not self.is_sample or PureWindowsPath(self.file).name == self.file, "a sample has a path")


@dataclass(frozen=True)
class Method(Stored, tag="ExperimentMethod"):
    """A learner, and the steps that prepare the data for it alone."""

    learner: Learner
    recipe: Recipe = Recipe()
    typed: str = field(default="", compare=False)
    """Its name in the results, if it was given as text."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """From text such as "J48 -C 0.1", or "Discretize -B 5 | NaiveBayes" for a learner with steps."""
        bars = [found.start() for found in _QUOTED_OR_BAR.finditer(text) if found[0] == "|"]
        *steps, last = (text[start + 1 : end] for start, end in zip([-1, *bars], [*bars, None], strict=True))
        return cls(LEARNERS.parse(last), recipe(*steps), text)

    @property
    def name(self) -> str:
        return self.typed or " | ".join(part.spec for part in (*self.recipe.steps, self.learner))


@dataclass(frozen=True)
class Design(Stored, tag="ExperimentDesign"):
    data: tuple[DataFile, ...] = ()
    methods: tuple[Method, ...] = ()
    test: RepeatedTest = CrossValidation(repeats=10)


def check_design(data: Sequence[DataFile | Dataset], methods: Sequence[Method], test: RepeatedTest) -> None:
    if not data or not methods:
        raise OptionError("An experiment needs at least one data set and one learner")
    if isinstance(test, CrossValidation) and test.folds * test.repeats > MOST_FOLDS:
        raise OptionError(f"A cell has at most {MOST_FOLDS:,} folds in all: use fewer folds or repeats")
    for place, each in enumerate(data):
        if each in data[:place]:  # it would count twice in the ranking
            raise OptionError(f"{each.name} is in the experiment twice: remove one")


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """A name that is taken gets a number: iris, iris (2)."""
    taken, counts, distinct = set(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return tuple(distinct)


def whole_recipe(data: DataFile | Dataset, method: Method) -> Recipe:
    return Recipe((*(data.recipe.steps if isinstance(data, DataFile) else ()), *method.recipe.steps))
