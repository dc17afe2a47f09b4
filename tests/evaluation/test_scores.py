"""The choice of score and of the class of interest. scikit-learn's metrics are the oracle."""

import json
from functools import partial

import numpy as np
import pytest
from sklearn import metrics

import explorer
from explorer.cli import main
from explorer.core.system.files import resource
from explorer.evaluation.scores.ranking import NOMINAL_SCORES, NUMERIC_SCORES
from explorer.presentation.reports.reproduce import command_words, python_script
from tests.support import sample, table

CHURN = resource("lessons") / "churn.arff"
BAYES, LOGISTIC, ZERO_R = map(explorer.learner, ("NaiveBayes", "Logistic", "ZeroR"))
ORACLES = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "f1": metrics.f1_score,
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "auc": metrics.roc_auc_score,
    "log-loss": metrics.log_loss,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "r2": metrics.r2_score,
}


@pytest.fixture(scope="module")
def churn():
    return explorer.load(CHURN)


@pytest.mark.parametrize("name", ORACLES)
def test_each_score_agrees_with_scikit_learn_on_weighted_rows(name):
    data = sample("cpu" if name in NUMERIC_SCORES else "diabetes")
    data = data.with_weights(np.random.default_rng(1).uniform(0.5, 2, len(data)))
    learner = explorer.learner("LinearRegression") if name in NUMERIC_SCORES else LOGISTIC
    run = explorer.cross_validate(learner, data, scoring=name)
    tested = run.predictions
    guesses = tested.distribution[:, 1] if name in ("auc", "log-loss") else tested.predicted

    def expected(rows):
        return ORACLES[name](tested.actual[rows], guesses[rows], sample_weight=tested.weights[rows])

    assert run.score == pytest.approx(expected(slice(None)))
    if name == "r2":  # each fold is set against the variance of all the rows
        assert np.average(run.fold_scores, weights=run.fold_weights) == pytest.approx(run.score)
    else:
        assert run.fold_scores == pytest.approx([expected(tested.fold == fold) for fold in range(10)])


def test_many_classes_are_averaged_unless_one_is_named():
    run = explorer.cross_validate(BAYES, sample("glass"), scoring="f1")
    f1 = partial(metrics.f1_score, run.predictions.actual, run.predictions.predicted)
    assert (run.score, run.criterion.name) == (pytest.approx(f1(average="macro")), "mean F1")
    named = run.rescored(explorer.Scoring("f1", run.labels[1]))
    assert named.score == pytest.approx(f1(average=None)[1])
    assert named.score_text.endswith(f"F1 for {run.labels[1]}")


def test_baselines_are_what_no_skill_gives_even_when_each_row_is_left_out(churn):
    few = churn.take(slice(100))
    share = few.target.mean()
    run = explorer.evaluate(BAYES, few, explorer.LeaveOneOut(), scoring=explorer.Scoring(threshold=0.1))
    expected = {
        "auc": 0.5,
        "balanced-accuracy": 0.5,
        "precision": share,
        "f1": 2 * share / (1 + share),
        "recall": run.predictions.predicted.mean(),
    }
    for name, score in expected.items():
        rescored = run.rescored(run.scoring.replace(score=name))
        assert (rescored.baseline.score, rescored.spread) == (pytest.approx(score), None)


def test_rescoring_gives_what_a_new_run_gives(churn):
    scoring = explorer.Scoring("Log loss", "stays")
    again, afresh = (
        explorer.evaluate(BAYES, churn).rescored(scoring),
        explorer.evaluate(BAYES, churn, scoring=scoring),
    )
    assert again.headline == afresh.headline
    with pytest.raises(explorer.OptionError, match="make a new run"):
        again.rescored(explorer.Scoring(threshold=0.2))


def test_the_verdict_is_fair_to_a_model_that_finds_the_rare_class(churn):
    def warning(learner, **scoring):
        return explorer.evaluate(learner, churn, scoring=explorer.Scoring(**scoring)).headline.warning

    assert "but it finds 72.2 % of the class leaves, with an AUC of 0.754" in warning(
        LOGISTIC, threshold=0.08
    )
    assert warning(ZERO_R, threshold=0.01).startswith("Worse than the baseline")
    assert warning(explorer.learner("J48")) == "It never predicts the class leaves."
    assert warning(LOGISTIC).endswith("It finds none of the rare class leaves.")


