"""The wrapper: a subset of attributes is as good as a learner is with only those.

Kohavi and John (1997), Wrappers for feature subset selection, Artificial Intelligence 97.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.core.errors import UnsuitableData
from explorer.core.parameters import Choice, When, parameter, seed_parameter
from explorer.core.progress import Progress
from explorer.core.system.threads import parallel_map
from explorer.core.text.number_format import counted
from explorer.core.text.option_strings import join_words
from explorer.data.dataset import Dataset
from explorer.data.schema import Schema
from explorer.evaluation.measures import Measures
from explorer.evaluation.predictions import Predictions
from explorer.evaluation.selection.ibk_tests import IBkTests
from explorer.evaluation.selection.j48_tests import J48Tests
from explorer.evaluation.selection.naive_bayes_tests import NaiveBayesTests
from explorer.evaluation.selection.subset_tests import SubsetTests, error_rate
from explorer.filters.attribute_ranges import find_labels
from explorer.filters.selection.evaluators import SubsetEvaluator
from explorer.filters.selection.subset_search import Merit, Merits, Subset
from explorer.learners.base import Learner
from explorer.learners.registry import LEARNERS
from explorer.learners.rules.zero_r import ZeroR

MOST_REPEATS = 5

_OF_EACH_CLASS = {"f-meas": "f_measure", "auc": "roc_area", "auprc": "prc_area"}
_MEASURE_NAMES = {
    "acc": "classification accuracy",
    "rmse": "RMSE",
    "mae": "MAE",
    "f-meas": "F-measure ",
    "auc": "area under the ROC curve ",
    "auprc": "area under the precision-recall curve ",
    "corr-coeff": "correlation coefficient",
}


@dataclass(frozen=True)
class WrapperSubsetEval(SubsetEvaluator):
    title = "Wrapper"
    heading = "Wrapper Subset Evaluator"
    summary = "Judges a subset by cross-validating a learner on it. It is slow, and suits that learner best."

    learner: Learner = parameter(
        ZeroR(),
        "classifier",
        "-B",
        "Learner",
        "The learner that is tested.",
        family=lambda: LEARNERS,
        main=True,
    )
    folds: int = parameter(
        5, "folds", "-F", "Inner folds", "The folds that test each subset.", low=2, slider=(2, 20)
    )
    seed: int = seed_parameter(1, "-R")
    threshold: float = parameter(
        0.01,
        "threshold",
        "-T",
        "Repeat while the spread is above",
        f"The test is repeated, from 2 to {MOST_REPEATS} times, while the standard deviation of its results "
        "is above this share of their mean. Below 0, it is done once.",
    )
    measure: str = parameter(
        "default",
        "evaluationMeasure",
        "-E",
        "Measure",
        "What a subset is judged by.",
        choices=(
            Choice("default", "Accuracy, or RMSE for a number", "DEFAULT"),
            Choice("acc", "Accuracy", "ACC"),
            Choice("rmse", "Root mean squared error", "RMSE"),
            Choice("mae", "Mean absolute error", "MAE"),
            Choice("f-meas", "F-measure", "F-MEAS"),
            Choice("auc", "ROC area", "AUC"),
            Choice("auprc", "PRC area", "AUPRC"),
            Choice("corr-coeff", "Correlation", "CORR-COEFF"),
        ),
    )
    positive: str = parameter(
        "",
        "IRClassValue",
        "-IRclass",
        "Class of interest",
        "A label, or its number from 1. With none, the classes are averaged by their weight.",
        applies=When(lambda values: values.measure in _OF_EACH_CLASS, "This measure is of all the classes"),
    )

    @classmethod
    def translate_options(cls, words: list[str]) -> list[str]:
        """Weka puts the learner's options last, after `--`."""
        if "--" not in words:
            return words
        own, inner = words[: words.index("--")], words[words.index("--") + 1 :]
        learner = own[own.index("-B") + 1] if "-B" in own[:-1] else "ZeroR"
        return [*own, "-B", f"{learner} {join_words(inner)}"]

    def measure_for(self, schema: Schema) -> str:
        target = schema.class_attribute
        if self.measure == "default":
            return "rmse" if target.is_numeric else "acc"
        if self.measure not in ("rmse", "mae") and target.is_numeric != (self.measure == "corr-coeff"):
            name = _MEASURE_NAMES[self.measure].strip()
            raise UnsuitableData(
                f"{target.name} is {target.kind}, so it has no {name}: choose another measure"
            )
        return self.measure

    def merit(self, data: Dataset, progress: Progress) -> Merit:
        if reason := self.learner.refusal(data):
            raise UnsuitableData(reason)
        fast_paths = (NaiveBayesTests, J48Tests, IBkTests)
        kind = next(
            (each for each in fast_paths if each.applies(self.learner, data, self.folds)), SubsetTests
        )
        return WrapperMerits(self, kind(self.learner, data, self.folds, self.seed, progress))

    def lines(self, schema: Schema) -> list[str]:
        measure = self.measure_for(schema)
        remark = f"(class value: {self.positive})" if self.positive and measure in _OF_EACH_CLASS else ""
        if measure in ("rmse", "mae") and schema.class_attribute.is_nominal:
            remark = " (probability estimates)"
        return [
            f"Learning scheme: {self.learner.scheme_name()}",
            f"Scheme options: {join_words(self.learner.option_words())}",
            f"Subset evaluation: {_MEASURE_NAMES[measure]}{remark}",
            f"Number of folds for accuracy estimation: {self.folds}",
        ]

    def notes(self) -> list[str]:
        if isinstance(self.learner, ZeroR):
            return ["ZeroR reads no attribute, so every subset is as good as none: choose another learner."]
        return [
            "The merit is the best of many tries on the same rows, so it flatters. "
            "For a fair score, add the selection to the recipe and test it in Classify."
        ]


