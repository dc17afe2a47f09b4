"""Small jobs on the samples that together call every kernel that a user will need."""

import contextlib
import functools
from collections.abc import Callable

import numpy as np

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.core.system.files import resource
from explorer.data.dataset import Dataset
from explorer.data.summary import histogram
from explorer.evaluation.explanation.contributions import explain
from explorer.evaluation.run import Run, cross_validate
from explorer.filters.registry import FILTERS, recipe
from explorer.filters.selection.evaluators import EVALUATORS
from explorer.formats.reading import load, read_text
from explorer.learners.registry import FAMILIES, LEARNERS, learner
from explorer.presentation.attribute_overview import statistics, worth
from explorer.presentation.boundary.scene import BoundaryRequest, Scene
from explorer.presentation.plots.cloud import Cloud
from explorer.presentation.tree.layout import tidy_positions
from explorer.workspace.startup import large_data

Task = Callable[[], object]

_SAMPLES = ("iris", "weather.nominal", "labor", "cpu")
"""Numeric attributes, nominal ones, both kinds with missing values, and a numeric class."""
_LEARNER_VARIANTS = (
    "IBk -K 3 -X",
    "SMO -M -K RBFKernel",
    "CART -combine 2",
    "OptimalTree -depth 3 -M 10",
    "GradientBoosting",
)
_FILTER_VARIANTS = (
    "Discretize -F",
    "Resample -no-replacement -Z 50",
    *(f"SelectAttributes -E {name}" for name in EVALUATORS.modules),
    *(f'SelectAttributes -E "WrapperSubsetEval -B {name}"' for name in ("J48", "IBk", "NaiveBayes")),
)
QUICK_OPTIONS = {
    "MultilayerPerceptron": "-N 1",
    "RandomForest": "-I 2",
    "Bagging": "-I 2",
    "EM": "-N 2",
    "Auto": "-tries 2",
    "GradientBoosting": "-I 3",
    "NeuralNetwork": "-steps 2",
}
"""These shorten a learner's work, and leave it the same kernels."""


def first_learner() -> list[Task]:
    """The kernels that take longest to compile before the first result."""
    return [lambda: learner("J48").fit(_sample("diabetes"))]


def first_views() -> list[Task]:
    """The other kernels of the first result. These jobs grow no tree."""
    return [
        lambda: _draw_boundary(classify("ZeroR", "diabetes", Progress())),
        lambda: classify("UserTree", "diabetes", Progress()),
        lambda: tidy_positions(np.array([-1, 0, 0], np.int32), np.ones(3)),
    ]


def opening_data() -> list[Task]:
    return [
        lambda: read_text("x,class\n1,a\n2,b\n"),
        *(functools.partial(_describe, name) for name in _SAMPLES),
    ]


def everything_else() -> list[Task]:
    """Default options come first, since users will wait for those soonest."""
    learners = [quick(name) for name in LEARNERS.modules]
    others = [quick(name) for family in FAMILIES[1:] for name in family.modules]
    filters = (*FILTERS.modules, *_FILTER_VARIANTS)
    return [
        *(functools.partial(_use_learner, spec) for spec in (*learners, *_LEARNER_VARIANTS)),
        *(functools.partial(_use_filter, spec) for spec in filters),
        *(functools.partial(_fit, spec) for spec in others),
        *(functools.partial(_try_each_option, spec) for spec in (*learners, *others)),
        *large_data.tasks(_sample("diabetes")),
    ]


def quick(name: str) -> str:
    return f"{name} {QUICK_OPTIONS.get(name, '')}"


def classify(spec: str, sample: str, progress: Progress) -> Run:
    return cross_validate(LEARNERS.parse(spec), _sample(sample), folds=2, progress=progress)


@functools.cache
def _sample(name: str) -> Dataset:
    return load(resource("samples", f"{name}.arff"))


def _on_each_sample(use: Callable[[str], object]) -> None:
    for name in _SAMPLES:
        with contextlib.suppress(UserError):  # few schemes suit them all
            use(name)


def _describe(name: str) -> None:
    data = _sample(name)
    histogram(data, 0, data.schema.class_index)
    statistics(data, 0, Progress())
    worth(data, Progress())


def _use_learner(spec: str) -> None:
    def use(name: str) -> None:
        run = classify(spec, name, Progress())
        run.core_model.working(run.training_data, Progress())
        run.core_model.explain(run.training_data.take(slice(1)), Progress())
        explain(run.model, run.data, slice(1), samples=2)
        _draw_boundary(run)

    _on_each_sample(use)


def _use_filter(spec: str) -> None:
    _on_each_sample(lambda name: recipe(spec).fit(_sample(name)))


def _fit(spec: str) -> None:
    _on_each_sample(lambda name: learner(spec).fit(_sample(name)))


def _draw_boundary(run: Run) -> None:
    data = run.training_data
    Scene.of(BoundaryRequest(run, Cloud.of(data, 0, 1, data.schema.class_index), (0, 1)), None, Progress())


def _try_each_option(spec: str) -> None:
    """Turn each switch and make each choice, one at a time."""
    scheme = learner(spec)
    for declared in scheme.parameters():
        values = [choice.value for choice in declared.choices]
        for value in [not declared.default] if declared.kind == "switch" else values:
            with contextlib.suppress(UserError):
                _fit(str(scheme.replace(**{declared.field: value})))
