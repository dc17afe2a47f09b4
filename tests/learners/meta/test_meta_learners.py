"""Vote, Stacking, CostSensitiveClassifier and ClassificationViaRegression."""

import dataclasses

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError, OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.data.fold_keys import FoldKeys
from explorer.evaluation.tuning.parameter_axes import sweepable
from explorer.learners.meta.combination_rules import combined_numbers, combined_probabilities
from explorer.learners.meta.cost_sensitive import class_factors
from explorer.learners.nearest import nearest_learner
from explorer.learners.trees.j48 import J48
from explorer.presentation.reports.reproduce import command_words, python_script
from explorer.presentation.shown_model import ShownModel
from explorer.presentation.tree.source import Choice, find_tree, has_tree
from tests.support import fresh, sample, sample_path, table

FOUR = "-B J48 -B NaiveBayes -B OneR -B DecisionStump"
COSTS = 'CostSensitiveClassifier -cost-matrix "[0 1; 5 0]"'
WEKA_MEAN_ABSOLUTE_ERRORS = [
    ("labor", f"Vote {FOUR} -R AVG", 7, 0.203178543),
    ("labor", f"Vote {FOUR} -R PROD", 7, 0.188679245),
    ("labor", f"Vote {FOUR} -R MAJ", 7, 0.122807018),
    ("labor", f"Vote {FOUR} -R MIN", 7, 0.188679245),
    ("labor", f"Vote {FOUR} -R MAX", 7, 0.273610211),
    ("labor", "Stacking -B J48 -B DecisionStump -M J48 -X 5 -S 4", 2, 0.269285024),
    ("cpu", "Stacking -B LinearRegression -B DecisionStump -B ZeroR -M LinearRegression", 2, 38.964650528),
    ("iris", "ClassificationViaRegression", 2, 0.085389011),
    ("labor", 'CostSensitiveClassifier -cost-matrix "[0 2; 7 0]" -S 5 -W OneR', 5, 0.210526316),
    ("labor", 'CostSensitiveClassifier -cost-matrix "[0 2; 7 0]" -W NaiveBayes', 5, 0.078030376),
    ("labor", 'CostSensitiveClassifier -cost-matrix "[0 2; 7 0]" -M -W J48', 5, 0.210526316),
]


def fit(spec, name="diabetes"):
    return explorer.learner(spec).fit(sample(name))


def section(sections, title):
    return next(each for each in sections if each.title == title)


@pytest.mark.parametrize(("name", "spec", "seed", "error"), WEKA_MEAN_ABSOLUTE_ERRORS)
def test_wekas_figures(name, spec, seed, error):
    run = explorer.evaluate(explorer.learner(spec), sample(name), explorer.CrossValidation(seed=seed))
    assert run.mae == pytest.approx(error, abs=1e-7)


def test_a_configuration_copied_from_weka_is_read_and_written_again():
    vote = explorer.learner(
        'weka.classifiers.meta.Vote -S 1 -B "weka.classifiers.trees.J48 -C 0.1 -M 2" '
        r'-B "weka.classifiers.meta.Vote -B \"weka.classifiers.lazy.IBk -K 3\" -B ZeroR" -R MAJ'
    )
    assert vote.spec == r'Vote -B "J48 -C 0.1" -B "Vote -B \"IBk -K 3\" -B ZeroR" -R MAJ'
    assert explorer.learner(vote.spec) == vote


@pytest.mark.parametrize("members", [(), ("J48",) * 51, "J48", (3,), ("SimpleKMeans",), ("J48 -C 7",)])
def test_a_bad_list_of_members_is_refused(members):
    with pytest.raises(OptionError, match=r"^Vote: "):
        explorer.learner("Vote").replace(members=members)


def test_a_sweep_and_a_new_class_reach_each_member():
    vote = explorer.learner("Vote -B J48 -B IBk -B J48")
    axis = next(a for a in sweepable(vote) if a.path == ("members_3", "confidence"))
    assert axis.set_in(vote, 0.1).spec == 'Vote -B J48 -B IBk -B "J48 -C 0.1"'
    assert axis.value_in(vote) == 0.25 and axis.label.startswith("J48-3: ")
    assert nearest_learner(vote, sample("cpu").schema.class_attribute).spec == "Vote -B CART -B IBk -B CART"


