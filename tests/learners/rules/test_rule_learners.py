"""JRip, PART and DecisionTable, and the rule list that they share with OneR."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError, OptionError, UnsuitableData
from explorer.core.progress import Progress
from explorer.data import folds
from explorer.data.fold_keys import FoldKeys
from explorer.learners.rules.rule_list import Condition, RuleList
from tests.support import sample, table

WEKA = json.loads(Path(__file__).with_name("weka_rules.json").read_text("utf-8"))
"""Recorded from Weka 3.9.7."""


def fit(spec, data):
    return explorer.learner(spec).fit(sample(data) if isinstance(data, str) else data)


@pytest.mark.parametrize(("spec", "name", "seed", "rmse"), WEKA["rmse"])
def test_cross_validation_gives_wekas_error(spec, name, seed, rmse):
    run = explorer.cross_validate(explorer.learner(spec), sample(name), seed=seed)
    assert run.rmse == pytest.approx(rmse, abs=1e-7)


@pytest.mark.parametrize(("spec", "name", "text"), WEKA["texts"], ids=[each[0] for each in WEKA["texts"]])
def test_the_text_is_wekas(spec, name, text):
    assert str(fit(spec, name)).split() == text.split()


def by_hand(listed, row):
    """What the rule list promises, for one row."""
    total, left = 0.0, 1.0
    for rule, prediction in zip(listed.rules, listed.predictions, strict=True):
        share = left
        for condition in rule.conditions:
            x, value = row[condition.attribute], condition.value
            if condition.operator.startswith("is"):
                share *= np.isnan(x) == (condition.operator == "is missing")
            elif np.isnan(x):
                share *= condition.missing_share
            else:
                signs = {"=": x == value, "!=": x != value, "<": x < value, ">": x > value}
                share *= (signs | {"<=": x <= value, ">=": x >= value})[condition.operator]
        total, left = total + share * prediction, left - share
    return total


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        *((spec, "labor") for spec in ("OneR", "JRip", "PART", "PART -B", "DecisionTable")),
        *((spec, "glass") for spec in ("OneR", "DecisionTable")),
        ("DecisionTable", "cpu"),
    ],
)
def test_the_rule_list_alone_gives_the_predictions_and_the_cover(spec, name):
    data = sample(name)
    training = data.take(slice(0, None, 2))
    model = fit(spec, training)
    expected = [by_hand(model.rule_list, row) for row in data.values.T]
    np.testing.assert_allclose(model.distribution(data, Progress()), expected, atol=1e-6)
    cover = [shares.sum() for _, shares in model.covering(training, Progress())]
    assert cover == pytest.approx([rule.cover for rule in model.rule_list.rules][: len(cover)])
    assert sum(cover) == pytest.approx(len(training))


def test_a_stage_leaves_the_other_rows_unclassified_and_weighs_those_that_were_left():
    data, model = sample("iris.2D"), fit("JRip", "iris.2D")
    first, second = (model.stage(index, data, Progress()) for index in (0, 1))
    assert first.model.predict(data).tolist() == ["Iris-setosa"] * 50 + [None] * 100
    assert second.row_weights.tolist() == [0] * 50 + [1] * 100
    assert second.caption.endswith("covers 47, 0 wrong")


def test_a_missing_value_shares_a_row_among_parts_rules():
    data, model = sample("iris.2D"), fit("PART", "iris.2D")
    blank = data.take([0]).with_values(data.schema, np.full((3, 1), np.nan))
    [shares] = model.explain(blank, Progress()).sections
    assert [line[-1] for line in shares.rows] == pytest.approx([50 / 150, 48 / 150, 52 / 150])


def test_held_out_rows_prune_parts_rules_for_noise():
    random = np.random.default_rng(0)
    x = random.random((4, 600))
    answers = np.where((x[0] > 0.5) ^ (random.random(600) < 0.2), "a", "b").tolist()
    data = table({**{f"x{j}": x[j] for j in range(4)}, "class": answers})
    pruned, unpruned = fit("PART -R -J", data), fit("PART -U -J", data.take(slice(400)))
    assert pruned.size.number < unpruned.size.number / 2
    assert sum(rule.cover for rule in pruned.rule_list.rules) == pytest.approx(400)
    truth = np.where(x[0] > 0.5, "a", "b")
    assert np.mean(pruned.predict(data) == truth) > np.mean(unpruned.predict(data) == truth)


@pytest.mark.parametrize("kind", ["groups", "time"])
@pytest.mark.parametrize(
    ("spec", "module"), [("JRip", "ripper.jrip"), ("PART -R", "part"), ("DecisionTable", "table.merit")]
)
def test_held_out_rows_respect_groups_and_time(spec, module, kind, monkeypatch):
    keys, shared = np.arange(150, dtype=np.int32) % 15, []

    def deal(data, *arguments):
        dealt = folds.deal(data, *arguments)
        if len(set(keys[data.row_ids[arguments[0]]])) > 1:
            shared.append(
                np.intersect1d(*(keys[data.row_ids[p]] for p in (dealt[-1].training(), dealt[-1].test())))
            )
        return dealt

    monkeypatch.setattr(f"explorer.learners.rules.{module}.deal", deal)
    data = sample("iris").with_fold_keys(FoldKeys(kind, keys))
    assert np.mean(fit(spec, data).predict(data) == sample("iris").to_pandas()["class"]) > 0.85
    assert shared and not any(map(len, shared))


def test_a_table_says_when_its_lines_contradict_their_rows():
    assert "wrong for all their own rows" in " ".join(fit("DecisionTable", "glass").notes(sample("glass")))
    assert fit("DecisionTable", "iris").notes(sample("iris")) == []


def test_options_that_cannot_work_are_refused():
    with pytest.raises(OptionError, match=r"^PART: confidenceFactor \(-C\) cannot be set"):
        explorer.learner("PART -U -C 0.1")
    with pytest.raises(UnsuitableData, match="need a nominal class"):
        fit("DecisionTable -E auc", "cpu")
    with pytest.raises(UnsuitableData, match="14 rows cannot be cut"):
        fit("DecisionTable -X 20", "weather.nominal")
    with pytest.raises(UnsuitableData, match="2 rows cannot be cut"):
        fit("PART -R", sample("iris").take([0, 1, 2]).with_weights([1, 1, 0]))


@pytest.mark.parametrize(
    "condition",
    [Condition(9, "="), Condition(4, "="), Condition(0, "=", 3.0), Condition(0, "=", 0.0, 2.0)],
    ids=["no attribute", "the class", "no label", "too large a share"],
)
def test_a_damaged_rule_is_found(condition):
    model = fit("PART", "weather.nominal")
    first, *others = model.listed.rules
    rules = (dataclasses.replace(first, conditions=(condition,)), *others)
    with pytest.raises(DataError, match="damaged"):
        dataclasses.replace(model, listed=RuleList(rules, model.listed.predictions)).validate()


def test_a_table_with_a_neighbour_is_saved_and_a_damaged_key_is_found(tmp_path):
    data = sample("glass")
    model = fit("DecisionTable -I", data.take(slice(0, None, 2)))
    explorer.save_model(model, tmp_path / "model")
    np.testing.assert_array_equal(explorer.load_model(tmp_path / "model").predict(data), model.predict(data))
    lines = dataclasses.replace(model.lines, keys=model.lines.keys + 9)
    with pytest.raises(DataError, match="a key has no label"):
        dataclasses.replace(model, lines=lines).validate()
