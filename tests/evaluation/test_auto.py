"""Auto. Most tests count tries in place of seconds, so that a slow computer gives the same answers."""

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.core.system.files import resource
from explorer.core.system.threads import thread_limit
from explorer.data.fold_keys import FoldKeys
from explorer.data.generated import Generated
from explorer.evaluation.auto.blend import least_squares_weights
from explorer.evaluation.auto.candidates import families
from explorer.evaluation.auto.search import Search
from tests.support import sample, table


def test_it_beats_the_simple_learners_on_a_curved_boundary():
    training, test = (Generated("spiral", 400, 0.04, seed).dataset() for seed in (1, 2))
    runs = [
        explorer.evaluate(explorer.learner(spec), training, test_data=test)
        for spec in ("Auto -tries 18", "J48")
    ]
    assert runs[0].rmse < 0.75 * runs[1].rmse and "Logistic" not in runs[0].core_model.simplest


def test_on_noise_it_reports_chance_and_offers_no_model():
    random = np.random.default_rng(0)
    columns = {f"x{j}": random.random(300) for j in range(10)}
    data = table({**columns, "class": random.permutation(list("ab") * 150).tolist()})
    run = explorer.evaluate(explorer.learner("Auto -tries 14"), data, explorer.CrossValidation(3))
    assert abs(run.accuracy - 0.5) < 0.07 and run.core_model.simplest == "ZeroR"


def test_a_timed_run_is_repeated_exactly_from_its_note():
    data, test = sample("iris"), explorer.CrossValidation(3)
    first = explorer.evaluate(explorer.learner("Auto -time 0.3"), data, test)
    spec = next(note for note in first.notes if note.startswith("To repeat")).partition("use ")[2]
    with thread_limit(1):
        again = explorer.evaluate(explorer.learner(spec).replace(seconds=1e-3), data, test)
    np.testing.assert_array_equal(again.predictions.distribution, first.predictions.distribution)
    assert str(again.model) == str(first.model)


def test_it_follows_the_tests_score():
    run = explorer.evaluate(
        explorer.learner("Auto -tries 8"), sample("diabetes"), explorer.PercentageSplit(), scoring="auc"
    )
    scores = [float(standing.score) for standing in run.core_model.standings]
    assert run.core_model.score_name == "AUC" and scores == sorted(scores, reverse=True)
    assert float(run.core_model.blend_score) >= scores[0]


def test_its_own_folds_follow_groups():
    random, groups = np.random.default_rng(0), np.arange(400) // 10
    data = table(
        {"x": groups + random.random(400) / 9, "class": random.choice(list("ab"), 40)[groups].tolist()}
    )
    best = []
    for keys in (None, FoldKeys.of_groups(data.row_ids, groups * 1.0)):
        best.append(
            float(explorer.learner("Auto -tries 9").fit(data.with_fold_keys(keys)).standings[0].score[:-2])
        )
    assert best[0] > 95 and best[1] < 80


def test_it_cuts_text_into_words():
    data = explorer.load(resource("lessons", "messages.arff"))
    run = explorer.evaluate(explorer.learner("Auto -tries 5"), data, explorer.PercentageSplit())
    assert (
        "StringToWordVector" in run.core_model.standings[0].spec and run.accuracy > run.baseline.score + 0.1
    )


def test_it_reads_texts_and_leaves_ids_alone(tmp_path):
    rows = "".join(f"K{n},'call me at {n}',{n % 7},{'ab'[n % 2]}\n" for n in range(40))
    header = (
        "@relation r\n@attribute id string\n@attribute note string\n@attribute x real\n@attribute c {a,b}"
    )
    (tmp_path / "notes.arff").write_text(f"{header}\n@data\n{rows}")
    data = explorer.load(tmp_path / "notes.arff")

    def steps(data):
        tried = [each.learner.parts() for family in families(data, 1) for each in family]
        return {parts["filter"].attributes for parts in tried if "filter" in parts}

    assert steps(data) == {("2",)}
    assert steps(explorer.recipe("Remove -R note").edit(data).data) == set()


@pytest.mark.parametrize("name", ["labor", "cpu"])
def test_every_candidate_runs_and_the_blend_is_saved(name, tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.evaluation.auto.search._FEWEST_ROWS_FOR_ONE_FOLD", 40)
    data = sample(name).take(slice(40))
    search = Search(data, 1, Progress())
    while not search.is_finished:
        search.try_next(Progress())
    kinds = {trial.candidate.learner.scheme_name() for trial in search.trials}
    assert len(search.trials) == search.tries and kinds > {
        "KernelRidge",
        "NeuralNetwork",
        "RandomForest",
        "IBk",
    }
    model = explorer.learner("Auto -tries 16").fit(data)
    explorer.save_model(model, tmp_path / "m.fantail-model")
    np.testing.assert_array_equal(
        explorer.load_model(tmp_path / "m.fantail-model").predict(data), model.predict(data)
    )


def test_a_search_that_is_ended_at_once_still_gives_a_model_and_an_honest_score():
    progress = Progress()
    progress.finish_early()
    run = explorer.evaluate(
        explorer.learner("Auto"), sample("iris"), explorer.CrossValidation(repeats=2), progress=progress
    )
    assert len(run.predictions) == 15 and len(run.model.predict(sample("iris"))) == 150
    assert "only 1 fold" in " ".join(run.notes)


def test_the_blend_leaves_out_a_bad_model_and_averages_good_ones():
    errors = np.random.default_rng(0).normal(size=(3, 5000)) * [[1], [1], [9]]
    np.testing.assert_allclose(
        least_squares_weights(errors @ errors.T / 5000, 5000), [0.5, 0.5, 0], atol=0.05
    )


@pytest.mark.parametrize(
    "spec",
    [
        "NeuralNetwork -steps 2000",
        "KernelRidge -G 4",
        "KernelRidge -G 4 -centres 100",
        "RandomForest -random-cuts",
    ],
)
def test_a_candidate_learns_a_smooth_surface(spec):
    x, y = np.random.default_rng(0).uniform(-2, 2, (2, 800))
    data = table({"x": 1000 * x, "y": y, "z": np.sin(2 * x) + x * y})
    assert explorer.cross_validate(explorer.learner(spec), data, folds=2).r2 > 0.93
