"""A copy for sharing holds nothing that the recipe removes, and shows the same figures."""

import random
import struct

import numpy as np
import pytest

import explorer
from explorer.evaluation.clustering.run import Ignored
from explorer.learners.registry import LEARNERS
from tests.golden.make import EVERY_FILTER
from tests.support import sample_path
from tests.workspace.desk import Desk, text_of, unzipped

HEAD = "patient,salary,note,ward,age,mass,ill\n"
PRIVATE_ROW = "Zed Quill,70707.25,memo-private,Secure-Unit,31.4159,271.828,yes\n"
REMOVALS = ("SetCells -row 2 -C note -to ?", "RemoveWithValues -C ward -L Secure-Unit")
OF_COLUMNS = ["patient", "salary", "Quill", "Name7", "Typed", 70707.25, 50007.5, "private-folder"]
OF_ROWS = ["Secure-Unit", "memo-private", "memo-blanked", 31.4159, 271.828]


def rows(count, seed):
    chance = random.Random(seed)
    return "".join(
        f"Name{n},{50000.5 + n},{'memo-blanked' if n == seed else f'memo{n}'},{chance.choice('ABC')},"
        f"{(age := chance.randrange(20, 80))},{chance.randrange(50, 99)},"
        f"{'yes' if age + chance.randrange(30) > 65 else 'no'}\n"
        for n in range(count)
    )


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "private-folder"
    folder.mkdir()
    (folder / "ward.csv").write_text(HEAD + PRIVATE_ROW + rows(60, 0))
    (folder / "test.csv").write_text(HEAD + rows(12, 99) + "Name7,70707.25,memo,A,44,66,maybe\n")
    return folder


@pytest.fixture
def desk(folder):
    desk = Desk()
    desk.document.open(folder / "ward.csv", explorer.ImportOptions(nominal=("patient",), string=("note",)))
    desk.settle()
    return desk


def share(desk, path):
    """The copy as another window opens it, and what its owner was told."""
    copies = []
    desk.files.make_shared_copy(copies.append)
    desk.settle()
    assert desk.problem is None
    desk.files.save_shared_copy(copies[0], path)
    desk.settle()
    other = Desk()
    other.reopen(path)
    assert other.problem is None
    return other, "\n".join(copies[0].notes)


def found_in(path, secrets):
    content = unzipped(path)

    def forms(secret):
        return [str(secret).encode(), *([struct.pack("<d", secret)] if isinstance(secret, float) else [])]

    return [secret for secret in secrets if any(form in content for form in forms(secret))]


def figures(desk):
    def of(result):
        if isinstance(result, explorer.Run):
            return str(result.headline), np.round(result.predictions.distribution, 9).tolist()
        return str(getattr(result, "model", result))

    tabs = desk.files.work.tabs
    return {(title, entry.name): of(entry.result) for title, tab in tabs.items() for entry in tab.entries}


@pytest.mark.parametrize(
    "steps",
    [
        ("Remove -R patient -R salary", *REMOVALS),
        ("SetCells -row 3 -C salary -to 70707.25", *REMOVALS, "Remove -R 1,2", "Standardize -R 3"),
        ("Normalize -R 2,5", "Discretize -R salary", *REMOVALS, "Remove -R 1,2", "Rename -C 3 -N years"),
        ("Resample", "Rename -C patient -N Typed", "Remove -V -R 3-last", *REMOVALS, "NominalToBinary"),
    ],
)
def test_nothing_that_is_removed_remains_and_the_figures_are_the_same(desk, folder, tmp_path, steps):
    desk.add("SetCells -row 5 -C note -to Typed")
    desk.document.undo()
    desk.add(*steps, "SetCells -row 5 -C note -to Typed")
    desk.document.undo()
    desk.settle()
    desk.run("Cluster", "SimpleKMeans", Ignored(the_class=True))
    desk.run("Classify", "NaiveBayes", explorer.CrossValidation(3))
    desk.run("Classify", "IBk", explorer.SuppliedTest(str(folder / "test.csv")))
    desk.save(tmp_path / "whole")
    assert found_in(tmp_path / "whole", OF_COLUMNS + OF_ROWS) == OF_COLUMNS + OF_ROWS
    other, notes = share(desk, tmp_path / "copy")
    assert found_in(tmp_path / "copy", OF_COLUMNS + OF_ROWS) == []
    assert "Left out" not in notes and "60 rows" in notes
    theirs, ours = figures(other), figures(desk)
    assert theirs.keys() == ours.keys()
    assert str(theirs).replace("(removed 1)", "Secure-Unit") == str(ours)


