"""Ten-fold cross-validation gives the figures that were recorded from Weka 3.9.7."""

import json
from pathlib import Path

import pytest

import explorer
from tests.support import sample

CASES = json.loads(Path(__file__).with_name("weka_figures.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['learner']} on {case['data']}")
def test_the_figures_are_wekas(case):
    expected = dict(case)
    learner, data = explorer.learner(expected.pop("learner")), sample(expected.pop("data"))
    run = explorer.cross_validate(learner, data, folds=10, seed=expected.pop("seed"))
    assert {name: getattr(run, name) for name in expected} == pytest.approx(expected, rel=1e-6, abs=1e-6)
