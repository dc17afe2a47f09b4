"""The candidates' scores on the held-out rows, by the score that the user chose."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats
from explorer.core.stored import Stored
from explorer.core.text.number_format import percent
from explorer.data.costs import cost_matrix, least_cost
from explorer.data.dataset import Dataset
from explorer.evaluation.auto.candidates import SIMPLE
from explorer.evaluation.comparison import SIGNIFICANCE, corrected_p_value
from explorer.evaluation.costs import Costs
from explorer.evaluation.measures import Measures
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.scores.scoring import Scoring
from explorer.learners.base import Learner
from explorer.learners.rules.zero_r import prior
from explorer.learners.sections import Cell, Table

_PARTS = 10


@dataclass(frozen=True)
class Standing(Stored, tag="Standing"):
    """One line of a leaderboard."""

    spec: str
    score: str
    weight: float
    """In the blend."""


class Judge:
    def __init__(self, rows: Dataset, scoring: Scoring, costs: Costs) -> None:
        self._rows, self._score, self._interest = rows, scoring.score, scoring.class_of_interest(rows, costs)
        self._costs = cost_matrix(costs.matrix, rows.schema.class_attribute) if costs else None
        self.criterion = self.measures(np.tile(prior(rows), (len(rows), 1))).criterion

    def measures(self, distribution: Floats, parts: int = 1) -> Measures:
        rows, target = self._rows, self._rows.schema.class_attribute
        if target.is_numeric:
            predicted: NDArray[Any] = distribution[:, 0]
        else:
            predicted = (
                distribution.argmax(axis=1) if self._costs is None else least_cost(distribution, self._costs)
            )
        # Each part takes every tenth row, because the rows of a fold come sorted by class.
        order = np.argsort(np.arange(len(rows)) % parts, kind="stable") if parts > 1 else slice(None)
        columns = (rows.row_ids, rows.weights, rows.target, distribution, predicted.astype(np.float64))
        sizes, priors = np.bincount(np.arange(len(rows)) % parts), np.tile(prior(rows), (parts, 1))
        predictions = Predictions(target, *(column[order] for column in columns), sizes, priors)  # type: ignore[call-arg,arg-type]
        return Measures(predictions, self._costs, self._score, self._interest)

    def loss(self, distribution: Floats) -> float:
        """The score, turned so that lower is better."""
        return float(self.criterion.advantage(0, self.measures(distribution).score))

    def text(self, loss: float) -> str:
        return self.criterion.text(-loss if self.criterion.higher_is_better else loss)

    def simplest(self, learners: list[Learner], predictions: list[Floats], blend: Floats) -> str:
        """The simplest readable learner that is not significantly worse than the blend, if there is one."""
        parts = min(_PARTS, len(self._rows))
        names, best = [learner.scheme_name() for learner in learners], self.measures(blend, parts).fold_scores
        for _, place in sorted(
            (SIMPLE.index(name), place) for place, name in enumerate(names) if name in SIMPLE
        ):
            leads = self.criterion.advantage(best, self.measures(predictions[place], parts).fold_scores)
            leads = leads[np.isfinite(leads)]
            # No correction is made for shared training rows. So a worse model is, if anything, not offered.
            if len(leads) > 1 and (leads.mean() <= 0 or corrected_p_value(leads, 0) >= SIGNIFICANCE):
                return learners[place].spec
        return ""


def leaderboard(standings: tuple[Standing, ...], score_name: str, caption: str) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (s.spec, s.score, percent(s.weight, 0) if s.weight else "") for s in standings
    ]
    return Table(
        "Leaderboard", ("Learner", score_name, "Share of the blend"), tuple(rows), caption, marked=(0,)
    )
