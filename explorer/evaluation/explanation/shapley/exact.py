"""Which models have exact Shapley values, and of what score."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from explorer.core.arrays import Floats, Ints
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.sparse import sparse_columns
from explorer.evaluation.explanation.shapley.boosted_trees import BoostedScores
from explorer.evaluation.explanation.shapley.game import Game, Shares, for_all_classes, players_after
from explorer.evaluation.explanation.shapley.linear import LinearShapley
from explorer.evaluation.explanation.shapley.links import as_log_odds, through_exponential, through_softmax
from explorer.evaluation.explanation.shapley.trees import AveragedTrees, classifies_every_row
from explorer.learners.base import Model
from explorer.learners.bayes.multinomial import MultinomialModel, known_counts
from explorer.learners.boosting.model import BoostedModel
from explorer.learners.ensembles.bagging import BaggingModel
from explorer.learners.functions.design_matrix import InputModel
from explorer.learners.functions.linear_regression import LinearRegressionModel
from explorer.learners.functions.logistic import LogisticModel
from explorer.learners.functions.simple_linear_regression import SimpleLinearModel
from explorer.learners.functions.sparse_design import Design, SparseDesign
from explorer.learners.functions.svm.model import SMOModel
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.structure.nodes import SUBSET
from explorer.learners.wrappers.log_class import LogClassModel

_TRAINING_ROWS = "the training rows"


class Method(Protocol):
    def shares(self, rows: Dataset, progress: Progress) -> Shares: ...


def _unchanged(scores: Shares) -> Shares:
    return scores


@dataclass(frozen=True, eq=False)
class Exact:
    """Exact Shapley values of a model's prediction, or of a score from which the prediction follows."""

    method: Method
    data: Dataset
    """The game's rows, as `method` takes them."""
    compared_with: str
    score: str | None = None
    """The name of the score. None if it is the prediction."""
    to_prediction: Callable[[Shares], Shares] | None = _unchanged
    """None if the prediction is a step, such as a vote. It has no slope, and so must be sampled."""
    to_raw: Callable[[Shares], Shares] = _unchanged
    """From the method's outputs to a score for each class."""

    @property
    def description(self) -> str:
        of_score = f" of {self.score}" if self.score else ""
        return f"Exact Shapley values{of_score}, compared with {self.compared_with}."


def exact_method(game: Game, progress: Progress) -> Exact | None:
    """None if the model has no exact method, or if a step of its recipe mixes players."""
    model = game.model
    if not game.is_conformed:
        return None
    if trees := _averaged_trees(model):
        return Exact(AveragedTrees(game, trees, progress), game.data, _TRAINING_ROWS)
    if isinstance(model, BoostedModel):
        method: Method = BoostedScores(game, model, progress)
        if len(model.classes):
            return _with_softmax(method, game, model.classes, _TRAINING_ROWS)
        return Exact(method, game.data, _TRAINING_ROWS)
    if isinstance(model, LinearRegressionModel):
        return Exact(_linear(game, model, model.weights[None], [model.mean]), game.data, _TRAINING_ROWS)
    if isinstance(model, LogisticModel):
        weights = np.vstack([model.weights, np.zeros(len(model.inputs))])
        method = _linear(game, model, weights, [*model.intercepts, 0])
        return _with_softmax(method, game, model.present, _TRAINING_ROWS)
    if isinstance(model, SimpleLinearModel):
        return _simple_line(game, model)
    if isinstance(model, MultinomialModel):
        return _multinomial(game, model)
    if isinstance(model, SMOModel) and model.machines.is_linear and len(model.machines) == 1:
        return _linear_machine(game, model)
    if isinstance(model, LogClassModel):
        return _log_class(game, model, progress)
    return None


def _averaged_trees(model: Model) -> list[TreeModel]:
    """The trees whose average is the prediction, if there are such, and each test reads one attribute."""
    members = model.models if isinstance(model, BaggingModel) else (model,)
    # A tree that predicts in its own way, as M5P's does with equations, is left out.
    trees = [
        m for m in members if isinstance(m, TreeModel) and type(m).distribution is TreeModel.distribution
    ]
    if len(trees) < len(members) or any((tree.tree.kind > SUBSET).any() for tree in trees):
        return []
    # An ensemble leaves out a member that has no answer for a row, so its average is not a plain sum.
    return trees if members == (model,) or all(map(classifies_every_row, trees)) else []


def _linear(game: Game, model: InputModel, weights: Floats, intercepts: list[float]) -> LinearShapley:
    """The reference is 0, which is the training mean of a standardised input."""
    inputs, reference = model.inputs, np.zeros(len(model.inputs))
    players = players_after(inputs.steps, game.players)[inputs.columns]
    return LinearShapley(inputs.matrix, weights, np.array(intercepts), reference, players, game.player_count)


def _simple_line(game: Game, model: SimpleLinearModel) -> Exact:
    """The one input is the prediction itself, because a missing value has a prediction of its own."""
    line = model.line
    method = LinearShapley(
        lambda rows, progress: model.distribution(rows, progress).T,
        np.ones((1, 1)),
        np.zeros(1),
        np.array([line.height if line else model.mean]),
        game.players[[line.attribute if line else model.schema.chosen_class]],
        game.player_count,
    )
    return Exact(method, game.data, _TRAINING_ROWS)


def _multinomial(game: Game, model: MultinomialModel) -> Exact:
    words, counts = list(model.schema.predictors), model.counts
    zeros = np.zeros(len(words))

    def word_counts(rows: Dataset, progress: Progress) -> Design:
        return SparseDesign(known_counts(sparse_columns(rows, words)), zeros)

    weights, intercepts = np.log(counts.likelihoods).T, np.log(counts.prior)
    method = LinearShapley(word_counts, weights, intercepts, zeros, game.players[words], game.player_count)
    return _with_softmax(method, game, np.arange(len(intercepts), dtype=np.int32), "a text with no words")


def _linear_machine(game: Game, model: SMOModel) -> Exact:
    """The model keeps no means of its inputs, but it replaces missing values by the means and modes."""
    weights, bias = model.machines.vectors[:, 0], float(model.machines.biases[0])
    missing = Dataset.build(model.schema, np.full((len(model.schema.attributes), 1), np.nan))
    reference = model.inputs.matrix(missing, Progress())[:, 0]
    method = replace(_linear(game, model, np.array([-weights, weights]), [-bias, bias]), reference=reference)
    to_raw = functools.partial(for_all_classes, model.present, model.schema.class_count, -np.inf)
    return Exact(method, game.data, "the training means and modes", "the machine's output", None, to_raw)


def _log_class(game: Game, model: LogClassModel, progress: Progress) -> Exact | None:
    preparing, rest = progress.split(2)
    inner = game.inner(preparing)
    exact = exact_method(inner, rest) if inner else None
    if exact is None or exact.score is not None:
        return None
    to_prediction = functools.partial(through_exponential, offset=model.logarithm.offset)
    return replace(exact, score="the logarithm of the class", to_prediction=to_prediction)


def _with_softmax(method: Method, game: Game, present: Ints, compared_with: str) -> Exact:
    """`method` explains a score for each of the classes `present`. The others are never predicted."""
    count = game.model.schema.class_count
    return Exact(
        method,
        game.data,
        compared_with,
        "the log odds" if len(present) == 2 else "the classes' scores",
        lambda scores: for_all_classes(present, count, 0, through_softmax(scores)),
        lambda scores: for_all_classes(present, count, -np.inf, as_log_odds(scores)),
    )
