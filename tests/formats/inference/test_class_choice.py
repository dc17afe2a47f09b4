"""Which column is the class, and when whole numbers become its labels."""

import pandas as pd
import pytest

import explorer
from explorer.cli import main
from explorer.formats.options import ImportOptions
from explorer.formats.reading import read_text
from explorer.learners.nearest import nearest_learner
from tests.formats.support import note

ROWS = range(24)
COLUMNS = {
    "id": [row + 1 for row in ROWS],
    "arrived": [row % 2 for row in ROWS],
    "label": [row % 3 for row in ROWS],
    "sex": ["mmf"[row % 3] for row in ROWS],
    "age": [20.5 + row * 7 % 31 for row in ROWS],
    "rooms": [row % 4 for row in ROWS],
    "fee": [f"{row % 2}.00" for row in ROWS],
    "port": [("south", "north", "east")[row % 3] for row in ROWS],
    "remark": [f"seen at gate {row}" for row in ROWS],
    "blank": [""] * len(ROWS),
}


def trips(names="id arrived sex age port"):
    return pd.DataFrame({name: COLUMNS[name] for name in names.split()}).to_csv(index=False)


@pytest.mark.parametrize(
    ("names", "wanted", "reason"),
    [
        ("label age rooms", "label", "of its name"),
        ("age port remark", "port", "another value in nearly every row"),
        ("age port id", "port", "another value in nearly every row"),
        ("age arrived remark blank", "arrived", "is empty"),
    ],
)
def test_strong_evidence_moves_the_class(names, wanted, reason):
    reading = read_text(trips(names))
    target = reading.data.schema.class_attribute
    assert (target.name, target.kind) == (wanted, "nominal")
    assert reason in note(reading, f"The class is {wanted}").text


def test_a_last_column_that_is_not_the_class_stays_numeric():
    assert read_text(trips("label age rooms")).data.attributes[-1].kind == "numeric"


def test_the_candidates_are_offered_only_where_there_is_doubt():
    remedies = note(read_text(trips()), "The class is port").remedies
    assert [remedy.flags for remedy in remedies] == ["--class arrived", "--class sex"]
    assert not read_text(trips("port arrived age sex")).receipt


def test_arff_keeps_its_last_attribute_and_its_types():
    data = read_text(
        "@relation r\n@attribute class numeric\n@attribute x numeric\n@data\n" + "0,1\n1,2\n" * 9
    ).data
    assert data.schema.class_attribute.name == "x"
    assert data.with_class("class").schema.class_attribute.kind == "numeric"


def test_a_chosen_class_of_whole_numbers_is_nominal_unless_it_was_meant_as_numbers():
    data = read_text(trips("arrived fee rooms port"), ImportOptions(numeric=("rooms",))).data
    chosen = data.with_class("arrived")
    assert chosen.schema.class_attribute.labels == ("0", "1")
    assert chosen.target.tolist() == COLUMNS["arrived"]
    assert [data.with_class(name).schema.class_attribute.kind for name in ("fee", "rooms")] == ["numeric"] * 2


def test_the_command_says_how_to_keep_the_numbers(tmp_path, capsys):
    (tmp_path / "trips.csv").write_text(trips())
    assert not main(["classify", str(tmp_path / "trips.csv"), "--class", "arrived", "--learner", "OneR"])
    said = capsys.readouterr().err
    assert "arrived: 2 whole numbers, read as classes. Read as numbers: --numeric arrived" in said
    assert "The class is port" not in said


@pytest.mark.parametrize("options", [{}, {"numeric": ("label",)}, {"nominal": ("rooms",)}])
def test_a_saved_csv_keeps_its_types_wherever_the_class_stands(tmp_path, options):
    data = read_text(trips("label age rooms"), ImportOptions(**options)).data
    explorer.save(data, tmp_path / "saved.csv")
    assert explorer.load(tmp_path / "saved.csv").schema == data.schema


@pytest.mark.parametrize("name", ["age", "port"])
def test_every_learner_has_a_nearest_one_that_takes_the_class(name):
    data = read_text(trips("sex age port")).data.with_class(name)
    for scheme in explorer.learners.registry.LEARNERS.listed():
        assert " class, but " not in (
            nearest_learner(scheme(), data.schema.class_attribute).refusal(data) or ""
        )
