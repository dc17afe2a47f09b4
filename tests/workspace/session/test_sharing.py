"""A copy for sharing holds nothing that the recipe removes, and shows the same figures."""

import random
import struct

import numpy as np
import pytest

import explorer
from explorer.evaluation.clustering.run import Ignored
from explorer.learners.registry import LEARNERS
from tests.golden.make import EVERY_FILTER
from tests.support import quick, sample_path
from tests.workspace.headless import HeadlessWindow, text_of, unzipped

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
def headless(folder):
    headless = HeadlessWindow()
    headless.document.open(
        folder / "ward.csv", explorer.ImportOptions(nominal=("patient",), string=("note",))
    )
    headless.settle()
    return headless


def share(headless, path):
    """The copy as another window opens it, and what its owner was told."""
    copies = []
    headless.files.make_shared_copy(copies.append)
    headless.settle()
    assert headless.problem is None
    headless.files.save_shared_copy(copies[0], path)
    headless.settle()
    other = HeadlessWindow()
    other.reopen(path)
    assert other.problem is None
    return other, "\n".join(copies[0].notes)


def found_in(path, secrets):
    content = unzipped(path)

    def forms(secret):
        return [str(secret).encode(), *([struct.pack("<d", secret)] if isinstance(secret, float) else [])]

    return [secret for secret in secrets if any(form in content for form in forms(secret))]


def figures(headless):
    def of(result):
        if isinstance(result, explorer.Run):
            return str(result.headline), np.round(result.predictions.distribution, 9).tolist()
        return str(getattr(result, "model", result))

    tabs = headless.files.work.tabs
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
def test_nothing_that_is_removed_remains_and_the_figures_are_the_same(headless, folder, tmp_path, steps):
    headless.add("SetCells -row 5 -C note -to Typed")
    headless.document.undo()
    headless.add(*steps, "SetCells -row 5 -C note -to Typed")
    headless.document.undo()
    headless.settle()
    headless.run("Cluster", "SimpleKMeans", Ignored(the_class=True))
    headless.run("Classify", "NaiveBayes", explorer.CrossValidation(3))
    headless.run("Classify", "IBk", explorer.SuppliedTest(str(folder / "test.csv")))
    headless.save(tmp_path / "whole")
    assert found_in(tmp_path / "whole", OF_COLUMNS + OF_ROWS) == OF_COLUMNS + OF_ROWS
    other, notes = share(headless, tmp_path / "copy")
    assert found_in(tmp_path / "copy", OF_COLUMNS + OF_ROWS) == []
    assert "Left out" not in notes and "60 rows" in notes
    theirs, ours = figures(other), figures(headless)
    assert theirs.keys() == ours.keys()
    assert str(theirs).replace("(removed 1)", "Secure-Unit") == str(ours)


def test_runs_on_a_part_of_the_table_are_kept_and_the_others_are_named(headless, folder, tmp_path):
    source = headless.document.value
    headless.open(sample_path("iris"))
    headless.run("Classify", "IBk")
    headless.document.set(source)
    headless.run("Classify", "IBk")
    headless.add("Remove -R 1,2", *REMOVALS)
    headless.run("Classify", "IBk", explorer.SuppliedTest(str(folder / "ward.csv")))
    headless.add("RemoveRows -R 10-15", "Remove -R mass", "ChooseClass -C age")
    headless.run("Classify", "IBk", explorer.CrossValidation())
    for _ in range(3):
        headless.document.undo()
    headless.settle()
    other, notes = share(headless, tmp_path / "copy")
    assert found_in(tmp_path / "copy", [*OF_COLUMNS, *OF_ROWS, "setosa"]) == []
    assert figures(other) == {("Classify", "Run 4"): figures(headless)["Classify", "Run 4"]}
    assert notes.splitlines()[1:] == [
        "Left out, as each comes from other data: Run 1 of Classify.",
        "Left out, as each used rows, columns or values that the recipe now removes or changes: "
        "Run 2 of Classify.",
        "Left out, as each has a test file with rows or labels that the recipe removes: Run 3 of Classify.",
    ]


@pytest.mark.parametrize("step", ["RemoveRows -R 1", "SetCells -row 1 -C age -to 30 -row 1 -C mass -to ?"])
def test_removed_values_do_not_come_back_in_a_test_row(headless, folder, tmp_path, step):
    headless.add("Remove -R 1-4", step)
    headless.run("Classify", "ZeroR", explorer.SuppliedTest(str(folder / "ward.csv")))
    other, _ = share(headless, tmp_path / "copy")
    assert found_in(tmp_path / "copy", OF_COLUMNS + OF_ROWS) == [] and figures(other) == {}


def test_pasted_text_and_settings_tell_nothing(tmp_path):
    headless = HeadlessWindow()
    headless.document.paste(HEAD + PRIVATE_ROW + rows(30, 0), explorer.ImportOptions(leave_out=("salary",)))
    headless.settle()
    headless.add("Retype -R age -T nominal", "RemoveRows -R 1", "Remove -R patient -R note")
    headless.workspace.learner.set(explorer.learner("FilteredClassifier -F 'Remove -R patient'"))
    share(headless, tmp_path / "copy")
    assert found_in(tmp_path / "copy", OF_COLUMNS + OF_ROWS) == []


def test_what_a_learned_step_needs_is_named(headless, tmp_path):
    headless.add("Remove -R 1-3", "SelectAttributes -N 1", "Resample -Z 50")
    headless.run("Classify", "ZeroR")
    other, notes = share(headless, tmp_path / "copy")
    assert "That includes ward, mass, which a learned step reads" in notes and "outside the sample" in notes
    assert figures(other) == figures(headless)


def test_with_no_steps_every_report_is_the_same(tmp_path):
    headless = HeadlessWindow()
    headless.open(sample_path("contact-lenses"))
    for owner in LEARNERS.listed():
        if owner().refusal(headless.document.value.data) is None:
            headless.run("Classify", quick(owner).spec, explorer.CrossValidation(2))
    headless.run("Associate", "Apriori")
    other, _ = share(headless, tmp_path / "copy")

    def reports(headless):
        texts = "\n".join(text_of(entry.result) for entry in headless.files.work.runs)
        return [line for line in texts.splitlines() if not line.startswith("Time taken")]

    assert reports(other) == reports(headless)


def test_the_copy_never_replaces_the_workspace(headless, tmp_path):
    headless.save(path := tmp_path / "work")
    before = path.read_bytes()
    headless.files.make_shared_copy(lambda copy: headless.files.save_shared_copy(copy, path))
    headless.settle()
    assert "another name" in headless.problem and path.read_bytes() == before


def test_a_recipe_of_every_filter_is_shared(tmp_path):
    headless = HeadlessWindow()
    headless.open(sample_path("labor"), *EVERY_FILTER)
    headless.run("Classify", "NaiveBayes", explorer.CrossValidation(2))
    other, _ = share(headless, tmp_path / "copy")
    assert figures(other) == figures(headless)