class WrapperMerits(Merits):
    """An error is negated, so that higher is better."""

    def __init__(self, wrapper: WrapperSubsetEval, tests: SubsetTests) -> None:
        schema = tests.data.schema
        self._tests, self._threshold, self._measure = tests, wrapper.threshold, wrapper.measure_for(schema)
        has_positive = wrapper.positive and self._measure in _OF_EACH_CLASS
        self._positive = find_labels(schema.class_attribute, [wrapper.positive]) if has_positive else []
        self._known: dict[Subset, float] = {}

    def __call__(self, subset: Subset) -> float:
        if subset not in self._known:
            mean = self._mean_result(sorted(subset))
            self._known[subset] = {"acc": 1 - mean, "rmse": -mean, "mae": -mean}.get(self._measure, mean)
            self._tests.progress.say(f"{counted(len(self._known), 'subset')} tested")
        return self._known[subset]

    def of_neighbours(self, subset: Subset, attributes: list[int]) -> Sequence[float]:
        return parallel_map(self, [subset ^ {j} for j in attributes], share=self._tests.gains_from_threads)

    def _mean_result(self, attributes: list[int]) -> float:
        results: list[float] = []
        mean = total = 0.0
        for predictions in self._tests.predictions(attributes):
            results.append(self._result(predictions))
            total += results[
                -1
            ]  # `sum` rounds in another way, and equal merits would then differ from Weka's
            mean = total / len(results)
            deviation = math.hypot(*(result - mean for result in results)) / math.sqrt(len(results))
            is_steady = len(results) > 1 and not (mean and deviation / mean > self._threshold)
            if is_steady or self._threshold < 0 or len(results) == MOST_REPEATS:
                break
        return mean

    def _result(self, predictions: Predictions) -> float:
        """Of one cross-validation. For accuracy it is the error rate."""
        if self._measure == "acc":
            return error_rate(predictions)
        measures = Measures(predictions)
        if self._measure in _OF_EACH_CLASS:
            # A class that is never predicted has no precision. It scores 0, so that the search can go on.
            scores = np.nan_to_num(
                [getattr(each, _OF_EACH_CLASS[self._measure]) for each in measures.per_class]
            )
            if self._positive:
                return float(scores[self._positive].mean())
            return float(np.average(scores, weights=self._tests.data.class_weights()))
        if self._measure == "corr-coeff":
            return float(np.nan_to_num(measures.correlation or 0.0))
        error = getattr(measures, self._measure)
        return math.inf if math.isnan(error) else error