def test_runs_on_a_part_of_the_table_are_kept_and_the_others_are_named(desk, folder, tmp_path):
    source = desk.document.value
    desk.open(sample_path("iris"))
    desk.run("Classify", "IBk")
    desk.document.set(source)
    desk.run("Classify", "IBk")
    desk.add("Remove -R 1,2", *REMOVALS)
    desk.run("Classify", "IBk", explorer.SuppliedTest(str(folder / "ward.csv")))
    desk.add("RemoveRows -R 10-15", "Remove -R mass", "ChooseClass -C age")
    desk.run("Classify", "IBk", explorer.CrossValidation())
    for _ in range(3):
        desk.document.undo()
    desk.settle()
    other, notes = share(desk, tmp_path / "copy")
    assert found_in(tmp_path / "copy", [*OF_COLUMNS, *OF_ROWS, "setosa"]) == []
    assert figures(other) == {("Classify", "Run 4"): figures(desk)["Classify", "Run 4"]}
    assert notes.splitlines()[1:] == [
        "Left out, as each comes from other data: Run 1 of Classify.",
        "Left out, as each used rows, columns or values that the recipe now removes or changes: "
        "Run 2 of Classify.",
        "Left out, as each has a test file with rows or labels that the recipe removes: Run 3 of Classify.",
    ]


@pytest.mark.parametrize("step", ["RemoveRows -R 1", "SetCells -row 1 -C age -to 30 -row 1 -C mass -to ?"])
def test_removed_values_do_not_come_back_in_a_test_row(desk, folder, tmp_path, step):
    desk.add("Remove -R 1-4", step)
    desk.run("Classify", "ZeroR", explorer.SuppliedTest(str(folder / "ward.csv")))
    other, _ = share(desk, tmp_path / "copy")
    assert found_in(tmp_path / "copy", OF_COLUMNS + OF_ROWS) == [] and figures(other) == {}


def test_pasted_text_and_settings_tell_nothing(tmp_path):
    desk = Desk()
    desk.document.paste(HEAD + PRIVATE_ROW + rows(30, 0), explorer.ImportOptions(leave_out=("salary",)))
    desk.settle()
    desk.add("Retype -R age -T nominal", "RemoveRows -R 1", "Remove -R patient -R note")
    desk.workspace.learner.set(explorer.learner("FilteredClassifier -F 'Remove -R patient'"))
    share(desk, tmp_path / "copy")
    assert found_in(tmp_path / "copy", OF_COLUMNS + OF_ROWS) == []


def test_what_a_learned_step_needs_is_named(desk, tmp_path):
    desk.add("Remove -R 1-3", "SelectAttributes -N 1", "Resample -Z 50")
    desk.run("Classify", "ZeroR")
    other, notes = share(desk, tmp_path / "copy")
    assert "That includes ward, mass, which a learned step reads" in notes and "outside the sample" in notes
    assert figures(other) == figures(desk)


def test_with_no_steps_every_report_is_the_same(tmp_path):
    desk = Desk()
    desk.open(sample_path("contact-lenses"))
    for owner in LEARNERS.listed():
        if owner().refusal(desk.document.value.data) is None:
            desk.run("Classify", owner().spec, explorer.CrossValidation(2))
    desk.run("Associate", "Apriori")
    other, _ = share(desk, tmp_path / "copy")

    def reports(desk):
        texts = "\n".join(text_of(entry.result) for entry in desk.files.work.runs)
        return [line for line in texts.splitlines() if not line.startswith("Time taken")]

    assert reports(other) == reports(desk)


def test_the_copy_never_replaces_the_workspace(desk, tmp_path):
    desk.save(path := tmp_path / "work")
    before = path.read_bytes()
    desk.files.make_shared_copy(lambda copy: desk.files.save_shared_copy(copy, path))
    desk.settle()
    assert "another name" in desk.problem and path.read_bytes() == before


def test_a_recipe_of_every_filter_is_shared(tmp_path):
    desk = Desk()
    desk.open(sample_path("labor"), *EVERY_FILTER)
    desk.run("Classify", "NaiveBayes", explorer.CrossValidation(2))
    other, _ = share(desk, tmp_path / "copy")
    assert figures(other) == figures(desk)
