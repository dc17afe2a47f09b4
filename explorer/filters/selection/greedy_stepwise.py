"""Forward selection and backward elimination: take the best single change until none helps."""

from dataclasses import dataclass

from explorer.core.errors import OptionError
from explorer.core.parameters import When, parameter
from explorer.core.progress import Progress
from explorer.data.schema import Schema
from explorer.filters.selection.ranker import (
    NO_THRESHOLD,
    count_parameter,
    threshold_line,
    threshold_parameter,
    without_wekas_threshold,
)
from explorer.filters.selection.subset_search import (
    Merit,
    SearchPath,
    Step,
    SubsetSearch,
    merit_line,
    neighbour_merits,
    predictors_named,
    start_parameter,
)

_RANKING_FORWARD = When(
    lambda values: values.ranks and not values.backward, "Only a forward ranking has the best first"
)
_FORWARD_RANKING = """
\tRanking is the order that attributes were added, starting\x20
\twith no attributes. The merit scores in the left column
\tare the goodness of the subset after the adding the
\tcorresponding attribute in the right column to the subset.
"""
_BACKWARD_RANKING = """
\tRanking is the order that attributes were removed, starting\x20
\twith all attributes. The merit scores in the left
\tcolumn are the goodness of the remaining attributes in the
\tsubset after removing the corresponding in the right column
\tattribute from the subset.
"""


@dataclass(frozen=True)
class GreedyStepwise(SubsetSearch):
    title = "Greedy stepwise"
    summary = "Adds or removes the one attribute that helps most, until none helps."
    harmless_options = {"-D": 0}

    backward: bool = parameter(
        False,
        "searchBackwards",
        "-B",
        "Search backward",
        "Starts with all the attributes, and removes one at a time.",
        main=True,
    )
    conservative: bool = parameter(
        False,
        "conservativeForwardSelection",
        "-C",
        "Add if no worse",
        "Also adds an attribute that leaves the merit as it is.",
        applies=When(lambda values: not values.backward, "A backward search adds nothing"),
    )
    start: tuple[str, ...] = start_parameter()
    ranks: bool = parameter(
        False,
        "generateRanking",
        "-R",
        "Rank them all",
        "Goes on to the last attribute, and lists them in the order in which they were taken.",
    )
    count: int = count_parameter(_RANKING_FORWARD)
    threshold: float = threshold_parameter(_RANKING_FORWARD)

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        return without_wekas_threshold(words)

    def check_combination(self) -> None:
        if self.ranks and self.backward and (self.count >= 0 or self.threshold != NO_THRESHOLD):
            raise OptionError(
                "a backward ranking has the worst first, so a number to select (-N) "
                "or a threshold (-T) would keep the worst"
            )

    def find(self, merit: Merit, schema: Schema, progress: Progress) -> SearchPath:
        subset = predictors_named(schema, self.start)
        if self.backward and not any(self.start):
            subset = frozenset(schema.predictors)
        steps, evaluated = [Step.of(subset, merit(subset))], int(bool(subset))
        takes_ties = self.backward or self.conservative
        while changes := [j for j in schema.predictors if (j in subset) == self.backward]:
            progress.check()
            merits = dict(zip(changes, neighbour_merits(merit, subset, changes), strict=True))
            evaluated += len(changes)
            best = max(reversed(changes) if takes_ties else changes, key=merits.__getitem__)
            helps = merits[best] >= steps[-1].merit if takes_ties else merits[best] > steps[-1].merit
            if not helps and not self.ranks:
                break
            subset ^= {best}
            steps.append(Step.of(subset, merits[best]))
        return SearchPath(tuple(steps), evaluated)

    def text(self, path: SearchPath) -> str:
        start = ",".join(self.start) or ("all attributes" if self.backward else "no attributes")
        lines = f"\tGreedy Stepwise ({'backwards' if self.backward else 'forwards'}).\n\tStart set: {start}\n"
        if not self.ranks:
            return lines + merit_line(path)
        return (
            lines
            + (_BACKWARD_RANKING if self.backward else _FORWARD_RANKING)
            + threshold_line(self.threshold)
        )
