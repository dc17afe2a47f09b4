import pytest

from explorer.core.errors import DataError, UserError
from explorer.data.generated import Generated
from explorer.learners.registry import LEARNERS
from explorer.presentation.reports.option_help import reference, with_parts
from explorer.workspace.lessons.lesson import (
    LONGEST_FILE,
    built_in_folder,
    copy_lessons,
    lessons_in,
    read_lesson,
)

VIEWS = {"Preprocess": ["Rows"], "Classify": ["Output", "Tree", "Sweep"], "Cluster": ["Plot"]}
OPENING = 'title = "Mine"\ndata = "iris"\nlearner = "J48"\n[[step]]\ntitle = "One"\n'


def read(folder, text):
    path = folder / "mine.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_lesson(path, VIEWS)


def test_steps_take_the_settings_of_the_lesson_unless_they_have_their_own(tmp_path):
    second = '[[step]]\ntitle = "Two"\ngenerate = "-shape xor"\nlearner = "EM"\n'
    one, two = read(tmp_path, f"\ufeff{OPENING}{second}").steps
    assert (one.data.name, one.scheme.spec, one.tab) == ("iris.arff", "J48", "Classify")
    assert (two.data, two.scheme.spec, two.tab) == (Generated("xor"), "EM", "Cluster")


def test_data_and_test_files_are_found_beside_the_lesson(tmp_path):
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).touch()
    (step,) = read(tmp_path, OPENING + 'data = "old.csv"\ntest = "SuppliedTest -T new.csv"').steps
    assert (step.data, step.protocol.file) == (tmp_path / "old.csv", str(tmp_path / "new.csv"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('lerner = "J48"', "there is no key 'lerner'"),
        ('learner = "J49"', "no learner named 'J49'"),
        ('learner = "J48 -C 7"', "confidenceFactor"),
        ('recipe = "Normalize"', "recipe must be a list of texts"),
        ('node = ["a"]', "node must be a list of whole numbers"),
        ("stage = 0", "count from 1"),
        ('views = ["Trees"]', "Output, Tree, Sweep"),
        ("node = [1]", "Tree among the views"),
        ('views = ["Sweep"]\nsweep = "C"', "sweep must be one of confidenceFactor"),
        ('costs = "[0 1"', "Costs"),
        ('data = "iris"\ngenerate = ""', "either data or generate"),
        ('data = "absent.csv"', "neither a sample nor a file"),
        ('data = ".."', "neither a sample nor a file"),
        ('data = "../other.csv"', "is a path"),
        (r"data = 'folder\other.csv'", "is a path"),
        ('test = "SuppliedTest -T ../other.csv"', "is a path"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_step(tmp_path, line, message):
    with pytest.raises(DataError, match=rf"^mine\.toml: step 1: .*{message}"):
        read(tmp_path, OPENING + line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "Mine"\ntext = oops', "not TOML.*line 2"),
        ("title = " + "[" * 5000, "not TOML"),
        ("", "title is missing"),
        ('title = "Mine"', "at least one"),
        ('title = "Mine"\n[step]', r"written \[\[step\]\]"),
        (b'title = "Caf\xe9"', "UTF-8"),
        ("#" * (LONGEST_FILE + 1), "at most 200,000 bytes"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_listed_and_says_what_is_wrong(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text)
    assert len(lessons_in(tmp_path)) == 1


def test_copying_the_lessons_never_overwrites_earlier_copies(tmp_path):
    copies = lessons_in(copy_lessons(tmp_path))
    assert [each.title for each in copies] == [each.title for each in lessons_in(built_in_folder())]
    copies[0].path.write_text("edited")
    with pytest.raises(UserError, match="Cannot make"):
        copy_lessons(tmp_path)
    assert copies[0].path.read_text() == "edited"


def test_help_covers_a_learner_and_its_parts():
    kinds = with_parts(LEARNERS.parse('Bagging -W SMO -- -K "RBFKernel"'))
    assert [kind.scheme_name() for kind in kinds] == ["Bagging", "SMO", "RBFKernel"]
    told = reference(LEARNERS.find("J48"))
    assert "Quinlan" in told.source
    assert told.options[0][:4] == ("Pruning confidence", "confidenceFactor", "-C", "0.25")
