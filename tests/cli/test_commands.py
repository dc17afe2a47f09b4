import csv
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import explorer
from explorer import (
    Costs,
    CrossValidation,
    ImportOptions,
    LeaveOneOut,
    PercentageSplit,
    SuppliedTest,
    TrainingSet,
)
from explorer.cli import main
from explorer.presentation.reports.reproduce import command_line, python_script
from tests.support import sample, sample_path

WEATHER = str(sample_path("weather.numeric"))


@pytest.fixture
def fantail(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and gives its status, output and remarks."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main([WEATHER if word == "WEATHER" else word for word in shlex.split(line)])
        return status, *capsys.readouterr()

    return run


def untimed(report):
    return re.sub("Time taken.*", "", report).strip()


def test_classify_prints_the_librarys_report(fantail):
    status, output, remarks = fantail("classify WEATHER --learner 'J48 -C 0.1' --folds 5 --seed 3")
    run = explorer.cross_validate(explorer.learner("J48 -C 0.1"), sample("weather.numeric"), 5, 3)
    assert (status, remarks) == (0, "")
    assert untimed(output) == untimed(explorer.report(run))


def test_json_has_the_names_of_the_attributes_and_no_nan(fantail):
    found = json.loads(fantail("classify WEATHER --learner ZeroR --json")[1], parse_constant=pytest.fail)
    assert (found["accuracy"], found["confusion"]) == (9 / 14, [[9, 0], [5, 0]])
    assert found["correlation"] is found["per_class"][1]["precision"] is None
    assert json.loads(fantail("classify WEATHER --learner ZeroR --class humidity --json")[1])["rae"] == 1


def test_working_shows_the_gains_at_the_root(fantail):
    output = fantail(f"classify {shlex.quote(str(sample_path('weather.nominal')))} --learner J48 --working")[
        1
    ]
    assert re.search(r"outlook .*0\.247", output.split("=== Working ===")[1])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify WEATHER", "--learner"),
        ("classify absent.arff --learner J48", "absent.arff"),
        ("classify WEATHER --learner J84", "J84"),
        ("classify WEATHER --learner 'J48 -C 7'", "confidenceFactor"),
        ("classify WEATHER --learner J48 --class nothing", "nothing"),
        ("classify WEATHER --learner J48 --class humidity", "nominal class"),
        ("classify WEATHER --learner J48 --folds 1", "at least 2"),
        ("classify WEATHER --learner J48 --folds many", "many"),
        ("classify WEATHER --learner J48 --folds 10 --split 50", "not allowed"),
        ("classify WEATHER --learner J48 --training-set --repeats 2", "--repeats"),
        ("classify WEATHER --learner J48 --least-cost", "--costs"),
        ("classify WEATHER --learner J48 --filter Discretise", "Did you mean Discretize"),
        ("classify WEATHER --learner J48 --separator what", "separator"),
        ("classify WEATHER --learner J48 --save no/model", "no such folder"),
        (f"classify WEATHER --learner J48 --test {shlex.quote(str(sample_path('iris')))}", "iris.arff: "),
        ("predict WEATHER WEATHER", "not a Fantail model"),
        ("convert WEATHER out.docx", "docx"),
        ("clasify WEATHER", "Did you mean classify"),
        ("--learner J48", "--learner"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(fantail, line, cause):
    status, output, remarks = fantail(line)
    assert (status, output, remarks.count("\n")) == (2, "", 1)
    assert cause in remarks


def test_an_input_is_never_overwritten(fantail):
    fantail("convert WEATHER data.csv")
    before = Path("data.csv").read_bytes()
    for line in ("classify data.csv --learner J48 --save ./data.csv", "convert data.csv data.csv"):
        assert fantail(line)[0] == 2
    assert Path("data.csv").read_bytes() == before


def test_convert_reads_with_options_and_filters(fantail):
    Path("in.txt").write_text("1;5,5;a\n2;-999;b\n3;6,5;a\n")
    options = "--separator semicolon --header no --missing -999"
    assert fantail(f"convert in.txt out.arff {options} --filter ReplaceMissingValues")[:2] == (0, "")
    assert explorer.load("out.arff").to_pandas().iloc[:, -2].tolist() == [5.5, 6, 6.5]


def test_convert_says_when_a_filter_has_learned_from_every_row(fantail):
    assert "all the rows" in fantail("convert WEATHER out.arff --filter ReplaceMissingValues")[2]
    assert fantail("convert WEATHER out.arff --filter 'Remove -R 1'")[2] == ""


def test_a_saved_model_scores_a_file_whose_columns_differ(fantail):
    fantail("classify WEATHER --learner J48 --filter Standardize --save model")
    Path("new.csv").write_text(
        "id, WINDY,Humidity,outlook,temperature\n"
        "007,true,90,Sunny,70\n008,false,70,sunny,70\n009,true,70,fog,70\n"
    )
    status, output, remarks = fantail("predict model new.csv")
    header, *rows = csv.reader(io.StringIO(output.lstrip("\ufeff")))
    assert status == 0
    assert header[5:] == ["predicted", "p(yes)", "p(no)"]
    assert [(row[0], row[5]) for row in rows] == [("007", "no"), ("008", "yes"), ("009", "yes")]
    assert float(rows[2][6]) == pytest.approx(9 / 14)
    assert "'fog' (1 row)" in remarks
    fantail("predict model new.csv --output scored.csv")
    assert Path("scored.csv").read_bytes().decode() == output
    Path("short.csv").write_text("outlook,temperature,windy\nsunny,70,TRUE\n")
    assert "no column named 'humidity'" in fantail("predict model short.csv")[2]


def test_a_test_file_with_a_new_label_is_told_how_to_pair_it(fantail):
    Path("test.csv").write_text("outlook,temperature,humidity,windy,play\nfog,70,90,TRUE,no\n")
    assert "--relabel" in fantail("classify WEATHER --learner OneR --test test.csv")[2]


def test_control_characters_in_labels_are_shown_and_not_obeyed(fantail):
    Path("odd.arff").write_text("@relation r\n@attribute y {'\x1b[2Ja',b}\n@data\nb\n")
    assert r"a = \x1b[2Ja" in fantail("classify odd.arff --learner ZeroR --training-set")[1]


@pytest.mark.parametrize(
    "protocol",
    [
        CrossValidation(3, 2, -5),
        LeaveOneOut(),
        PercentageSplit(70.5, seed=4),
        PercentageSplit(50, preserve_order=True),
        TrainingSet(),
        SuppliedTest("test.csv", "--missing 3"),
    ],
    ids=str,
)
def test_an_exported_command_and_script_reproduce_the_run(fantail, capsys, protocol):
    path, options = Path("it's $HOME; `x`.csv"), ImportOptions(missing=("-x-",), separator=";")
    rows = [f"{'ab'[n % 3 == 0]};{n % 7 if n % 5 else '-x-'};{n * 37 % 11}.5" for n in range(40)]
    path.write_text("\n".join(["-the 'class' $(x);u;v", *rows]))
    Path("test.csv").write_text("-the 'class' $(x),u,v\na,3,1.5\nb,1,9.5\n")
    data = explorer.load(path, **options.values()).with_class(0)
    steps, costs = explorer.recipe("ReplaceMissingValues", "Discretize -B 4"), Costs("[0 1; 3 0]", True)
    run = explorer.evaluate(explorer.learner("Bagging -I 2 -W J48 -- -M 3"), data, protocol, steps, costs)
    assert untimed(fantail(command_line(run, path, options).removeprefix("fantail"))[1]) == untimed(
        explorer.report(run)
    )
    exec(python_script(run, path, options), {})
    assert untimed(capsys.readouterr().out) == untimed(explorer.report(run))


def test_data_that_is_in_no_file_cannot_be_exported():
    with pytest.raises(explorer.UserError, match="save it"):
        command_line(explorer.evaluate(explorer.learner("ZeroR"), sample("iris")), None)


def test_nothing_heavy_is_imported_on_the_way_to_the_window():
    script = (
        "import sys, types, explorer.ui.shell\n"
        "explorer.ui.shell.app = types.SimpleNamespace("
        "main=lambda files: print(files, 'numpy' in sys.modules))\n"
        "from explorer.cli import main\n"
        "main(['a.arff'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['a.arff'] False"
