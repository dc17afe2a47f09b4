import numpy as np
import pytest

import explorer
from explorer.core.errors import UnsuitableData
from explorer.core.progress import Progress
from explorer.learners.ensembles.ada_boost import AdaBoostM1
from tests.support import sample, table


def test_wekas_configuration_pastes():
    spec = "weka.classifiers.meta.AdaBoostM1 -P 100 -S 1 -I 10 -W weka.classifiers.trees."
    assert explorer.learner(spec + "DecisionStump") == AdaBoostM1()
    assert explorer.learner(spec + "J48 -- -C 0.1 -M 2").base == explorer.learner("J48 -C 0.1")


@pytest.mark.parametrize(("name", "percent"), [("diabetes", 74.349), ("vote", 95.4023), ("labor", 87.7193)])
def test_gives_wekas_accuracy(name, percent):
    assert round(100 * explorer.cross_validate(AdaBoostM1(), sample(name)).accuracy, 4) == percent


@pytest.mark.parametrize(
    ("options", "rmse"),
    [
        ("-Q -S 4", 0.411516581),
        ("-P 80", 0.421911416),
        ("-W OneR", 0.483449651),
        ("-I 3 -W Bagging -- -I 2 -W DecisionStump", 0.425500393),
    ],
)
def test_other_forms_give_wekas_error(options, rmse):
    run = explorer.cross_validate(explorer.learner(f"AdaBoostM1 {options}"), sample("diabetes"), seed=5)
    assert run.rmse == pytest.approx(rmse, abs=1e-8)


def test_prints_each_members_weight():
    text = str(AdaBoostM1(2).fit(sample("iris")))
    assert [line for line in text.splitlines() if line.startswith("Weight")] == [
        "Weight: 0.69",
        "Weight: 1.1",
    ]


def test_with_many_classes_stumps_need_samme_and_the_report_says_so():
    data = sample("segment-challenge")
    stuck, boosted = AdaBoostM1(40).fit(data), AdaBoostM1(40, samme=True).fit(data)
    assert str(stuck).startswith("AdaBoostM1: No boosting possible")
    assert "stopped in round 1" in stuck.notes(data)[0] and "-samme" in stuck.notes(data)[0]
    np.testing.assert_allclose(
        boosted.vote_weights, np.log((1 - boosted.errors) / boosted.errors) + np.log(6)
    )
    right = [np.mean(model.votes(data, Progress()) == data.classes) for model in (stuck, boosted)]
    assert right[1] > 2 * right[0]


def test_a_perfect_first_member_is_kept_alone():
    data = table({"x": [0, 1], "class": ["a", "b"]})
    model = AdaBoostM1().fit(data)
    assert model.predict(data).tolist() == ["a", "b"]
    assert "made no errors" in model.notes(data)[0]


def test_a_stage_has_the_weights_that_trained_its_member():
    data = sample("diabetes")
    values = data.values.copy()
    values[-1, ::7] = np.nan
    data = data.with_values(data.schema, values)
    model = AdaBoostM1().fit(data)
    stage = model.stage(6, data, Progress())
    assert not stage.row_weights[::7].any()
    assert str(AdaBoostM1().base.fit(data.with_weights(stage.row_weights))) == str(stage.newest_member)
    together = model.working(data, Progress())[0].series[1].y
    known = data.with_known_class()
    assert together[6] == pytest.approx(100 * np.mean(stage.model.votes(known, Progress()) != known.classes))


def test_passes_on_its_base_learners_refusal():
    with pytest.raises(UnsuitableData, match="Id3"):
        explorer.learner("AdaBoostM1 -W Id3").fit(sample("iris"))
