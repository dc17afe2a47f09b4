import dataclasses
import json
import random
import subprocess
import sys
import zipfile
from collections import Counter
from typing import Annotated

import numpy as np
import pytest

import explorer
from explorer.core.jit.records import Records, record_type
from explorer.core.stored import Stored
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema
from explorer.learners.registry import LEARNERS
from explorer.persistence import archive, migrations
from explorer.persistence.decoding import own_classes, stored_class
from explorer.persistence.model_file import ModelFile, is_model_file, read_model_file
from tests.support import quick, sample, sample_path, suitable_samples

PREDICT_IN_NEW_PROCESS = """
import sys, numpy, explorer
for path, data in zip(sys.argv[1::2], sys.argv[2::2]):
    model = explorer.load_model(path)
    rows = model.conform(explorer.load(data)).data
    numpy.savez(path + ".npz", distribution=model.distribution(rows, explorer.Progress()), text=str(model))
"""


def models_of(name):
    """Small models of every kind of data that the learner takes, each with the name of its sample."""
    learner = quick(LEARNERS.find(name))
    if "iterations" in learner.values():
        learner = learner.replace(iterations=3)
    return [(learner.fit(sample(data)), data) for data in suitable_samples(learner)]


def prepared_model():
    steps = explorer.recipe(
        "ReplaceMissingValues", "Normalize", "Discretize", "SelectAttributes -N 5", "Resample"
    )
    costs = explorer.Costs("[0 1; 5 0]", least_cost=True)
    return explorer.evaluate(
        explorer.learner("J48"), sample("labor"), explorer.TrainingSet(), steps, costs
    ).model


def distribution(model, name):
    return model.distribution(model.conform(sample(name)).data, explorer.Progress())


