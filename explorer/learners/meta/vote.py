"""Vote: train several learners on the same rows, and combine their predictions by a fixed rule."""

from __future__ import annotations

from dataclasses import dataclass

from explorer.core.arrays import Floats
from explorer.core.parameters import Choice, parameter
from explorer.core.progress import Progress
from explorer.core.stored import require
from explorer.data.dataset import Dataset
from explorer.learners.base import UNCLASSIFIED, Learner, Model, most_probable
from explorer.learners.meta.base import (
    CombinedModel,
    Member,
    first_refusal,
    fit_each,
    learners_parameter,
    member_names,
    predict_each,
)
from explorer.learners.meta.combination_rules import class_scores, combined_numbers, combined_probabilities
from explorer.learners.meta.tables import disagreement_tables, prediction_table, score_table
from explorer.learners.sections import Explanation, Note, Section, Table
from explorer.learners.trees.structure.conditions import value_words

_RULE_NAMES = {
    "AVG": "Average",
    "PROD": "Product",
    "MAJ": "Majority Voting",
    "MIN": "Minimum",
    "MAX": "Maximum",
    "MED": "Median",
}
_FOR_LABELS_ONLY, _FOR_NUMBERS_ONLY = ("PROD", "MAJ"), ("MED",)


@dataclass(frozen=True)
class Vote(Learner):
    """Kittler, Hatef, Duin and Matas (1998), "On combining classifiers", IEEE Transactions on PAMI 20."""

    title = "Vote"
    summary = "Combines the predictions of several different learners by a fixed rule."
    predicts_numbers = True
    harmless_options = {"-S": 1}

    members: tuple[Learner, ...] = learners_parameter("The learners that vote.")
    rule: str = parameter(
        "AVG",
        "combinationRule",
        "-R",
        "Combination rule",
        "How the members' predictions are combined. Product and majority need a nominal class, "
        "and median a numeric one.",
        choices=tuple(Choice(token, name.capitalize(), token) for token, name in _RULE_NAMES.items()),
        main=True,
    )
    print_members: bool = parameter(
        True, "printModels", "-do-not-print", "Print the members", "Print every member with the model."
    )

    def refusal(self, data: Dataset) -> str | None:
        if reason := super().refusal(data):
            return reason
        target = data.schema.class_attribute
        if self.rule in (_FOR_LABELS_ONLY if target.is_numeric else _FOR_NUMBERS_ONLY):
            return (
                f"The rule {_RULE_NAMES[self.rule].capitalize()} does not suit {target.name}, "
                f"which is {target.kind}: choose another combination rule, such as Average"
            )
        return first_refusal(self.members, data)

    def learn(self, data: Dataset, progress: Progress) -> Model:
        return VoteModel(data.schema, fit_each(self.members, data, progress), self)


@dataclass(frozen=True, eq=False)
class VoteModel(CombinedModel, tag="VoteModel"):
    models: tuple[Model, ...]
    learner: Vote

    @property
    def named_members(self) -> list[Member]:
        return list(map(Member, self._names, self.models))

    @property
    def _names(self) -> list[str]:
        return member_names(self.learner.members)

    def combine(self, data: Dataset, progress: Progress, testing: bool) -> Floats:
        return self._by_rule(predict_each(self.models, data, progress, testing))

    def _by_rule(self, results: Floats) -> Floats:
        combined = combined_numbers if self.schema.class_attribute.is_numeric else combined_probabilities
        return combined(self.learner.rule, results)

    def __str__(self) -> str:
        lines = [
            "Vote combines the probability distributions of these base learners:",
            *(f"\t{member.spec}" for member in self.learner.members),
            f"using the '{_RULE_NAMES[self.learner.rule]}' combination rule ",
        ]
        if self.learner.print_members:
            lines += ["", "All the models:", "", *map(str, self.models)]
        return "\n".join(lines) + "\n"

    def notes(self, data: Dataset) -> list[str]:
        alone = ["There is only one member, so nothing is combined: add members."] * (len(self.models) == 1)
        return [*super().notes(data), *alone]

    def working(self, data: Dataset, progress: Progress) -> list[Section]:
        data = data.with_known_class()
        results = predict_each(self.models, data, progress)
        scores = score_table(
            "The members and the vote, on the training rows",
            [*self._names, "The vote"],
            [*results, self._by_rule(results)],
            data,
            "The members learned from these rows, so the figures are better than they would be on new rows.",
        )
        return [Note(self._rule_in_words()), scores, *disagreement_tables(self._names, results, data)]

    def _rule_in_words(self) -> str:
        rule = _RULE_NAMES[self.learner.rule].lower()
        if self.schema.class_attribute.is_numeric:
            return f"The prediction is the {rule} of the members' predictions."
        if self.learner.rule == "MAJ":
            return (
                "Each member votes for its most probable class, and the class with most votes wins. "
                "If the votes tie, the class with the highest average probability wins."
            )
        return f"A class gets the {rule} of the members' probabilities. The results are scaled to sum to 1."

    def explain(self, row: Dataset, progress: Progress) -> Explanation:
        target, rule = self.schema.class_attribute, self.learner.rule
        results = predict_each(self.models, row, progress)
        members, combined = prediction_table(self._names, results[:, 0], target), self._by_rule(results)
        if target.is_numeric:
            outcome = f"{self._rule_in_words().removesuffix('.')}: {value_words(target, combined[0, 0])}."
            return Explanation((members, Note(outcome)))
        scores, winner = class_scores(rule, results)[0], int(most_probable(combined)[0])
        cells = scores.astype(int) if rule == "MAJ" else scores
        table = Table(
            "The vote",
            ("Class", "Votes" if rule == "MAJ" else _RULE_NAMES[rule], "Probability"),
            tuple(zip(target.labels, cells.tolist(), combined[0].tolist(), strict=True)),
            "Every class scores 0, so none is predicted."
            if winner == UNCLASSIFIED
            else self._rule_in_words(),
            marked=() if winner == UNCLASSIFIED else (winner,),
            bars=2,
        )
        return Explanation((members, table))

    def validate(self) -> None:
        super().validate()
        require(len(self.models) == len(self.learner.members), "a vote has the wrong number of members")
        require(all(m.schema == self.schema for m in self.models), "a member has other attributes")