def test_scikit_learn_reaches_each_member():
    wrapper = pytest.importorskip("explorer.sklearn").Classifier("Vote -B J48")
    wrapper.set_params(learner__members=["J48", "IBk"], learner__members_2__k=3, learner__members_1="OneR")
    assert wrapper.learner.spec == 'Vote -B OneR -B "IBk -K 3"'
    assert wrapper.get_params()["learner__members_2__k"] == 3
    with pytest.raises(OptionError, match="no parameter 'members_3__k'"):
        wrapper.set_params(learner__members_3__k=1)


@pytest.mark.parametrize(
    ("rule", "scores"),
    [("AVG", [1, 1]), ("PROD", [0.081, 0.049]), ("MAJ", [0, 1]), ("MIN", [0.3, 0.1]), ("MAX", [0.9, 0.7])],
)
def test_each_rule_leaves_out_a_member_that_does_not_classify(rule, scores):
    members = np.array([[[0.9, 0.1]], [[0.3, 0.7]], [[0.3, 0.7]], [[0, 0]]])
    assert combined_probabilities(rule, members)[0] == pytest.approx(np.divide(scores, sum(scores)))
    assert not combined_probabilities(rule, members[3:]).any()


@pytest.mark.parametrize(("rule", "expected"), [("AVG", 4), ("MIN", 1), ("MAX", 9), ("MED", 2)])
def test_each_rule_for_numbers_leaves_out_a_missing_prediction(rule, expected):
    members = np.array([9, np.nan, 1, 2]).reshape(4, 1, 1)
    assert combined_numbers(rule, members).item() == pytest.approx(expected)
    assert np.isnan(combined_numbers(rule, members[1:2]).item())


def test_a_vote_shows_each_members_prediction():
    model, row = fit("Vote -B J48 -B NaiveBayes -B OneR -R MAJ"), sample("diabetes").take([7])
    members, vote = model.explain(row, Progress()).sections
    said = [member.predict(row)[0] for member in model.members]
    assert [line[1] for line in members.rows] == said
    assert [line[1] for line in vote.rows] == [said.count(line[0]) for line in vote.rows]
    assert vote.rows[vote.marked[0]][0] == model.predict(row)[0]


def test_the_meta_learner_learns_only_from_held_out_rows_and_groups():
    """A row's copy gives its class away, unless the two are in one group."""
    random = np.random.default_rng(0)
    x, labels = np.repeat(random.random(100), 2), np.repeat(random.choice(["a", "b"], 100), 2).tolist()
    data, learner = table({"x": x, "class": labels}), explorer.learner("Stacking -B IBk -M Logistic")

    def held_out_score(rows):
        return section(learner.fit(rows).working(rows, Progress()), "Each member on held-out rows").rows[0][1]

    assert held_out_score(data) > 85
    assert held_out_score(data.with_fold_keys(FoldKeys.of_groups(data.row_ids, x))) < 65


def test_changing_the_meta_learner_trains_each_member_only_once_more(monkeypatch):
    data, fits, learn = fresh(sample("iris")), [], J48.learn
    explorer.learner("Stacking -B J48 -M Logistic").fit(data)
    monkeypatch.setattr(J48, "learn", lambda *arguments: fits.append(1) or learn(*arguments))
    changed = explorer.learner("Stacking -B J48 -M NaiveBayes")
    text = str(changed.fit(data))
    assert len(fits) == 1
    assert text == str(changed.fit(fresh(data)))


def test_a_stack_has_at_most_one_inner_fold_for_each_row():
    many, enough = (fit(f"Stacking -B J48 -M Logistic -X {folds}", "weather.numeric") for folds in (20, 14))
    assert str(many) == str(enough)


def test_a_saved_stack_keeps_the_names_of_the_members_columns(tmp_path):
    model = fit("Stacking -B J48 -B OneR -M Logistic", "iris")
    explorer.save_model(model, tmp_path / "model")
    assert "OneR-2:Iris-setosa" in str(model) == str(explorer.load_model(tmp_path / "model"))


def test_rows_are_weighted_by_what_a_mistake_adds_to_the_cost():
    weights = np.array([9.0, 5.0])
    factors = class_factors(np.array([[1.0, 2], [5, -1]]), weights)
    assert factors[1] / factors[0] == pytest.approx(6) and factors @ weights == pytest.approx(14)


