"""`fantail experiment`, and what it writes."""

import base64
import csv
import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

import explorer
from explorer.cli import main
from explorer.presentation.reports.reproduce import command_words
from tests.support import sample, sample_path

IRIS, CPU = str(sample_path("iris")), str(sample_path("cpu"))


def test_the_report_and_json_give_the_table_against_the_chosen_base(capsys):
    words = ["experiment", IRIS, CPU, "--learner", "J48", "--learner", "ZeroR", "--base", "rules.ZeroR"]
    assert main(words) == 0
    printed = capsys.readouterr()
    assert re.search(r"iris \(Accuracy\) +94.73 ± 5.30 v +33.33 ± 0.00", printed.out)
    assert "J48 on cpu: J48 needs a nominal class" in printed.out and "1 cell failed" in printed.err
    assert main([*words, "--json", "--score", "kappa", "--repeats", "2"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [cell["mark"] for cell in found["cells"]] == ["v", "", "", ""]
    assert found["cells"][1]["mean"] == 0 and found["ranking"][0]["learner"] == "J48"


def test_names_stay_text_in_every_export(tmp_path):
    data = shutil.copy(IRIS, tmp_path / "=1+a_b&{c}%.arff")
    learner = r"Rename -C sepallength -N '<b>\input x' | ZeroR"
    paths = [tmp_path / name for name in ("folds.csv", "table.csv", "table.tex", "table.html")]
    outputs = ["--output", str(paths[0]), *(f"--export={path}" for path in paths[1:])]
    assert main(["experiment", str(data), "--learner", learner, "J48", "--repeats", "2", *outputs]) == 0
    folds, table, latex, page = (path.read_text("utf-8") for path in paths)
    for text, count in ((folds, 40), (table, 2)):
        rows = list(csv.DictReader(text.splitlines()))
        assert (len(rows), rows[0]["data"], rows[0]["learner"]) == (count, "'=1+a_b&{c}%", learner)
    assert r"=1+a\_b\&\{c\}\%" in latex and r"\input" not in latex
    assert "&lt;b&gt;" in page and "<b>" not in page
    diagram = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]*)', page)[1]))
    assert "J48" in list(diagram.itertext())


def test_a_killed_experiment_resumes(tmp_path, capsys):
    words = ["experiment", IRIS, "--learner", "ZeroR", "J48", "--repeats", "60", "--output"]
    output, journal = tmp_path / "results.csv", tmp_path / "results.csv.journal"
    command = [sys.executable, "-m", "explorer", *words, output]
    with subprocess.Popen(command, cwd=Path(explorer.__file__).parents[1]) as process:
        while process.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 3):
            time.sleep(0.002)
        process.kill()
    assert not output.exists()
    assert main([*words, str(output)]) == 0
    assert "Resumed" in capsys.readouterr().err and not journal.exists()
    assert main([*words, str(tmp_path / "whole.csv")]) == 0
    assert output.read_text() == (tmp_path / "whole.csv").read_text()


def test_the_command_of_a_run_on_repeated_splits_gives_it_again(capsys):
    run = explorer.evaluate(explorer.learner("J48"), sample("iris"), explorer.RepeatedSplit(66, 10))
    assert main([*command_words(run, IRIS)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] == run.accuracy == pytest.approx(0.9490, abs=5e-5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([IRIS, "absent.arff", "--learner", "J48"], "absent.arff"),
        ([IRIS, IRIS, "--learner", "J48"], "twice"),
        ([IRIS, "--learner", "J48", "EM"], "fantail cluster"),
        ([CPU, "--learner", "J48"], "No learner could be tested"),
        ([IRIS, "--learner", "J48", "--repeats", "0"], "repeats"),
        ([IRIS, "--learner", "J48", "--repeats", "1000", "--folds", "101"], "at most 100,000"),
        ([IRIS, "--learner", "J48", "--base", "2"], "--base"),
        ([IRIS, "--learner", "J48", "--score", "cost"], "no score"),
        ([IRIS, "--learner", "J48", "--significance", "5"], "significance"),
        ([IRIS, "--learner", "J48", "--export", "table.doc"], ".tex"),
    ],
)
def test_a_mistake_gets_one_line(words, message, capsys):
    assert main(["experiment", *words]) == 2
    assert message in (error := capsys.readouterr().err) and error.count("\n") == 1