def members_of(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def rewrite(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)


def change_json(path, name, change):
    members = members_of(path)
    document = json.loads(members[name])
    change(document)
    rewrite(path, members | {name: json.dumps(document)})


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "weather.model"
    explorer.save_model(explorer.learner("ZeroR").fit(sample("weather.nominal")), path, "ZeroR on weather")
    return path


def test_every_learners_model_predicts_identically_in_a_new_process(tmp_path):
    models = [pair for name in LEARNERS.modules for pair in models_of(name)] + [(prepared_model(), "labor")]
    arguments = []
    for number, (model, name) in enumerate(models):
        explorer.save_model(model, tmp_path / str(number))
        arguments += [tmp_path / str(number), sample_path(name)]
    subprocess.run([sys.executable, "-c", PREDICT_IN_NEW_PROCESS, *arguments], check=True)
    for number, (model, name) in enumerate(models):
        with np.load(tmp_path / f"{number}.npz") as found:
            assert np.array_equal(found["distribution"], distribution(model, name), equal_nan=True)
            assert str(found["text"]) == str(model)


def damage_a_field(contents, chance):
    fields = chance.choice([entry["fields"] for entry in contents["objects"] if entry["fields"]])
    field = chance.choice(list(fields))
    old = fields[field]
    fields[field] = old[:-1] if isinstance(old, list) else chance.choice([-1, 0, 1, 10**9, None, "x"])


def damaged(members, chance):
    """The members with one value or one shape changed."""
    contents = json.loads(members["contents.json"])
    if not contents["arrays"]:
        damage_a_field(contents, chance)
        return members | {"contents.json": json.dumps(contents)}
    number = chance.randrange(len(contents["arrays"]))
    description, name = contents["arrays"][number], f"arrays/{number}"
    array = np.frombuffer(members[name], description["dtype"]).reshape(description["shape"]).copy()
    way = chance.choice(["value", "value", "shape", "field"])
    if way == "value" and array.size:
        odd = [-1, -2, 0, 1, 2, 3, array.size, 10**9, -(10**9)] + [np.nan, np.inf] * (array.dtype.kind == "f")
        array.flat[chance.randrange(array.size)] = np.array(chance.choice(odd)).astype(array.dtype)
    elif way == "shape":
        array = chance.choice([array[:-1], array[..., :-1], array[:0], array[None], array.ravel()])
    else:
        damage_a_field(contents, chance)
    description["shape"] = array.shape
    return members | {name: array.tobytes(), "contents.json": json.dumps(contents)}


def open_damaged_copies(model, name, path, count, seed=0):
    """How many were refused. Those that open must predict and print."""
    explorer.save_model(model, path)
    members, chance, refused = members_of(path), random.Random(seed), 0
    for _ in range(count):
        rewrite(path, damaged(members, chance))
        try:
            opened = explorer.load_model(path)
            assert distribution(opened, name).shape == (len(sample(name)), opened.schema.class_count)
            assert str(opened)
        except explorer.UserError:
            refused += 1
    return refused


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("learner", [*LEARNERS.modules, "a recipe"])
def test_a_damaged_model_is_refused_or_safe(learner, tmp_path):
    for model, name in models_of(learner) if learner in LEARNERS.modules else [(prepared_model(), "labor")]:
        assert open_damaged_copies(model, name, tmp_path / "model", 25) > 0


def test_a_file_cut_short_or_corrupted_is_refused(saved):
    whole, text = saved.read_bytes(), str(explorer.load_model(saved))
    for place in range(0, len(whole), 7):
        saved.write_bytes(whole[:place])
        with pytest.raises(explorer.DataError, match=r"weather\.model"):
            explorer.load_model(saved)
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert str(explorer.load_model(saved)) == text  # a zip has bytes that nothing reads
        except explorer.DataError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("fantail.json", lambda header: header.update(version=99), "version 99"),
        ("fantail.json", lambda header: header.update(kind="workspace"), "'workspace', not a model"),
        ("contents.json", lambda c: c["objects"][0].update({"class": "subprocess.Popen"}), "does not have"),
        (
            "contents.json",
            lambda c: c["objects"][0]["fields"].update(kind="other"),
            "kind is of the wrong type",
        ),
        ("contents.json", lambda c: c["objects"][0]["fields"].pop("name"), "fields"),
        ("contents.json", lambda c: c["objects"][0]["fields"].update(colour=1), "a newer Fantail"),
        ("contents.json", lambda c: c["objects"][-1]["fields"].update(model={"object": 0}), "wrong type"),
        ("contents.json", lambda c: c["objects"][-1]["fields"].update(model={"object": 99}), "wrong type"),
        ("contents.json", lambda c: c["objects"].pop(), "holds no model"),
        ("contents.json", lambda c: c["arrays"][0].update(dtype="object"), "not an array of numbers"),
        ("contents.json", lambda c: c["arrays"][0].update(dtype="int64"), "wrong type"),
        ("contents.json", lambda c: c["arrays"][0].update(shape=[10**12]), "wrong size"),
        ("contents.json", lambda c: c["arrays"][0].update(shape=[1, 2]), "shape"),
    ],
)
def test_a_malformed_file_is_refused_with_its_cause(saved, member, change, cause):
    change_json(saved, member, change)
    with pytest.raises(explorer.DataError, match=cause):
        explorer.load_model(saved)


@pytest.mark.parametrize("limit", ["MOST_ARRAY_BYTES", "MOST_JSON_BYTES"])
def test_what_is_too_large_is_neither_opened_nor_saved(saved, monkeypatch, limit):
    model, before = explorer.load_model(saved), saved.read_bytes()
    monkeypatch.setattr(archive, limit, 8)
    with pytest.raises(explorer.DataError, match="would expand"):
        explorer.load_model(saved)
    with pytest.raises(explorer.DataError):
        explorer.save_model(model, saved)
    assert saved.read_bytes() == before


def test_an_ensemble_that_shares_its_members_without_end_is_refused(tmp_path):
    model = explorer.learner("Bagging -I 2 -W ZeroR").fit(sample("iris"))
    (field,) = (f.name for f in dataclasses.fields(model) if getattr(model, f.name) == model.members)
    for _ in range(30):
        model = dataclasses.replace(model, **{field: (model, model)})
    archive.write_archive(tmp_path / "model", "model", ModelFile(model, ""))
    with pytest.raises(explorer.DataError, match="nest too deeply"):
        explorer.load_model(tmp_path / "model")