def test_sweeps_and_comparisons_go_by_the_chosen_score(churn):
    tree, logistic = (
        explorer.cross_validate(each, churn, scoring="auc") for each in (explorer.learner("J48"), LOGISTIC)
    )
    assert tree.accuracy > logistic.accuracy
    verdict = explorer.compare(tree, logistic)
    assert verdict.significant and verdict.words.startswith("Logistic beats J48 by 0.278 in AUC for leaves")
    assert "different scores" in explorer.compare(tree.rescored("f1"), logistic).words

    by_loss = tree.rescored("log-loss").testbed
    swept = explorer.sweep(explorer.learner("IBk"), by_loss, "KNN", values=[1, 60])
    assert swept.best.score == min(point.score for point in swept.points) == swept.points[1].score
    assert explorer.nested_score(swept, by_loss).measures.score == pytest.approx(swept.best.score)
    assert explorer.learning_curve(LOGISTIC, logistic.testbed)[-1].score == logistic.score


@pytest.mark.parametrize("name", ["diabetes", "iris"])
def test_logistic_gives_the_odds_of_the_class_of_interest(name):
    data = sample(name)
    first, *_, last = data.schema.class_attribute.labels
    usual = explorer.cross_validate(LOGISTIC, data, 2)
    named = usual.rescored(explorer.Scoring(positive=last))
    assert last not in str(usual.model) and first not in str(named.model)
    assert named.core_model.equation(0).slopes == pytest.approx(-np.array(usual.model.equation(0).slopes))
    assert named.model.predict_proba(data) == pytest.approx(usual.model.predict_proba(data))


@pytest.mark.parametrize("name", [*NOMINAL_SCORES, *NUMERIC_SCORES])
def test_a_class_that_never_varies_breaks_no_score(name):
    data = table({"x": [1, 2, 3, 4], "y": [5.0] * 4 if name in NUMERIC_SCORES else ["a"] * 4})
    costs = explorer.Costs("[0]") if name == "cost" else None
    run = explorer.evaluate(ZERO_R, data, explorer.CrossValidation(2), costs=costs, scoring=name)
    assert np.isnan(run.score) == (name in ("auc", "r2"))
    assert run.score_text in explorer.report(run)


@pytest.mark.parametrize(
    ("name", "choices", "words"),
    [
        ("iris", {"score": "luck"}, "no score 'luck': choose from accuracy"),
        ("iris", {"score": "r2"}, "does not suit class, which is nominal"),
        ("cpu", {"score": "auc"}, "choose from rmse, mae, r2"),
        ("cpu", {"threshold": 0.3}, "need a nominal class"),
        ("iris", {"positive": "rose"}, "no label 'rose': choose from Iris-setosa"),
        ("iris", {"threshold": "nan"}, "from 0 to 1"),
        ("iris", {"threshold": "cost"}, "needs a cost matrix"),
    ],
)
def test_a_choice_that_does_not_fit_is_refused(name, choices, words):
    with pytest.raises(explorer.UserError, match=words):
        explorer.cross_validate(ZERO_R, sample(name), scoring=explorer.Scoring(**choices))


def test_the_command_and_the_script_repeat_a_run(churn, capsys):
    run = explorer.evaluate(BAYES, churn, scoring=explorer.Scoring("f1", "leaves", "f1"))
    words = [*command_words(run, CHURN)[1:], "--no-checks"]
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert f"Predicting customer: {run.score_text}" in printed and "Class:        customer" in printed
    main([*words, "--json"])
    fields = json.loads(capsys.readouterr().out)
    assert (fields["score"], fields["threshold"], fields["positive"]) == (run.f1, run.threshold, "leaves")
    exec(python_script(run, CHURN), {})
    assert run.headline.figures in capsys.readouterr().out
