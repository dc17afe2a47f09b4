"""What an output may replace."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

import explorer
from explorer.cli import main
from explorer.core.system.files import replacing
from tests.support import sample_path

WEATHER = str(sample_path("weather.nominal"))
SAVE = ["classify", WEATHER, "--learner", "ZeroR", "--save"]
PREDICT = ["predict", "model", WEATHER, "--output"]
ASSOCIATE = ["associate", WEATHER, "--output"]
CONVERT = ["convert", WEATHER]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([*SAVE, "model"]) == 0
    shutil.copyfile(sample_path("vote"), "vote.arff")
    shutil.copyfile("model", "model.csv")
    Path("notes.txt").write_text("Milk, eggs\nand bread\n")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (SAVE, "vote.arff"),
        (SAVE, "notes.txt"),
        (PREDICT, "vote.arff"),
        (PREDICT, "notes.txt"),
        (PREDICT, "model.csv"),
        (ASSOCIATE, "vote.arff"),
        (ASSOCIATE, "model"),
        (CONVERT, "model.csv"),
    ],
)
def test_a_file_of_another_kind_is_kept(capsys, command, name):
    before = Path(name).read_bytes()
    assert main([*command, name]) == 2
    assert "would be lost" in capsys.readouterr().err
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "name"), [(SAVE, "a.bin"), (PREDICT, "a.csv"), (PREDICT, "a.out"), (CONVERT, "a.arff")]
)
def test_a_command_replaces_an_empty_file_and_its_own_output_unless_it_is_protected(capsys, command, name):
    Path(name).touch()
    assert main([*command, name]) == main([*command, name]) == 0
    Path(name).chmod(0o444)
    before = Path(name).stat().st_ino
    assert main([*command, name]) == 2
    assert "write-protected" in capsys.readouterr().err
    assert Path(name).stat().st_ino == before


def test_the_library_keeps_a_write_protected_file():
    data = explorer.load(WEATHER)
    for name in ("model", "vote.arff"):
        Path(name).chmod(0o444)
    with pytest.raises(explorer.UserError, match="write-protected"):
        explorer.save(data, "vote.arff")
    with pytest.raises(explorer.UserError, match="write-protected"):
        explorer.save_model(explorer.load_model("model"), "model")


def test_the_library_keeps_a_file_of_another_kind():
    data, model = explorer.load(WEATHER), explorer.load_model("model")
    for name, save in [
        ("vote.arff", lambda name: explorer.save_model(model, name)),
        ("model.csv", lambda name: explorer.save(data, name)),
        ("model", explorer.score_file(model, WEATHER).save),
        ("vote.arff", explorer.learner("Apriori").fit(data).save),
    ]:
        before = Path(name).read_bytes()
        with pytest.raises(explorer.UserError, match="would be lost"):
            save(name)
        assert Path(name).read_bytes() == before


@pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="it takes root to act as another user"
)
def test_another_users_file_in_a_shared_folder_is_kept():
    with tempfile.TemporaryDirectory() as shared:
        Path(shared).chmod(0o777)
        theirs, mine = Path(shared, "theirs.csv"), Path(shared, "mine.csv")
        theirs.write_text("kept")
        theirs.chmod(0o644)
        os.setresuid(65534, 65534, 0)
        try:
            with replacing(mine) as file:
                file.write(b"new")
            with pytest.raises(explorer.UserError, match="write-protected"), replacing(theirs):
                pass
        finally:
            os.setresuid(0, 0, 0)
        assert (theirs.read_text(), mine.read_text()) == ("kept", "new")


def test_any_output_may_go_to_the_null_device():
    assert main([*SAVE, os.devnull]) == main([*PREDICT, os.devnull]) == 0
