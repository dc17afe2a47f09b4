"""Figures and lines that are said to be Weka's were recorded from Weka 3.9.7."""

import itertools
import json

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.data.fold_keys import FoldKeys
from explorer.evaluation.selection.ibk_tests import IBkTests
from explorer.evaluation.selection.j48_tests import J48Tests
from explorer.evaluation.selection.naive_bayes_tests import NaiveBayesTests
from explorer.evaluation.selection.subset_tests import SubsetTests
from tests.support import sample, sample_path, table

IRIS = str(sample_path("iris"))


@pytest.mark.parametrize(
    ("name", "evaluator", "search", "numbers", "merit", "evaluated"),
    [
        ("labor", "CfsSubsetEval", "BestFirst", [2, 3, 5, 11, 12, 13, 14], 0.363, 114),
        ("iris", "CfsSubsetEval -L", "BestFirst -D 0", [3, 4], 0.887, 17),
        ("iris", "CfsSubsetEval", "BestFirst -D 2 -P 1,2 -N 3", [3, 4], 0.887, 29),
        ("iris", "WrapperSubsetEval -B weka.classifiers.trees.J48", "BestFirst", [4], 0.947, 11),
        ("iris", "WrapperSubsetEval -E rmse -B NaiveBayes", "GreedyStepwise", [3, 4], -0.137, None),
        ("iris", "WrapperSubsetEval -E auprc -B NaiveBayes", "GreedyStepwise", [3, 4], 0.995, None),
    ],
)
def test_subsets_are_wekas(name, evaluator, search, numbers, merit, evaluated):
    run = explorer.select(sample(name), evaluator, search)
    assert [j + 1 for j in run.chosen.attributes] == numbers
    assert run.merit == pytest.approx(merit, abs=5e-4)
    assert evaluated in (None, run.chosen.path.evaluated)


@pytest.mark.parametrize(
    ("name", "evaluator", "search", "lines"),
    [
        ("iris", "ReliefFAttributeEval", "Ranker", [" 0.376  4 petalwidth", " 0.14   1 sepallength"]),
        ("cpu", "ReliefFAttributeEval -W -M 20", "Ranker", [" 0.107805  4 CACH", "-0.002016  1 MYCT"]),
        ("labor", "ReliefFAttributeEval -W", "Ranker", [" 0.18286   2 wage-increase-first-year"]),
        ("iris", "OneRAttributeEval", "Ranker", ["95.333  4 petalwidth", "72      1 sepallength"]),
        ("iris", "OneRAttributeEval -D", "Ranker", ["96      4 petalwidth"]),
        ("iris", "CFS", "GreedyStepwise -R", [" 0.887  3 petallength", "Selected attributes: 4,3,1,2 : 4"]),
        ("labor", "InfoGain", "Ranker -T 0.1 -P 1", ["Selected attributes: 2,3,11,14,16,12 : 6"]),
        ("labor", "InfoGain", "Ranker", ["Selected attributes: 2,3,11,14,16,12,13,9,7,5,15,4,10,8,6,1 : 16"]),
    ],
)
def test_rankings_are_wekas(name, evaluator, search, lines):
    report = explorer.selection_report(explorer.select(sample(name), evaluator, search))
    assert set(lines) <= set(report.splitlines())


def test_relief_finds_attributes_that_matter_only_together():
    a, b, noise = np.random.default_rng(1).integers(0, 2, (3, 200))
    data = table({"noise": noise, "a": a, "b": b, "class": ["ny"[bit] for bit in a ^ b]})
    assert set(explorer.select(data, "ReliefF", "Ranker -T 0.2").selected) == {"a", "b"}
    assert explorer.select(data, "InfoGain", "Ranker -T 0.2").selected == []


@pytest.mark.parametrize("evaluator", ["ReliefF", "Wrapper -B NaiveBayes", "OneRAttributeEval"])
def test_rows_without_weight_have_no_say(evaluator):
    labels = list("ab") * 30
    weights = np.repeat([1.0, 0.0], [20, 40])
    data = table(
        {"heavy": labels[:20] + ["a"] * 40, "light": ["a"] * 20 + labels[20:], "class": labels}, weights
    )
    assert explorer.select(data, evaluator).selected[0] == "heavy"
    assert explorer.select(data.with_weights(1 - weights), evaluator).selected[0] == "light"


@pytest.mark.parametrize(
    ("fast", "spec"),
    [
        *((NaiveBayesTests, f"NaiveBayes {options}") for options in ("", "-K", "-D")),
        *(
            (J48Tests, f"J48 {options}")
            for options in ("", "-U -A", "-B -S -M 5", "-O -doNotMakeSplitPointActualValue")
        ),
    ],
)
@pytest.mark.parametrize(
    ("name", "subset"), [("labor", [1, 4, 6, 10, 13]), ("glass", [0, 2, 5]), ("iris", [])]
)
def test_fast_paths_predict_as_the_learner_does(fast, spec, name, subset):
    data = sample(name).take(slice(3, None))
    data = data.with_weights(np.random.default_rng(1).integers(1, 3, len(data)))
    assert_same_predictions(fast, explorer.learner(spec), data, subset)


