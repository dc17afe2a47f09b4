"""What bagging and boosting share: a base learner, its seeds, and a model made of models."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from explorer.core.arrays import Floats
from explorer.core.parameters import Configurable, parameter
from explorer.core.progress import Progress
from explorer.core.random import Generator, next_signed
from explorer.core.stored import require
from explorer.core.system.threads import blocks, parallel_map, thread_count
from explorer.data.dataset import Dataset
from explorer.learners.base import Learner, Model, Size, Stages
from explorer.learners.registry import LEARNERS

Result = TypeVar("Result")
Scheme = TypeVar("Scheme", bound=Configurable)

MAX_MEMBERS = 100_000
_MAX_VALUES_HELD = 4_000_000


def base_learner_parameter(default: Learner) -> Any:
    help = "The learner that builds each member."
    return parameter(default, "classifier", "-W", "Base learner", help, family=lambda: LEARNERS, main=True)


def members_parameter(default: int, label: str, help: str) -> Any:
    limits = {"low": 1, "high": MAX_MEMBERS, "slider": (1, 200), "logarithmic": True}
    return parameter(default, "numIterations", "-I", label, help, main=True, **limits)


def reseeded(learner: Scheme, random: Generator) -> Scheme:
    """The learner, or filter, with the next seed from `random`, if it has a seed (-S) that is in use."""
    for declared in learner.parameters():
        is_seed = declared.name == "seed" and declared.flag == "-S"
        if is_seed and declared.field not in learner.idle_parameters(learner.values()):
            return learner.replace(**{declared.field: next_signed(random)})
    return learner


@dataclass(frozen=True, eq=False)
class EnsembleModel(Model):
    models: tuple[Model, ...]

    member_noun: ClassVar[str] = "member"

    @abstractmethod
    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        """Combine the members' results into `distribution` or, if `testing`, `test_distribution`."""

    def distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.combine(data, progress, testing=False)

    def test_distribution(self, data: Dataset, progress: Progress) -> Floats:
        return self.combine(data, progress, testing=True)

    def each_member(
        self, work: Callable[[int, Progress], Result], rows: int, progress: Progress
    ) -> Iterator[Result]:
        """Call `work` with each member's index, on several threads. Batches limit the memory for results."""
        parts = progress.split(len(self.models))

        def run(index: int) -> Result:
            progress.check()
            result = work(index, parts[index])
            parts[index].report(1)
            return result

        batch_size = max(thread_count(), _MAX_VALUES_HELD // max(rows * self.schema.class_count, 1))
        for batch in blocks(len(self.models), batch_size):
            yield from parallel_map(run, range(batch.start, batch.stop))

    @property
    def used_attributes(self) -> set[int]:
        return set().union(*(member.used_attributes for member in self.models))

    @property
    def members(self) -> tuple[Model, ...]:
        return self.models

    @property
    def size(self) -> Size:
        return Size(len(self.models), self.member_noun)

    @property
    def stages(self) -> Stages:
        return Stages(self.member_noun, len(self.models), len(self.models) - 1)

    def validate(self) -> None:
        super().validate()
        require(self.models, "an ensemble has no members")
        require(all(m.schema == self.schema for m in self.models), "a member has other attributes")
