"""Adds the golden files that the present version of the format lacks: `python -m tests.golden.make`.

It never changes a file that is there. After a deliberate change to a report's wording, `--texts` records
again what every file says.
"""

import contextlib
import dataclasses
import json
import sys
import tempfile
from pathlib import Path
from unittest import mock

import explorer
from explorer.core.system.files import resource
from explorer.filters.registry import FILTERS
from explorer.learners.registry import LEARNERS
from explorer.persistence.decoding import own_classes, stored_class
from explorer.persistence.endings import MODEL_SUFFIX
from explorer.persistence.migrations import current_version
from explorer.persistence.model_file import read_model_file
from tests.learners.test_user_tree import iris_tree
from tests.support import quick, sample, sample_path, suitable_samples
from tests.workspace.headless import HeadlessWindow, busy_headless_window

GOLDEN = Path(__file__).resolve().parent
EVERY_FILTER = (
    "RemoveRows -R 3", "SetCells -row 1 -C duration -to 3", "RemoveWithValues -C 2 -S 2.1",
    "Copy -R pension", "Rename -C vacation -N leave", "MergeLabels -C pension -L 1,2", "AddID",
    "Remove -R ID", "Retype -R duration -T nominal", "CutAt -C working-hours -at 38", "ChooseClass -C class",
    "AddExpression -N rise -E a2+a3", "SubsetByExpression -E !(rise>13)", "RemoveDuplicates",
    "Reorder -R 2,1,3-last", "MergeInfrequentNominalValues -R duration",
    "MakeIndicator -C cost-of-living-adjustment -N",
    "Randomize", "ReplaceMissingValues", "AddCluster", "Discretize -R standby-pay -B 3",
    "SupervisedDiscretize -R shift-differential", "SupervisedNominalToBinary -R leave", "NominalToBinary",
    "StringToWordVector", "Standardize", "RemoveUseless", "SelectAttributes -N 12",
    "AttributeSelection", "Resample",
    "SupervisedResample", "ClassBalancer", "SMOTE", "SpreadSubsample -M 2", "AddNoise",
    "RemovePercentage -P 5", "AddClassification -classification -distribution -W NaiveBayes",
    "PrincipalComponents", "Normalize",
)  # fmt: skip
EVERY_FILTER_FILE = f"all-{len(FILTERS.modules)}-filters"
"""A new filter changes this name, and so adds a file."""
VARIANTS = {
    "labor": ("NaiveBayes -K", "NaiveBayes -D", "IBk -K 3 -I", "SMO -M -K RBFKernel"),
    "vote": ("CostSensitiveClassifier -M -W NaiveBayes", "Vote -B J48 -B OneR", "Stacking -B OneR -M J48"),
    "cpu": ("CART", "IBk", "Bagging -I 2 -W DecisionStump", "REPTree"),
}


def models():
    """Each with the name of its file and of its sample."""
    for name, owner in zip(LEARNERS.modules, LEARNERS.classes(), strict=True):
        learner = iris_tree() if name == "UserTree" else quick(owner)
        learner = learner.replace(iterations=2) if "iterations" in learner.values() else learner
        data = "iris" if name == "UserTree" else suitable_samples(learner)[0]
        yield name, data, learner.fit(sample(data))
    for data, specs in VARIANTS.items():
        for spec in specs:
            yield f"{spec.replace(' ', '')}-on-{data}", data, explorer.learner(spec).fit(sample(data))
    data, costs = explorer.load(sample_path("labor"), missing=["35"]), explorer.Costs("[0 1; 5 0]", True)
    steps = explorer.recipe(*EVERY_FILTER)
    run = explorer.evaluate(explorer.learner("Logistic"), data, explorer.TrainingSet(), steps, costs)
    yield EVERY_FILTER_FILE, "labor", run.model


def text_and_clusters():
    """The stored classes that neither a model file nor the busy window has."""
    explorer.save(explorer.load(resource("lessons", "messages.arff")).take(slice(0, None, 4)), "texts.arff")
    explorer.save(sample("iris").take(slice(0, None, 3)), "iris.arff")
    headless = HeadlessWindow()
    headless.open(Path("texts.arff"), "StringToWordVector -L -I")
    scoring = explorer.Scoring(score="f1", threshold="f1")
    headless.run("Classify", "NaiveBayesMultinomial", explorer.CrossValidation(2), explorer.Costs(), scoring)
    headless.open(Path("iris.arff"))
    headless.run("Cluster", "HierarchicalClusterer")
    headless.run("Cluster", "DBSCAN")
    headless.workspace.select.runner.start()
    headless.settle()
    return headless


def predictions(path):
    """Of some rows of the sample that the model file's description names."""
    file = read_model_file(path)
    scored = explorer.score_file(file.model, sample_path(file.description)).added
    return scored.values[:, :: len(scored) // 12]


def text(path):
    if path.suffix == MODEL_SUFFIX:
        return str(explorer.load_model(path)).splitlines()
    headless = HeadlessWindow()
    headless.reopen(path)
    assert headless.problem is None, headless.problem
    return headless.account()


def stored_fields():
    with contextlib.suppress(explorer.DataError):
        stored_class("Absent")  # which imports them all
    return {owner.stored_tag: sorted(stored_field_names(owner).values()) for owner in own_classes()}


def stored_field_names(owner):
    return {f: owner.stored_names.get(f.name, f.name) for f in dataclasses.fields(owner) if f.init}


def files_in(folder):
    return sorted(folder.glob("*.fantail*"))


def read_record(path):
    return json.loads(path.read_text()) if path.exists() else {}


def record(path, values, indent=None):
    entries = (f"{json.dumps(key)}: {json.dumps(values[key], indent=indent)}" for key in sorted(values))
    path.write_text("{\n" + ",\n".join(entries) + "\n}\n")


def add_files(folder):
    folder.mkdir(exist_ok=True)
    earlier = files_in(folder)
    for name, data, model in models():
        if (path := folder / f"{name}{MODEL_SUFFIX}") not in earlier:
            explorer.save_model(model, path, data)
    for name, work in {"workspace": busy_headless_window, "text-and-clusters": text_and_clusters}.items():
        if (path := folder / f"{name}.fantail") not in earlier:
            relative_paths = mock.patch.object(Path, "absolute", lambda path: path)  # name no one's folders
            with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), relative_paths:
                work().save(path)
    added = [path for path in files_in(folder) if path not in earlier]
    new_predictions = {path.name: predictions(path).tolist() for path in added if path.suffix == MODEL_SUFFIX}
    record(folder / "predictions.json", read_record(folder / "predictions.json") | new_predictions)
    record(folder / "texts.json", read_record(folder / "texts.json") | {p.name: text(p) for p in added}, 0)
    record(folder / "classes.json", stored_fields() | read_record(folder / "classes.json"))


if __name__ == "__main__":
    if sys.argv[1:] == ["--texts"]:
        for folder in GOLDEN.glob("v*"):
            record(folder / "texts.json", {path.name: text(path) for path in files_in(folder)}, indent=0)
    else:
        add_files(GOLDEN / f"v{current_version()}")