@pytest.mark.parametrize("k", [1, 4, 100])
@pytest.mark.parametrize(
    ("name", "subset"), [("labor", [3, 4, 7, 13]), ("glass", [0, 2, 7]), ("vote", [1, 3])]
)
def test_the_fast_path_of_ibk_finds_the_same_neighbours(k, name, subset):
    assert_same_predictions(
        IBkTests, explorer.learner(f"IBk -K {k}"), sample(name).take(slice(3, None)), subset
    )


def assert_same_predictions(fast, learner, data, subset):
    assert fast.applies(learner, data, 3)
    both = (kind(learner, data, 3, 7, Progress()).predictions(subset) for kind in (fast, SubsetTests))
    for quick, plain in itertools.islice(zip(*both, strict=True), 2):
        assert quick.distribution == pytest.approx(plain.distribution, abs=1e-9)
        assert (quick.predicted == plain.predicted).all() and (quick.row_ids == plain.row_ids).all()


def test_a_tree_that_outgrows_the_fast_paths_tables_is_grown_plainly(monkeypatch):
    monkeypatch.setattr("explorer.learners.trees.j48_on_subsets.SPACE_PER_ROW", 1)
    assert_same_predictions(J48Tests, explorer.learner("J48"), sample("labor"), list(range(16)))


@pytest.mark.parametrize("learner", ["NaiveBayes", "J48", "IBk", "OneR"])
def test_the_wrapper_keeps_groups_together(learner):
    """`person` gives the class away, but only to a learner that has seen the same person."""
    people = np.arange(120) // 10
    data = table({"person": [f"p{each}" for each in people], "class": ["ab"[each % 2] for each in people]})
    grouped = data.with_fold_keys(FoldKeys("groups", people.astype(np.int32)))
    merit = explorer.select(data, f"Wrapper -B {learner}").merit
    assert merit == 1 and explorer.select(grouped, f"Wrapper -B {learner}").merit < 0.6


@pytest.mark.parametrize(
    ("evaluator", "search"),
    [
        ("ReliefF -K 3", "Ranker -N 2 -P 2"),
        ("CFS", "GreedyStepwise -R -N 3"),
        ("Wrapper -B J48 -- -M 5", "BestFirst -N 1"),
    ],
)
def test_the_step_and_the_learner_select_as_the_run_does(evaluator, search):
    data = sample("labor")
    run = explorer.select(data, evaluator, search)
    steps = explorer.recipe(run.step.spec)
    assert [a.name for a in steps.fit(data).data.attributes] == [*run.selected, "class"]
    learner = explorer.learner(f'AttributeSelectedClassifier -E "{evaluator}" -S "{search}" -W NaiveBayes')
    by_recipe = explorer.cross_validate(explorer.learner("NaiveBayes"), data, folds=2, recipe=steps)
    by_learner = explorer.cross_validate(learner, data, folds=2)
    assert by_learner.predictions.distribution == pytest.approx(by_recipe.predictions.distribution)


def test_selecting_among_noise_does_not_flatter_the_meta_learner():
    noise = np.random.default_rng(2).normal(size=(300, 60))
    data = table({f"x{j}": column for j, column in enumerate(noise)} | {"class": list("ab") * 30})
    learner = explorer.learner('AttributeSelectedClassifier -E Correlation -S "Ranker -N 10" -W NaiveBayes')
    chosen_first = explorer.select(data, "Correlation", "Ranker -N 10").chosen.attributes
    leaked = explorer.cross_validate(learner.learner, data.select([*chosen_first, 300]))
    assert explorer.cross_validate(learner, data).accuracy < 0.6 < 0.7 < leaked.accuracy


def test_wekas_command_prints_wekas_table_of_folds(capsys):
    assert main(["weka.attributeSelection.InfoGainAttributeEval", "-i", IRIS, "-x", "10", "-n", "2"]) == 0
    assert capsys.readouterr().out.strip().splitlines()[-7:-3] == [
        "=== Attribute selection 10 fold cross-validation (stratified), seed: 2 ===",
        "",
        "average merit      average rank  attribute",
        " 1.413 +- 0.032    1.2 +- 0.4    3 petallength",
    ]


def test_the_command_gives_json(capsys):
    assert main(["select", IRIS, "--evaluator", "CfsSubsetEval", "--folds", "5", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["selected"] == ["petallength", "petalwidth"]
    assert [each["times_chosen"] for each in found["across_folds"].values()] == [0, 0, 5, 5]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--evaluator", "CFS", "--search", "Ranker"], "search with BestFirst or GreedyStepwise"),
        (["--evaluator", "ReliefF", "--search", "BestFirst"], "search with Ranker"),
        (["--evaluator", "Wrapper -E corr-coeff"], "choose another measure"),
        (["--evaluator", "Wrapper -B LinearRegression"], "needs a numeric class"),
        (["--evaluator", "CFS", "--search", "BestFirst -P 9"], "no attribute 9"),
        (["--evaluator", "CFS", "--folds", "151"], "151 folds need"),
        (["--evaluator", "CFS", "--seed", "2"], "needs --folds"),
    ],
)
def test_the_command_explains_a_mistake(capsys, words, message):
    assert main(["select", IRIS, *words]) == 2
    assert message in capsys.readouterr().err
