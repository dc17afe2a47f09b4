"""The blend that Auto makes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.core.stored import require, require_shape
from explorer.core.text.number_format import counted, percent
from explorer.data.dataset import Dataset
from explorer.evaluation.auto.blend import sharpened
from explorer.evaluation.auto.leaderboard import Standing, leaderboard
from explorer.learners.base import Model, Size
from explorer.learners.meta.base import CombinedModel, Member, predict_each, scaled_to_one
from explorer.learners.meta.tables import prediction_table
from explorer.learners.sections import Explanation, Note, Section

TOO_GOOD = "These scores guided the search, so they are a little too good. The run's own score is not."


@dataclass(frozen=True, eq=False)
class AutoModel(CombinedModel, tag="AutoModel"):
    groups: tuple[tuple[Model, ...], ...]
    """For each standing that has a weight, in order: the models whose mean prediction it uses."""
    powers: Floats
    standings: tuple[Standing, ...]
    """The best first."""
    score_name: str
    blend_score: str
    simplest: str
    """The options of a readable learner that is not significantly worse, or empty."""
    record: str
    """The value of `-tries` that repeats this search."""

    @property
    def _blended(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.weight]

    @property
    def named_members(self) -> list[Member]:
        return [Member(each.spec, group[0]) for each, group in zip(self._blended, self.groups, strict=True)]

    @property
    def used_attributes(self) -> set[int]:
        return set().union(*(model.used_attributes for group in self.groups for model in group))

    @property
    def size(self) -> Size:
        return Size(len(self.groups), "blended learner")

    @property
    def search_record(self) -> str:
        return self.record

    def _predictions(self, data: Dataset, progress: Progress) -> list[Floats]:
        found = iter(predict_each([model for group in self.groups for model in group], data, progress))
        return [
            np.mean([sharpened(next(found), power) for _ in group], axis=0)
            for group, power in zip(self.groups, self.powers, strict=True)
        ]

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        pairs = zip(self._blended, self._predictions(data, progress), strict=True)
        blend = np.sum([standing.weight * predictions for standing, predictions in pairs], axis=0)
        return blend if self.schema.class_attribute.is_numeric else scaled_to_one(blend)

    @property
    def _summary(self) -> str:
        return f"The blend of {counted(len(self.groups), 'learner')} scores {self.blend_score}. {TOO_GOOD}"

    @property
    def _offer(self) -> str:
        if not self.simplest:
            return "Every readable model that was tried is significantly worse than the blend."
        return f"The simplest model that is not significantly worse is {self.simplest}."

    def __str__(self) -> str:
        lines = [f"{self.score_name:>12}  {'Share':>5}  Learner"]
        lines += [
            f"{s.score:>12}  {percent(s.weight, 0) if s.weight else '':>5}  {s.spec}" for s in self.standings
        ]
        repeat = (
            f"With the same other options, -tries {self.record.partition(':')[2]} makes this model again."
        )
        return "\n\n".join(["Auto\n====", "\n".join(lines), f"{self._summary}\n{self._offer}\n{repeat}\n"])

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        return [Note(self._offer), leaderboard(self.standings, self.score_name, self._summary)]

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        names = [f"{percent(each.weight, 0)}: {each.spec}" for each in self._blended]
        predictions = np.array(self._predictions(row, progress))[:, 0]
        return Explanation((prediction_table(names, predictions, self.schema.class_attribute),))

    def validate(self) -> None:
        super().validate()
        require(self.groups and all(self.groups), "a blend has no members")
        require(len(self.groups) == len(self._blended), "a blend has the wrong number of members")
        require_shape(self.powers, (len(self.groups),), "the powers of a blend")
        require(
            all(m.schema == self.schema for own in self.groups for m in own), "a member has other attributes"
        )
