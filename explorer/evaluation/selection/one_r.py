"""Scoring each attribute by cross-validating OneR on it alone."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.parameters import When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.evaluation.selection.subset_tests import SubsetTests, error_rate
from explorer.filters.base import require_nominal_class
from explorer.filters.selection.evaluators import Scorer
from explorer.learners.rules.one_r import OneR, accuracies

_WITH_FOLDS = When(lambda values: not values.on_training_data, "The training data needs no folds")


@dataclass(frozen=True)
class OneRAttributeEval(Scorer):
    title = "OneR, cross-validated"
    heading = "OneR feature evaluator."
    summary = "The percentage of held-out rows that a rule on this attribute alone gets right."

    min_bucket: int = parameter(
        6,
        "minimumBucketSize",
        "-B",
        "Minimum rows per interval",
        "A numeric interval grows until it holds this many rows of one class.",
        low=1,
        slider=(1, 100),
        logarithmic=True,
        main=True,
    )
    on_training_data: bool = parameter(
        False, "evalUsingTrainingData", "-D", "Test on the training data", "It is quicker, but it flatters."
    )
    folds: int = parameter(
        10, "folds", "-F", "Inner folds", "The folds that test each rule.", low=2, applies=_WITH_FOLDS
    )
    seed: int = seed_parameter(applies=_WITH_FOLDS)

    def scores(self, data: Dataset, progress: Progress) -> Floats:
        require_nominal_class(data.schema, "OneR", "score by correlation")
        if self.on_training_data:
            return 100 * accuracies(data, progress, self.min_bucket)
        tests = SubsetTests(OneR(self.min_bucket), data, self.folds, self.seed, progress)
        found = np.full(len(data.attributes), np.nan)
        for j in data.schema.predictors:
            progress.report(j / len(found))
            found[j] = 100 * (1 - error_rate(next(tests.predictions([j]))))
        return found

    def lines(self, schema: Schema) -> list[str]:
        with_folds = f"{self.folds} fold cross validation for evaluating"
        test = "training data for evaluation of" if self.on_training_data else with_folds
        return ["", f"Using {test} attributes.", f"Minimum bucket size for OneR: {self.min_bucket}"]
