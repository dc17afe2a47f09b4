import openpyxl
import pytest

import explorer
from explorer.cli import main


@pytest.fixture
def model(tmp_path):
    (tmp_path / "old.csv").write_text(
        "size;kind\n" + "1,5;small\n2,5;small\n1.300,5;=big\n1.400,5;=big\n" * 3
    )
    (tmp_path / "new.csv").write_text("code;size\n007;1.350\n008;2\n")
    return explorer.learner("J48").fit(explorer.load(tmp_path / "old.csv"))


def test_a_workbook_has_numbers_as_read_and_text_as_written(model, tmp_path):
    explorer.score_file(model, tmp_path / "new.csv").save(tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values) == [
        ("code", "size", "predicted", "p(small)", "p(=big)"),
        ("007", 1350, "=big", 0, 1),
        ("008", 2, "small", 1, 0),
    ]


def test_the_command_writes_the_chosen_columns(model, tmp_path):
    explorer.save_model(model, tmp_path / "m.fantail-model")
    files = [str(tmp_path / name) for name in ("m.fantail-model", "new.csv", "out.csv")]
    main(["predict", *files[:2], "--output", files[2], "--column", "p(small) -> p", "--column", "code"])
    assert (tmp_path / "out.csv").read_text() == "p,code\n0,007\n1,008\n"


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["id"], "no column .*code, size"), ([], "at least one"), (["code", ("size", "code")], "Two columns")],
)
def test_a_bad_choice_writes_nothing(model, tmp_path, columns, message):
    with pytest.raises(explorer.UserError, match=message):
        explorer.score_file(model, tmp_path / "new.csv").save(tmp_path / "out.csv", columns=columns)
    assert not (tmp_path / "out.csv").exists()
