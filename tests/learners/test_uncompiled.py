"""With NUMBA_DISABLE_JIT=1, kernels run as plain Python, for a debugger, and give the same answers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer.filters.registry import FILTERS
from explorer.learners.registry import LEARNERS
from tests.support import quick, sample, suitable_samples

LEARNED_STEPS = [step.scheme_name() for step in FILTERS.classes() if step.learns]
LEARNED_STEPS[LEARNED_STEPS.index("AddClassification")] += " -classification"
OTHERS = {"SimpleKMeans": "weather.numeric", "EM -N 2": "labor", "Apriori": "contact-lenses"}
CASES = [name for name in (*LEARNERS.modules, *LEARNED_STEPS, *OTHERS) if name != "Auto"]
"""Auto only runs other learners."""


def result_of(name):
    """Numbers or text that depend on all the kernels that it calls."""
    if name in OTHERS:
        return str(explorer.learner(name).fit(sample(OTHERS[name])))
    if name in LEARNED_STEPS:
        return explorer.recipe(name).fit(sample("labor")).data.values.ravel().tolist()
    learner = quick(LEARNERS.find(name))
    learner = learner.replace(iterations=2) if "iterations" in learner.values() else learner
    learner = learner.replace(epochs=2) if "epochs" in learner.values() else learner
    learner = learner.replace(steps=15) if "steps" in learner.values() else learner
    tables = [sample(each).take(slice(0, 120, 2)) for each in suitable_samples(learner)]
    runs = [explorer.cross_validate(learner, data, folds=2) for data in tables]
    return [number for run in runs for number in run.predictions.distribution.ravel().tolist()]


@pytest.fixture(scope="module")
def uncompiled():
    command = [sys.executable, "-W", "ignore", "-m", "tests.learners.test_uncompiled"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    root = Path(__file__).parents[2]
    return json.loads(subprocess.check_output(command, env=environment, cwd=root))


@pytest.mark.parametrize("name", CASES)
def test_uncompiled_kernels_give_the_same_answer(uncompiled, name):
    expected = result_of(name)
    assert expected
    if isinstance(expected, str):
        assert uncompiled[name] == expected
    else:
        np.testing.assert_allclose(
            uncompiled[name], expected, rtol=1e-6, atol=1e-4 if name == "NeuralNetwork" else 1e-6
        )


if __name__ == "__main__":
    print(json.dumps({name: result_of(name) for name in sys.argv[1:] or CASES}))