def test_the_cheapest_class_is_certain_and_its_expected_cost_is_shown():
    model, row = fit(f"{COSTS} -M -W NaiveBayes"), sample("diabetes").take([5])
    negative, positive = fit("NaiveBayes").predict_proba(row)[0]
    costs = section(model.explain(row, Progress()).sections, "The expected cost of each prediction")
    assert [line[2] for line in costs.rows] == pytest.approx([5 * positive, negative])
    assert model.predict_proba(row)[0, costs.marked[0]] == 1


def test_regression_members_read_the_texts_of_new_rows():
    def texts(words):
        data = table({"text": words, "class": ["corn", "oil"] * (len(words) // 2)})
        text = dataclasses.replace(data.attributes[0], kind="string")
        return data.with_schema(dataclasses.replace(data.schema, attributes=(text, data.attributes[1])))

    spec = "ClassificationViaRegression -W FilteredClassifier -- -F StringToWordVector -W IBk"
    model = explorer.learner(spec).fit(texts(["maize crop", "crude barrel"]))
    assert model.predict(texts(["a barrel", "the crop"])).tolist() == ["oil", "corn"]


def test_a_copied_script_and_command_build_the_same_members():
    learner = explorer.learner("Vote").replace(members=["J48 -C 0.1", f"{COSTS} -W J48"])
    run, names = explorer.cross_validate(learner, sample("labor")), {}
    exec(python_script(run, sample_path("labor")), names)
    assert names["run"].learner == learner and names["run"].mae == run.mae
    words = command_words(run, sample_path("labor"))
    assert explorer.learner(words[words.index("--learner") + 1]) == learner


def test_wekas_text():
    assert str(fit("Vote -R MAJ", "weather.numeric")) == (
        "Vote combines the probability distributions of these base learners:\n\tZeroR\n"
        "using the 'Majority Voting' combination rule \n\n"
        "All the models:\n\nZeroR predicts class value: yes\n"
    )
    assert str(fit('CostSensitiveClassifier -cost-matrix "[0 1.5; 50 0]"', "weather.numeric")).endswith(
        "Classifier Model\nZeroR predicts class value: no\n\nCost Matrix\n  0     1.5 \n 50     0   \n"
    )


@pytest.mark.parametrize(
    ("spec", "name", "reason"),
    [
        ("Vote -R MED", "iris", "Median does not suit"),
        ("Vote -R PROD", "cpu", "Product does not suit"),
        ("Vote -B CART -B J48", "cpu", "J48 needs a nominal class"),
        ("Stacking -M Id3", "iris", "The meta-learner cannot take"),
        (COSTS, "iris", "2 by 2, but class has 3 classes"),
        ('CostSensitiveClassifier -cost-matrix "[0 -1; 1 0]"', "vote", "costs less than the right answer"),
        ('CostSensitiveClassifier -cost-matrix "[0 0; 0 0]"', "vote", "cost nothing"),
        ("ClassificationViaRegression -W J48", "iris", "J48 cannot predict numbers"),
    ],
)
def test_refusals(spec, name, reason):
    with pytest.raises(UnsuitableData, match=reason):
        fit(spec, name)


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ("Vote -B OneR -B J48 -B CART", ("J48-2", "CART-3")),
        ("Stacking -B J48 -B NaiveBayes -M J48", ("J48-1", "Meta-learner")),
        (f"{COSTS} -W J48", ()),
        (f"{COSTS} -W Vote -- -B J48 -B OneR", ("J48-1",)),
    ],
)
def test_each_tree_is_drawn_with_the_rows_that_it_learned_from(spec, names):
    shown = ShownModel(fit(spec), sample("diabetes"), True)
    assert has_tree(shown.model) and not has_tree(fit("Vote -B OneR"))
    for number in range(len(names) or 1):
        source = find_tree(Choice(shown, inner_member=number), None, Progress())
        assert source.member_names == names and source.data.schema == source.model.schema
        assert source.data.class_weights() == pytest.approx(source.tree.class_weights(0))


def test_a_model_whose_parts_do_not_fit_is_refused():
    vote, stack = fit("Vote -B J48 -B OneR"), fit("Stacking -B J48 -M J48")
    regression, weighted = fit("ClassificationViaRegression -W ZeroR"), fit(COSTS)
    for damaged in (
        dataclasses.replace(vote, models=vote.models[:1]),
        dataclasses.replace(stack, meta=vote),
        dataclasses.replace(regression, models=vote.models),
        dataclasses.replace(weighted, weighting=dataclasses.replace(weighted.weighting, factors=np.ones(3))),
    ):
        with pytest.raises(DataError, match="damaged"):
            damaged.validate()
