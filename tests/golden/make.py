"""Makes the golden files of the present version of the format: `python -m tests.golden.make`.

Those of a version that has been released are never made again. After a deliberate change to a report's
wording, `--texts` records anew what every version's files say, and leaves the files and predictions alone.
"""

import contextlib
import dataclasses
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import explorer
from explorer.learners.registry import LEARNERS
from explorer.persistence.decoding import own_classes, stored_class
from explorer.persistence.endings import MODEL_SUFFIX
from explorer.persistence.migrations import current_version
from explorer.persistence.model_file import read_model_file
from tests.learners.test_user_tree import iris_tree
from tests.support import sample, sample_path
from tests.workspace.desk import Desk, busy_desk

GOLDEN = Path(__file__).resolve().parent
EVERY_FILTER = (
    "RemoveRows -R 3", "SetCells -row 1 -C duration -to 3", "RemoveWithValues -C 2 -S 2.1",
    "Copy -R pension", "Rename -C vacation -N leave", "MergeLabels -C pension -L 1,2", "AddID",
    "Remove -R ID", "Retype -R duration -T nominal", "CutAt -C working-hours -at 38", "ChooseClass -C class",
    "Randomize", "ReplaceMissingValues", "AddCluster", "Discretize -R standby-pay -B 3",
    "SupervisedDiscretize -R shift-differential", "SupervisedNominalToBinary -R leave", "NominalToBinary",
    "Standardize", "Normalize", "SelectAttributes -N 12", "AttributeSelection", "Resample",
    "SupervisedResample", "ClassBalancer",
)  # fmt: skip
VARIANTS = {
    "labor": ("NaiveBayes -K", "NaiveBayes -D", "IBk -K 3 -I", "SMO -M -K RBFKernel"),
    "cpu": ("CART", "IBk", "Bagging -I 2 -W DecisionStump"),
}


def models():
    """Each with the name of its file and of its sample."""
    for name, owner in zip(LEARNERS.modules, LEARNERS.classes(), strict=True):
        learner = iris_tree() if name == "UserTree" else owner()
        learner = learner.replace(iterations=2) if "iterations" in learner.values() else learner
        suited = ("iris",) if name == "UserTree" else ("labor", "contact-lenses", "cpu")
        data = next(data for data in suited if learner.refusal(sample(data)) is None)
        yield name, data, learner.fit(sample(data))
    for data, specs in VARIANTS.items():
        for spec in specs:
            yield f"{spec.replace(' ', '')}-on-{data}", data, explorer.learner(spec).fit(sample(data))
    data, costs = explorer.load(sample_path("labor"), missing=["35"]), explorer.Costs("[0 1; 5 0]", True)
    steps = explorer.recipe(*EVERY_FILTER)
    run = explorer.evaluate(explorer.learner("Logistic"), data, explorer.TrainingSet(), steps, costs)
    yield "every-filter", "labor", run.model


def predictions(path):
    """Of some rows of the sample that the model file's description names."""
    file = read_model_file(path)
    scored = explorer.score_file(file.model, sample_path(file.description)).added
    return scored.values[:, :: len(scored) // 12]


def text(path):
    if path.suffix == MODEL_SUFFIX:
        return str(explorer.load_model(path)).splitlines()
    desk = Desk()
    desk.reopen(path)
    assert desk.problem is None, desk.problem
    return desk.account()


def stored_fields():
    with contextlib.suppress(explorer.DataError):
        stored_class("Absent")  # which imports them all
    return {owner.stored_tag: sorted(stored_field_names(owner).values()) for owner in own_classes()}


def stored_field_names(owner):
    return {f: owner.stored_names.get(f.name, f.name) for f in dataclasses.fields(owner) if f.init}


def files_in(folder):
    return sorted(folder.glob("*.fantail*"))


def record(path, values, indent=None):
    entries = (f"{json.dumps(key)}: {json.dumps(values[key], indent=indent)}" for key in sorted(values))
    path.write_text("{\n" + ",\n".join(entries) + "\n}\n")


def make_files(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, data, model in models():
        explorer.save_model(model, folder / f"{name}{MODEL_SUFFIX}", data)
    record(folder / "predictions.json", {path.name: predictions(path).tolist() for path in files_in(folder)})
    relative_paths = mock.patch.object(Path, "absolute", lambda path: path)  # that name no one's folders
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), relative_paths:
        busy_desk().save(folder / "workspace.fantail")
    record(folder / "classes.json", stored_fields())


if __name__ == "__main__":
    if sys.argv[1:] == ["--texts"]:
        folders = list(GOLDEN.glob("v*"))
    else:
        folders = [GOLDEN / f"v{current_version()}"]
        make_files(folders[0])
    for folder in folders:
        record(folder / "texts.json", {path.name: text(path) for path in files_in(folder)}, indent=0)
