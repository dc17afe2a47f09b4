"""New files without names, and models trained on such files."""

import pytest

import explorer
from explorer.core.errors import DataError
from tests.formats.support import contents

ROWS = [(x + 0.5, (7 * x) % 10 + 0.5, (3 * x) % 10 + 0.5) for x in range(10)] * 2
NEW = [(8.5, 1.5, 2.5), (1.5, 8.5, 2.5), (7.5, 2.0, 6.0)]


def text(rows, class_place=None, names=()):
    def line(row):
        label = [] if class_place is None else ["big" if row[0] > 5 else "small"]
        return ",".join(map(str, [*row[: class_place or 0], *label, *row[class_place or 0 :]]))

    return "\n".join([*[",".join(names)] * bool(names), *map(line, rows), ""])


@pytest.fixture
def predicted(tmp_path):
    def predict(training, target, new, name="new.csv", **options):
        (tmp_path / "train.csv").write_text(training)
        (tmp_path / name).write_text(new)
        data = explorer.load(tmp_path / "train.csv", **options)
        data = data.with_schema(data.schema.with_class(target))
        recipe = explorer.recipe("SelectAttributes -N 1")
        run = explorer.evaluate(explorer.learner("J48"), data, explorer.TrainingSet(), recipe=recipe)
        explorer.save_model(run.model, tmp_path / "model")
        scored = explorer.score_file(explorer.load_model(tmp_path / "model"), tmp_path / name)
        return contents(scored.added)["predicted"]

    return predict


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("has_class", [False, True])
@pytest.mark.parametrize("named", ["neither", "training", "new"])
def test_columns_are_matched_wherever_the_class_stands(predicted, place, has_class, named):
    names = ["a", "b", "c"]
    whole = [*names[:place], "size", *names[place:]]
    training = text(ROWS, place, whole if named == "training" else ())
    new = text(NEW, place if has_class else None, (whole if has_class else names) if named == "new" else ())
    assert predicted(training, place, new) == ["big", "small", "big"]


def test_numbered_names_that_we_wrote_are_matched_by_position_too(predicted):
    header = "@relation r\n" + "".join(f"@attribute column{n} numeric\n" for n in (1, 2, 3)) + "@data\n"
    assert predicted(text(ROWS, 0), 0, header + text(NEW), "new.arff") == ["big", "small", "big"]
    assert predicted(text(ROWS, 0), 0, "column1,column2,column3\n" + text(NEW)) == ["big", "small", "big"]
    assert predicted(text(ROWS, 0), 0, "column3,column2\n1.5,8.5\n") == ["big"]


@pytest.mark.parametrize(
    "new", ["8.5,1.5,2.5,\n", ",8.5,1.5,2.5\n", "?,8.5,1.5,2.5\n", "8.5,1.5,2.5\n", "8.5,9,10\n"]
)
def test_a_single_row_with_or_without_a_gap_for_the_class(predicted, new):
    assert predicted(text(ROWS, 0), 0, new) == ["big"]


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ("8.5,1.5\n", "2 columns here do not fit"),
        ("1,2,8.5,1.5,2.5\n", "5 columns here do not fit"),
        ("8.5,1.5,2.5,7.5\n", "other kinds of values"),
    ],
)
def test_other_widths_are_refused(predicted, new, cause):
    with pytest.raises(DataError, match=f"no column names.*{cause}.*had 4"):
        predicted(text(ROWS, 0), 0, new)


@pytest.mark.parametrize(
    "new", ["1,8.5,1.5,2.5\n", "1,8.5,1.5,2.5,small\n", "8.5,1.5,2.5\n", "8.5,1.5,2.5,small\n"]
)
def test_a_column_that_was_left_out_may_be_there_or_not(predicted, new):
    training = "id,a,b,c,size\n" + "".join(f"{n},{row}\n" for n, row in enumerate(text(ROWS, 3).split()))
    if new.count(",") == 3 and "small" in new:
        new = new.replace("small", "?")
        with pytest.raises(DataError, match="more than one way"):
            predicted(training, "size", new, leave_out=["id"])
    else:
        assert predicted(training, "size", new, leave_out=["id"]) == ["big"]


def test_a_column_of_the_new_file_can_be_left_out(opened):
    like = opened(text(ROWS, 0)).data.schema.with_class(0)
    data = opened("77,8.5,1.5,2.5\n", like=like, leave_out=("column1",)).data
    assert contents(data) == {"column2": [8.5], "column3": [1.5], "column4": [2.5]}


def test_a_first_row_of_labels_is_data(opened):
    like = opened("play,sky,wind\nyes,sun,calm\nno,rain,gale\nyes,sun,gale\n").data.schema.with_class(0)
    assert contents(opened("fog,calm\nsun,gale\n", like=like).data) == {
        "sky": ["fog", "sun"],
        "wind": ["calm", "gale"],
    }


def test_a_test_file_without_names(tmp_path):
    (tmp_path / "train.csv").write_text(text(ROWS, 3, ["a", "b", "c", "size"]))
    data, test = explorer.load(tmp_path / "train.csv"), explorer.SuppliedTest(str(tmp_path / "test.csv"))
    (tmp_path / "test.csv").write_text(text(NEW, 3))
    assert explorer.evaluate(explorer.learner("J48"), data, test).accuracy == 1
    (tmp_path / "test.csv").write_text(text(NEW))
    with pytest.raises(DataError, match="No test row has a value for the class"):
        explorer.evaluate(explorer.learner("J48"), data, test)