@pytest.mark.parametrize("name", ["ZeroR", "IBk"])
def test_free_text_stays_out_of_the_file(tmp_path, name):
    schema = Schema((Attribute("who", "string", ("Ada", "Bo")), Attribute("x"), Attribute("y")), 2)
    data = Dataset.build(schema, [[0, 1], [1, 2], [3, 4]])
    model = explorer.learner(name).fit(data)
    explorer.save_model(model, tmp_path / "model")
    assert b"Ada" not in members_of(tmp_path / "model")["contents.json"]
    assert np.array_equal(explorer.load_model(tmp_path / "model").predict(data), model.predict(data))


def test_a_model_file_is_known_by_its_content(saved):
    assert is_model_file(saved)
    assert read_model_file(saved).description == "ZeroR on weather"
    assert not is_model_file(sample_path("iris"))
    with pytest.raises(explorer.DataError, match="not a Fantail model"):
        explorer.load_model(sample_path("iris"))


def test_an_option_that_an_older_file_lacks_takes_its_default(tmp_path):
    path = tmp_path / "model"
    explorer.save_model(explorer.learner("RandomTree -S 5 -depth 2").fit(sample("iris")), path)

    def drop_seed(contents):
        next(entry for entry in contents["objects"] if entry["class"] == "RandomTree")["fields"].pop("seed")

    change_json(path, "contents.json", drop_seed)
    assert explorer.load_model(path).learner.spec == "RandomTree -depth 2"


def test_a_file_of_an_earlier_version_goes_through_the_later_migrations(saved, monkeypatch):
    def shout(objects, arrays):
        objects[-1]["fields"]["description"] += "!"

    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, shout, shout])
    assert read_model_file(saved).description == "ZeroR on weather!!"
    explorer.save_model(explorer.load_model(saved), saved, "again")
    assert read_model_file(saved).description == "again"


@pytest.mark.parametrize(
    ("options", "new_row", "expected"),
    [
        ({"missing": ["-999"]}, "-999;a", np.nan),
        ({"decimal": ","}, "1,250;a\n980;b", 1.25),
        ({}, "1,250;a\n980;b", 1.25),
        ({}, "1.5;a", 1.5),
    ],
)
@pytest.mark.parametrize("steps", [(), ("Normalize",)])
def test_a_later_file_is_read_as_the_training_file_was(tmp_path, options, new_row, expected, steps):
    training, later, path = tmp_path / "training.csv", tmp_path / "later.csv", tmp_path / "model"
    training.write_text("depth;soil\n1,5;a\n2,25;b\n-999;a\n4,5;b\n")
    later.write_text(f"depth;soil\n{new_row}\n")
    data, test = explorer.load(training, **options), explorer.SuppliedTest(str(later))
    run = explorer.evaluate(explorer.learner("ZeroR"), data, test, explorer.recipe(*steps))
    explorer.save_model(run.model, path)
    for rows in (run.test_data, explorer.score_file(explorer.load_model(path), later).reading.data):
        assert np.array_equal(rows.column(0)[0], expected, equal_nan=True)


def test_each_stored_class_has_a_tag_of_its_own():
    with pytest.raises(explorer.DataError):
        stored_class("Absent")  # which imports them all
    tags = Counter(owner.stored_tag for owner in set(own_classes()))
    assert [tag for tag, count in tags.items() if count > 1] == []


def test_a_renamed_class_field_and_column_keep_their_stored_names(tmp_path, monkeypatch):
    record = record_type([("weight", "f8"), ("new_column", "i4")])

    @dataclasses.dataclass(frozen=True, eq=False)
    class NewName(Stored, tag="OldName"):
        stored_names = {"new_field": "old_field", "new_column": "old_column"}
        new_field: Annotated[Records, record]

    monkeypatch.setattr("explorer.persistence.decoding.stored_class", {"OldName": NewName}.get)
    archive.write_archive(tmp_path / "file", "example", NewName(np.array([(0.5, 7)], record)))
    assert json.loads(members_of(tmp_path / "file")["contents.json"])["objects"] == [
        {
            "class": "OldName",
            "fields": {"old_field": {"records": {"weight": {"array": 0}, "old_column": {"array": 1}}}},
        }
    ]
    assert archive.read_archive(tmp_path / "file", "example", NewName).new_field.tolist() == [(0.5, 7)]
