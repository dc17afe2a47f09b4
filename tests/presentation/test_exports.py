"""Exported trees and rules, run in SQLite, a spreadsheet engine and Python."""

import datetime
import sqlite3

import ironcalc
import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.cli import main
from explorer.core.errors import UnsuitableData
from tests.learners.test_user_tree import iris_tree
from tests.support import sample, table

LANGUAGES = ("sql", "spreadsheet", "python")


def records(data):
    frame = data.to_pandas().astype(object)
    return frame.where(frame.notna(), None).to_dict("records")


def in_sql(text, rows):
    database, names = sqlite3.connect(":memory:"), [name.replace('"', '""') for name in rows[0]]
    database.execute(f"""CREATE TABLE data ("{'", "'.join(names)}")""")
    values = [[str(v) if isinstance(v, datetime.datetime) else v for v in row.values()] for row in rows]
    database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(names))})", values)
    return [row[-1] for row in database.execute(text)]


def in_spreadsheet(text, rows):
    book, found = ironcalc.create("test", "en", "UTC", "en"), []
    book.set_user_input(0, 1, 1, text.strip())
    for row in rows:
        for place, value in enumerate(row.values(), 1):
            if value is None:
                book.clear_cell_contents(0, 2, place)
            elif isinstance(value, datetime.datetime):
                book.update_cell_with_number(
                    0, 2, place, (value - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
                )
            else:
                (book.update_cell_with_text if isinstance(value, str) else book.update_cell_with_number)(
                    0, 2, place, value
                )
        book.evaluate()
        found.append(None if (value := book.get_cell_value(0, 1, 1)) == "" else value)
    return found


def in_python(text, rows):
    exec(text, names := {})
    return [names["predict"](row) for row in rows]


def check(model, data, language):
    run = {"sql": in_sql, "spreadsheet": in_spreadsheet, "python": in_python}[language]
    found, expected = run(explorer.export_rules(model, language), records(data)), model.predict(data).tolist()
    assert found == (pytest.approx(expected) if model.schema.class_attribute.is_numeric else expected)


def with_gaps(data):
    values = data.values.copy()
    values[:-1][np.random.default_rng(0).random(values[:-1].shape) < 0.12] = np.nan
    return data.with_values(data.schema, values)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("spec", "name"),
    [
        *((spec, "labor") for spec in ("J48", "J48 -U -A -B", "CART -U", "DecisionStump")),
        *((spec, "labor") for spec in ("REPTree -P", "RandomTree -depth 3")),
        *((spec, "labor") for spec in ("OptimalTree", "OneR", "JRip", "PART", "DecisionTable")),
        *((spec, "iris") for spec in ("J48", "PART", "CART -combine 2 -U")),
        *((spec, "cpu") for spec in ("CART -depth 3", "REPTree -L 3", "DecisionStump")),
        ("Id3", "contact-lenses"),
        ("J48", "diabetes"),
    ],
)  # fmt: skip
def test_it_predicts_as_the_model_does(spec, name, language):
    data = sample(name)
    tested = data.take(slice(200))
    model = explorer.learner(spec).fit(data)
    for rows in (tested, with_gaps(tested)):
        check(model, rows, language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_drawn_regions_costs_thresholds_and_removed_columns(language):
    check(iris_tree().fit(sample("iris")), with_gaps(sample("iris")), language)
    data, j48, steps = sample("labor"), explorer.learner("J48 -U"), explorer.recipe("Remove -R 1")
    for how in (
        {"costs": explorer.Costs("[0 1; 6 0]", True)},
        {"scoring": explorer.Scoring(threshold="0.2")},
    ):
        check(explorer.evaluate(j48, data, explorer.TrainingSet(), steps, **how).model, data, language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_awkward_names_labels_and_dates_stay_text(language):
    labels = ["it's", 'say "no"', "'); DROP TABLE data; --", "IT'S", "two\nlines", "=1+1", "\\"]
    frame = pd.DataFrame(
        {
            'a "name"\'\n]); import os #': pd.Categorical(labels * 8),
            "day": pd.date_range("2024-01-01", periods=56, freq="12h"),
            'class"': pd.Categorical([*(labels[2:4] * 4)[:7] * 4, *[labels[2]] * 28]),
        }
    )
    data = explorer.from_pandas(frame)
    model = explorer.learner("J48 -U -M 1").fit(data)
    assert model.used_attributes == {0, 1}
    check(model, data, language)


def test_a_label_that_the_model_never_saw_counts_as_missing():
    model = explorer.learner("J48").fit(sample("weather.nominal"))
    row = {
        "outlook": ["foggy"],
        "temperature": ["hot"],
        "humidity": ["high"],
        "windy": ["TRUE"],
        "play": ["no"],
    }
    for language in LANGUAGES:
        check(model, table(row), language)


def test_what_cannot_be_exported_is_refused():
    data, j48 = sample("iris"), explorer.learner("J48")
    scaled = explorer.evaluate(j48, data, explorer.TrainingSet(), explorer.recipe("Normalize")).model
    large = explorer.learner("J48 -U").fit(sample("credit-g"))
    for model, language, words in (
        (explorer.learner("NaiveBayes").fit(data), "sql", "single tree or rule list"),
        (scaled, "python", "recipe makes or changes petal"),
        (large, "spreadsheet", "prune the model"),
    ):
        with pytest.raises(UnsuitableData, match=words):
            explorer.export_rules(model, language)
    check(large, with_gaps(sample("credit-g")), "sql")


def test_the_command_prints_it(tmp_path, capsys):
    model = explorer.learner("OneR").fit(sample("iris"))
    explorer.save_model(model, tmp_path / "m.fantail-model")
    assert main(["export", str(tmp_path / "m.fantail-model"), "SQL"]) == 0
    assert in_sql(capsys.readouterr().out, records(sample("iris"))) == model.predict(sample("iris")).tolist()
