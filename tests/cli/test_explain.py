import io
import shlex

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.cli import main
from explorer.evaluation.explanation import contribution_table
from tests.support import sample, table


@pytest.fixture
def explained(capsys, tmp_path, monkeypatch):
    """Saves a model and a file of rows, runs the command, and gives its status, output and remarks."""
    monkeypatch.chdir(tmp_path)

    def run(spec, data, options="", text=None):
        explorer.save_model(explorer.learner(spec).fit(data), "saved.fantail-model")
        explorer.save(data, "training.csv")
        (tmp_path / "rows.csv").write_text(text or (tmp_path / "training.csv").read_text())
        return main(
            ["explain", "saved.fantail-model", "rows.csv", *shlex.split(options)]
        ), *capsys.readouterr()

    return run


def frame(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize("spec", ["RandomForest -I 5", "Logistic", "NaiveBayes"])
def test_each_line_has_the_librarys_values_for_the_predicted_class(explained, spec, monkeypatch):
    monkeypatch.setattr(contribution_table, "_BLOCK_ROWS", 64)
    data = sample("iris")
    status, output, remarks = explained(spec, data)
    model, written = explorer.learner(spec).fit(data), frame(output)
    found, chosen = (
        explorer.explain(model, data),
        (range(150), slice(None), model.predict_proba(data).argmax(1)),
    )
    errors = [f"error({name})" for name in found.names] if spec == "NaiveBayes" else []
    assert list(written) == ["row", "predicted", "explained", "probability", "base", *found.names, *errors]
    assert status == 0 and found.method in remarks and written.row.tolist() == list(range(1, 151))
    assert written.predicted.tolist() == written.explained.tolist() == model.predict(data).tolist()
    np.testing.assert_allclose(written[found.names], found.values[chosen], atol=1e-12)
    np.testing.assert_allclose(written.base + written[found.names].sum(axis=1), written.probability)
    if errors:
        np.testing.assert_allclose(written[errors], found.errors[chosen], atol=1e-12)


def test_a_number_is_explained_in_a_workbook(explained):
    assert explained("REPTree", sample("cpu"), "--output why.xlsx")[:2] == (0, "")
    written = explorer.load("why.xlsx").to_pandas().astype(float)
    assert list(written)[:4] == ["row", "predicted", "base", "MYCT"] and len(written) == 209
    np.testing.assert_allclose(written.iloc[:, 2:].sum(axis=1), written.predicted)


def test_the_raw_score_of_a_chosen_class(explained):
    data = sample("weather.numeric")
    written = frame(explained("Logistic", data, "--raw --positive NO")[1])
    yes, no = explorer.learner("Logistic").fit(data).predict_proba(data).T
    assert set(written.explained) == {"no"}
    np.testing.assert_allclose(written.score, np.log(no / yes))
    np.testing.assert_allclose(written.iloc[:, 4:].sum(axis=1), written.score)


def test_a_new_row_is_read_as_predict_reads_it_and_compared_with_a_background(explained):
    data, text = (
        sample("weather.numeric"),
        "Windy,play,HUMIDITY,note,temperature,outlook\n1,TBD,85,x,85,foggy\n",
    )
    status, output, remarks = explained("NaiveBayes", data, text=text)
    assert status == 0 and "foggy" in remarks and "--background" in remarks and frame(output).windy[0] != 0
    _, output, remarks = explained("NaiveBayes", data, "--background training.csv", text)
    assert "background of 14 rows" in remarks and "--background" not in remarks
    assert frame(output).iloc[0, 4:9].sum() == pytest.approx(frame(output).probability[0])


def test_names_and_labels_stay_text_and_never_clash(explained):
    data = table({"=1+1": [1, 2, 3, 4], "base": [0, 1, 0, 1], "c": ["@a", "@a", "-b", "-b"]})
    written = frame(explained("J48 -M 1", data, text="=1+1,base\n1,0\n4,1\n")[1])
    assert list(written)[-2:] == ["'=1+1", "base"] and len(set(written)) == 7
    assert written.predicted.tolist() == ["'@a", "'-b"] and written["'=1+1"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ("--raw", None, "no raw score"),
        ("--positive maybe", None, "no class"),
        ("--samples 1", None, "from 2"),
        ("--output rows.csv", None, "also an input"),
        ("--background training.csv --output training.csv", None, "also an input"),
        ("--output why.arff", None, "CSV or .xlsx"),
        ("", "outlook,windy\nsunny,TRUE\n", "no column named 'humidity'"),
    ],
)
def test_a_mistake_is_one_line_and_nothing_is_written(explained, options, text, message):
    status, output, remarks = explained("J48", sample("weather.numeric"), options, text)
    assert (status, output) == (2, "") and message in remarks and remarks.count("\n") == 1
