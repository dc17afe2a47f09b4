"""Changing the import options keeps the class and the recipe; a changed file is noticed."""

import pytest

import explorer
from explorer import ImportOptions
from explorer.core.progress import Progress
from explorer.workspace.session.originals import check_files
from tests.workspace.headless import HeadlessWindow, unzipped

TEXT = "who,zip,size,colour,sold\n" + "".join(
    f"Name{n},{100 + n % 3},{n},{('red', 'Red', 'blue')[n % 3]},{'ny'[n % 2]}\n" for n in range(12)
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "shop.csv").write_text(TEXT)
    return tmp_path / "shop.csv"


def reread(path, steps, **options):
    headless = HeadlessWindow()
    headless.open(path, *steps)
    headless.document.change_import_options(ImportOptions(**options))
    headless.settle()
    return headless


def steps_of(headless):
    return str(headless.document.recipe).splitlines()


def test_the_class_and_the_recipe_stay_and_it_can_be_undone(path):
    steps = ["ChooseClass -C colour", "RemoveRows -R 2", "Normalize"]
    headless = reread(path, steps, nominal=("zip",))
    for move, kind, count in [
        ("undo", "numeric", 3),
        ("undo", "numeric", 2),
        ("redo", "numeric", 3),
        ("redo", "nominal", 3),
    ]:
        getattr(headless.document, move)()
        headless.settle()
        now = headless.document.value
        assert (now.data.attributes[1].kind, steps_of(headless)) == (kind, steps[:count])
        assert now.data.schema.class_attribute.name == "colour" and len(now.data) == 11
        assert bool(now.reading.options.nominal) == (kind == "nominal")
    assert headless.problem is None and headless.document.has_unsaved_edits


@pytest.mark.parametrize(
    ("steps", "options", "expected"),
    [
        (["Remove -R 3"], {"leave_out": ("who",)}, ["Remove -R size"]),
        (["Remove -R 1,2"], {"leave_out": ("who",)}, ["Remove -R zip"]),
        (["ChooseClass -C colour"], {"header": "no"}, ["ChooseClass -C column4"]),
        (
            ["RemoveWithValues -C colour -L 3"],
            {"merge_labels": ("colour",)},
            ["RemoveWithValues -C colour -L blue"],
        ),
    ],
)
def test_a_step_still_means_the_same_attributes_and_labels(path, steps, options, expected):
    headless = reread(path, steps, **options)
    assert (steps_of(headless), headless.problem) == (expected, None)


def test_a_column_that_comes_back_does_not_become_the_class(path):
    headless = HeadlessWindow()
    headless.document.paste(TEXT, ImportOptions(leave_out=("sold",)))
    headless.settle()
    headless.document.change_import_options(ImportOptions())
    headless.settle()
    assert headless.document.value.data.schema.class_attribute.name == "colour"


@pytest.mark.parametrize(
    ("step", "options"),
    [("Normalize -R zip", {"nominal": ("zip",)}), ("RemoveRows -R 2", {"header": "no"})],
)
def test_a_step_that_no_longer_applies_is_named_and_undo_brings_it_back(path, step, options):
    headless = reread(path, [step, "AddID"], **options)
    assert steps_of(headless) == ["AddID"] and headless.problem.startswith("Left out of the recipe")
    headless.document.undo()
    headless.settle()
    assert steps_of(headless) == [step, "AddID"]


def test_row_numbers_are_not_applied_to_a_file_that_was_sorted(path):
    headless = HeadlessWindow()
    headless.open(path, "SetCells -row 1 -C size -to 99")
    head, *lines = TEXT.splitlines()
    path.write_text("\n".join([head, *reversed(lines)]))
    headless.document.change_import_options(ImportOptions(nominal=("zip",)))
    headless.settle()
    assert steps_of(headless) == [] and "Set size of row 1 to 99" in headless.problem


def test_a_workspace_does_not_hold_the_earlier_reading(path, tmp_path):
    headless = reread(path, ["Normalize"], leave_out=("who",))
    headless.add("AddID")
    headless.save(tmp_path / "work")
    headless.reopen(tmp_path / "work")
    assert b"Name7" not in unzipped(tmp_path / "work")
    assert list(map(str, headless.document.value.earlier)) == ["Normalize"]


def test_a_run_that_a_save_takes_out_of_its_file_is_unsaved_again(path, tmp_path):
    headless = HeadlessWindow()
    headless.open(path)
    headless.run("Classify", "ZeroR")
    headless.save(tmp_path / "work")
    headless.open(path)
    headless.files.save(tmp_path / "work")
    headless.settle()
    assert headless.files.unsaved_runs == 1


def test_saving_the_data_does_not_save_the_recipe(path, tmp_path):
    headless = HeadlessWindow()
    headless.open(path, "Normalize")
    headless.document.save(tmp_path / "out.csv")
    headless.settle()
    assert (tmp_path / "out.csv").exists() and headless.document.has_unsaved_edits


def test_a_changed_test_file_or_a_lost_data_file_is_noticed_in_a_reopened_workspace(path, tmp_path):
    (test := tmp_path / "test.csv").write_text(TEXT)
    headless = HeadlessWindow()
    headless.open(path)
    headless.run("Classify", "ZeroR", explorer.SuppliedTest(str(test)))
    headless.save(tmp_path / "work")
    headless.reopen(tmp_path / "work")
    (entry,) = headless.files.work.runs
    check_files(entry, Progress())
    test.write_text(TEXT.replace(",n\n", ",y\n", 1))
    path.unlink()
    with pytest.raises(ValueError, match=r"shop\.csv is gone and test\.csv has changed"):
        check_files(entry, Progress())
