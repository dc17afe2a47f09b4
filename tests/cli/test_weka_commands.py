"""The expected lines were recorded from Weka 3.9.7."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import explorer
from explorer.cli import main
from tests.support import sample, sample_path

ONE_R = "weka.classifiers.rules.OneR"


@pytest.fixture
def fantail(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_path("weather.numeric"), "w.arff")
    shutil.copy(sample_path("cpu"), "cpu.arff")
    Path("unknown.arff").write_text(re.sub(",(yes|no)\n", ",?\n", Path("w.arff").read_text()))

    def run(line, status=0):
        found, (output, remarks) = main(shlex.split(line)), capsys.readouterr()
        assert found == status, remarks
        return (remarks if status else output).splitlines()

    return run


def outline(lines):
    """The titles of the sections, and the number of correct rows in each test."""
    found = (re.match(r"=== ((?!Det|Conf).*) ===|Correctly\D*(\d+)", line) for line in lines)
    return [match[1] or match[2] for match in found if match]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-v", ["Classifier model (full training set)", "Stratified cross-validation", "6"]),
        ("-o", ["Error on training data", "10", "Stratified cross-validation", "6"]),
        ("-T w.arff -v -o", ["Error on test data", "10"]),
        ("-split-percentage 66 -o -v", ["Error on test split", "2"]),
        ("-no-cv -o", ["Error on training data", "10"]),
    ],
)  # fmt: skip
def test_the_options_choose_the_tests_and_sections(fantail, options, expected):
    assert outline(fantail(f"{ONE_R} -t w.arff {options}")) == expected


def test_class_folds_seed_and_the_inner_learners_options_are_used(fantail):
    lines = fantail("weka.classifiers.meta.AdaBoostM1 -t w.arff -c 1 -x 3 -s 5 -v -o -W J48 -- -M 1")
    learner = explorer.learner("AdaBoostM1 -W J48 -- -M 1")
    run = explorer.cross_validate(learner, sample("weather.numeric").with_class(0), 3, 5)
    assert outline(lines)[1] == f"{run.correct:.0f}"
    assert lines[-1].endswith("c = rainy")


def test_a_cost_file_is_read(fantail):
    Path("c.cost").write_text("% Rows Columns\n2 2\n% Matrix elements\n0.0\t1.0\n5.0\t0.0\n")
    assert "Total Cost                              24     " in fantail(f"{ONE_R} -t w.arff -m c.cost -v")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"{ONE_R} -t w.arff -p 0 -x 2", "        1       2:no      1:yes   +   1 "),
        (f"{ONE_R} -t w.arff -T unknown.arff -p 0", "        1        1:?       2:no       1 "),
        (
            "weka.classifiers.bayes.NaiveBayes -t w.arff -T w.arff -p 1,2 -distribution",
            "        1       2:no       2:no       0.157,*0.843 (sunny,85)",
        ),
        (f"{ONE_R} -t w.arff -T unknown.arff -classifications 'CSV -p first-2'", "1,1:?,2:no,,1,sunny,85"),
        (
            "weka.classifiers.functions.LinearRegression -t cpu.arff -split-percentage 97 -p 1",
            "        1     20          5.802    -14.198 (800)",
        ),
    ],
)
def test_predictions_are_listed_as_in_weka(fantail, command, expected):
    assert fantail(command)[5] == expected


def test_a_saved_model_is_tested_and_predicts(fantail):
    fantail(f"{ONE_R} -t w.arff -d w.model")
    lines = fantail(f"{ONE_R} -l w.model -T w.arff")
    assert outline(lines)[1:] == ["Error on test data", "10"] and not any(
        "Relative" in line for line in lines
    )
    assert len(fantail(f"{ONE_R} -l w.model -T unknown.arff -p 0")) == 5 + 14
    assert "-p 0" in fantail(f"{ONE_R} -l w.model -T unknown.arff", 2)[0]


def test_a_filter_learns_from_the_first_file_only(fantail):
    explorer.save(sample("cpu").take(slice(3)), "few.arff")
    command = "weka.filters.unsupervised.attribute.Normalize -i cpu.arff"
    assert fantail(command)[0] == "@relation cpu-weka.filters.unsupervised.attribute.Normalize"
    fantail(f"{command} -c last -b -o all.arff -r few.arff -s some.arff")
    whole, some = explorer.load("all.arff"), explorer.load("some.arff")
    assert (some.values == whole.values[:, :3]).all()
    assert (whole.column(0).max(), whole.target.max()) == (1, 1150)


def test_clusterers_and_associators_run(fantail):
    assert "6.0" in fantail("weka.clusterers.SimpleKMeans -t w.arff -c last")[-1]
    rules = fantail(f"weka.associations.Apriori -N 1 -t {sample_path('weather.nominal').as_posix()}")
    assert "outlook=overcast 4 ==> play=yes 4" in rules[-1]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (ONE_R, "Give -t FILE"),
        (f"{ONE_R} -t w.arff -x", "-x needs a value"),
        (f"{ONE_R} -t w.arff -x ten", "must be a whole number"),
        (f"{ONE_R} -t w.arff -T w.arff -x 5", "different tests"),
        (f"{ONE_R} -t w.arff -d w.arff", "would be lost"),
        ("weka.classifiers.lazy.KStar -t w.arff", "The nearest is IBk"),
        ("weka.filters.unsupervised.attribute.Normalize -i w.arff -o w.arff", "would be lost"),
        ("weka.gui.explorer.Explorer", "weka.classifiers"),
    ],
)
def test_a_mistake_is_one_line(fantail, command, words):
    (line,) = fantail(command, 2)
    assert words in line


def test_help_lists_both_kinds_of_option(fantail):
    assert {"-t", "-B"} <= {line.split()[0] for line in fantail(f"{ONE_R} -h") if line}


def test_classify_saves_every_held_out_prediction(fantail):
    fantail("classify w.arff --learner OneR --repeats 2 --predictions p.csv")
    table = pd.read_csv("p.csv")
    assert list(table) == ["row", "repeat", "fold", "actual", "predicted", "wrong", "p(yes)", "p(no)"]
    assert table["row"].tolist() == [*range(1, 15)] * 2
    assert table["actual"][:14].tolist() == sample("weather.numeric").to_pandas()["play"].tolist()
    assert (table["wrong"][:14] == "no").sum() == 6
