"""Workspace files and recovery, with no window."""

import contextlib
import dataclasses
import os
import random
import subprocess
import sys

import numpy as np
import pytest

import explorer
from explorer.core.progress import Progress
from explorer.learners.registry import LEARNERS
from explorer.workspace.session import recovery as recovering
from explorer.workspace.session.recovery import Recovery
from tests.golden.make import EVERY_FILTER
from tests.learners.test_model_files import change_json, damaged, members_of, rewrite
from tests.support import quick, sample_path
from tests.workspace.headless import HeadlessWindow, busy_headless_window, text_of


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A window with work, whose data and test files are then gone."""
    folder = tmp_path_factory.mktemp("files")
    with contextlib.chdir(folder):
        headless = busy_headless_window()
    for path in folder.iterdir():
        path.unlink()
    return headless


@pytest.fixture
def saved(busy, tmp_path):
    busy.save(tmp_path / "work.fantail")
    return tmp_path / "work.fantail"


def test_a_save_that_meets_a_changed_file_is_not_confirmed(tmp_path):
    headless, path, asked = HeadlessWindow(), tmp_path / "work.fantail", []
    headless.files.on_conflict = lambda path, save: asked.append(path)
    headless.open(sample_path("iris"))
    headless.save(path)
    path.write_bytes(b"changed")
    headless.workspace.jobs.last_done.set(None)
    headless.save(path)
    assert asked == [path] and path.read_bytes() == b"changed"
    assert headless.workspace.jobs.last_done.value is None and headless.problem is None


def test_all_the_work_comes_back_without_its_files(busy, saved):
    headless = HeadlessWindow()
    headless.reopen(saved)
    assert headless.problem is None
    assert headless.account() == busy.account()
    assert not headless.files.has_unsaved_work
    old, new = busy.workspace.run.value, headless.workspace.run.value
    assert np.array_equal(new.model.predict_proba(new.test_data), old.predictions.distribution)
    entries = headless.workspace.classify.history.kept
    assert [headless.workspace.is_open(e.setup.source) for e in entries if e.setup] == [False, False, True]
    assert entries[-1].setup.conditions == headless.workspace.classify.runner.setup.conditions
    headless.document.redo()
    headless.settle()
    assert headless.document.value.data.attributes[0].is_nominal
    headless.run("Classify", "ZeroR", explorer.TrainingSet())
    assert headless.workspace.classify.history.kept[-1].name == "Run 5"


def assert_comes_back(headless, path):
    headless.save(path)
    reopened = HeadlessWindow()
    reopened.reopen(path)
    assert reopened.problem is None
    assert reopened.account() == headless.account()


@pytest.mark.parametrize(("name", "steps"), [("labor", EVERY_FILTER), ("contact-lenses", ()), ("cpu", ())])
def test_a_run_of_any_learner_comes_back(tmp_path, name, steps):
    headless = HeadlessWindow()
    headless.open(sample_path(name), *steps)
    for owner in LEARNERS.listed():
        learner = owner(iterations=2) if "iterations" in owner().values() else quick(owner)
        if learner.refusal(headless.document.value.data) is None:
            headless.run("Classify", learner.spec, explorer.CrossValidation(2))
    headless.run("Cluster", "SimpleKMeans")
    assert_comes_back(headless, tmp_path / "work")


def test_awkward_data_comes_back(tmp_path):
    headless, head = HeadlessWindow(), "who;day;depth;soil\n"
    rows = "".join(f"名{n};2024-01-{n + 1:02};{n},5;{'ab'[n % 2]}\n" for n in range(20))
    (tmp_path / "test.csv").write_text(f"{head}x;2024-02-01;-999;unseen\ny;2024-02-02;1,5;a\n")
    headless.document.paste(head + rows, explorer.ImportOptions(missing=("-999",), string=("who",)))
    headless.settle()
    headless.run("Classify", "IBk", explorer.SuppliedTest(str(tmp_path / "test.csv")))
    headless.run("Classify", "UserTree", explorer.LeaveOneOut())
    headless.run("Cluster", "EM -N 2")
    headless.document.paste(head)
    headless.settle()
    assert len(headless.document.value.data) == 0
    assert_comes_back(headless, tmp_path / "work")


def test_only_edits_and_kept_runs_count_as_unsaved(tmp_path):
    headless = HeadlessWindow()
    headless.open(sample_path("iris"))
    headless.workspace.classify.runner.follow_settings()
    headless.settle()
    assert headless.workspace.run.value and not headless.files.has_unsaved_work
    headless.run("Classify", "ZeroR")
    assert headless.files.has_unsaved_work
    headless.save(tmp_path / "work")
    assert not headless.files.has_unsaved_work and headless.files.path == tmp_path / "work"
    headless.open(sample_path("glass"))
    assert not headless.files.has_unsaved_work and headless.files.path is None


def test_saving_when_asked_while_opening_the_same_file_keeps_the_newer_work(tmp_path):
    headless, path = HeadlessWindow(), tmp_path / "work"
    headless.files.before_discarding = lambda proceed: headless.files.save(path, proceed)
    headless.open(sample_path("iris"))
    headless.save(path)
    headless.add("Normalize")
    headless.reopen(path)
    assert str(headless.document.recipe) == "Normalize"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_workspace_is_refused_or_safe(saved):
    members, chance, refused, files = members_of(saved), random.Random(0), 0, HeadlessWindow().files
    for _ in range(60):
        rewrite(saved, damaged(members, chance))
        try:
            work = files.read(saved, Progress())
        except explorer.DataError as error:
            assert str(error).startswith("work.fantail: ")
            refused += 1
        else:
            assert all(text_of(entry.result) for entry in work.runs)
    assert refused > 0


def fields_of(contents, name):
    return [entry["fields"] for entry in contents["objects"] if entry["class"] == name]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("SavedSource", lambda all: {"data": 99}),
        ("SavedEntry", lambda all: {"result": all[1]["result"]}),
        ("SavedEntry", lambda all: {"setup": None}),
        ("SavedRun", lambda all: {"model": all[1]["model"]}),
        ("SavedRun", lambda all: {"predictions": all[1]["predictions"]}),
        ("SavedTab", lambda all: {"settings": all[0]["settings"][::-1]}),
        ("SavedTab", lambda all: {"views": []}),
    ],
)
def test_parts_that_do_not_fit_are_refused_and_the_open_work_stays(saved, name, changes):
    change_json(saved, "contents.json", lambda c: fields_of(c, name)[0].update(changes(fields_of(c, name))))
    headless = HeadlessWindow()
    headless.open(sample_path("glass"))
    headless.reopen(saved)
    assert headless.problem.startswith("work.fantail: the file is damaged")
    assert headless.document.value.path == sample_path("glass")


def test_a_run_from_0_2_0_is_scored_by_its_models_own_costs(tmp_path):
    headless, path, costs = HeadlessWindow(), tmp_path / "work", "[0 1; 5 0]"
    headless.open(sample_path("diabetes"))
    headless.run("Classify", f"CART -A -cost-matrix '{costs}'", explorer.TrainingSet(), explorer.Costs(costs))
    run = headless.workspace.run.value
    most_probable = run.predictions.distribution.argmax(axis=1).astype(float)
    run.predictions = dataclasses.replace(run.predictions, predicted=most_probable)
    headless.save(path)
    change_json(path, "contents.json", lambda c: fields_of(c, "SavedRun")[0].pop("decided_by_model"))
    headless.reopen(path)
    predictions = headless.workspace.run.value.predictions
    assert [len(predictions.in_cell(*cell)) for cell in [(0, 1), (1, 0)]] == [311, 7]


SAVE_OVER = """
import pathlib, resource, signal, sys
from tests.workspace.headless import HeadlessWindow
headless = HeadlessWindow()
headless.open(pathlib.Path(sys.argv[1]))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[3]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
headless.save(pathlib.Path(sys.argv[2]))
print(headless.problem, headless.files.path)
"""


@pytest.mark.skipif(os.name == "nt", reason="limits the size of files")
@pytest.mark.parametrize("at_the_limit", ["SIG_IGN", "SIG_DFL"], ids=["the write fails", "killed"])
def test_a_save_that_is_cut_off_leaves_the_old_file_whole(saved, at_the_limit, pytestconfig):
    before = saved.read_bytes()
    command = [sys.executable, "-c", SAVE_OVER, sample_path("diabetes"), saved, at_the_limit]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert saved.read_bytes() == before
    if at_the_limit == "SIG_IGN":
        assert ended.stdout == f"Cannot write {saved}: File too large None\n"
        assert list(saved.parent.iterdir()) == [saved]
    else:
        assert ended.returncode < 0


class Launch(HeadlessWindow):
    def __init__(self, place, locks):
        super().__init__()
        self._locks, self._held = locks, set()
        self.recovery = Recovery(self.files, self.mail.put, place, self._lock)
        self.settle()

    def _lock(self, path):
        if path in self._locks:
            return None
        self._locks.add(path)
        self._held.add(path)
        return lambda: self._locks.discard(path)

    def settle(self):
        super().settle(self.recovery.jobs)

    def crash(self):
        self._locks -= self._held


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setattr(recovering, "DELAY", 0)
    locks = set()
    return lambda: Launch(tmp_path / "recovery", locks)


def test_work_is_offered_after_a_crash_until_it_is_safe_again(launch, busy, saved, tmp_path):
    first = launch()
    first.reopen(saved)
    assert launch().recovery.abandoned.value is None, "its window is still open"
    first.crash()
    second = launch()
    assert second.recovery.abandoned.value.description == "iris, with 2 steps and 7 runs"
    assert launch().recovery.abandoned.value is None, "another window is offering it"
    second.recovery.postpone()
    second.recovery.close()
    for _ in range(2):
        later = launch()
        later.recovery.restore()
        later.settle()
        assert later.account() == busy.account()
        assert later.files.has_unsaved_work
        (folder,) = (tmp_path / "recovery").iterdir()
        assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0
        later.crash()
    last = launch()
    last.recovery.discard()
    last.settle()
    assert last.recovery.abandoned.value is None and not folder.exists()


def test_a_change_writes_no_data_again_and_closing_leaves_nothing(launch, tmp_path):
    def parts():
        return {path.name: path.stat().st_mtime_ns for path in tmp_path.glob("recovery/*/part-*")}

    window = launch()
    window.open(sample_path("iris"))
    before = parts()
    window.add("Normalize")
    window.run("Classify", "ZeroR")
    assert len(parts()) == 2 and before.items() < parts().items()
    history = window.workspace.classify.history
    history.remove(*history.kept)
    window.settle()
    assert parts() == before
    window.recovery.close()
    assert list((tmp_path / "recovery").iterdir()) == []


def test_a_copy_that_fails_is_told_of_once_and_tried_again(launch, tmp_path):
    (tmp_path / "recovery").touch()
    window = launch()
    window.open(sample_path("iris"))
    problem = window.recovery.problem.value
    assert "save it yourself" in problem.message and not problem.details
    window.add("Normalize")
    assert window.recovery.problem.value is problem
    (tmp_path / "recovery").unlink()
    window.add("Discretize")
    window.crash()
    assert launch().recovery.abandoned.value.description == "iris, with 2 steps"
