"""New data is matched rightly, or refused."""

import pytest

import explorer
from explorer.cli import main
from explorer.formats.options import ImportOptions

PATIENTS = "age,area,verdict\n" + "".join(
    f"{age},{area},{'ill' if age > 45 else 'well'}\n"
    for age in range(20, 70, 3)
    for area in ("north", "south")
)
REGIONS = "age,area,verdict\n" + "".join(f"{age},north,ill\n{age},south,well\n" for age in range(20, 30))
J48 = explorer.learner("J48")


@pytest.fixture
def file(tmp_path):
    def write(text, name="new.csv"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def predicted(model, path, **options):
    return explorer.score_file(model, path, ImportOptions(**options)).added.to_pandas()["predicted"].tolist()


def run_on(training, test, *steps, options=""):
    protocol = explorer.SuppliedTest(test, options)
    return explorer.evaluate(J48, explorer.load(training), protocol, explorer.recipe(*steps))


@pytest.mark.parametrize("steps", [(), ("Normalize",), ("Rename -C verdict -N outcome",)])
def test_labels_match_in_spite_of_a_final_full_stop(file, steps):
    run = run_on(file(PATIENTS, "old.csv"), file("age,area,verdict\n60,north,ill.\n21,south,well.\n"), *steps)
    assert run.accuracy == 1
    assert run.labels == ("well", "ill")
    assert "verdict's labels were matched without a final full stop" in " ".join(run.notes)


def test_a_label_that_has_its_own_full_stop_keeps_it(file):
    training = "grade,verdict\n" + "a,ill\na.,well\n" * 5
    model = J48.fit(explorer.load(file(training, "old.csv")))
    assert predicted(model, file("grade\na.\na\n")) == ["well", "ill"]


def test_a_test_file_with_no_trained_class_is_refused_until_its_labels_are_paired(file, capsys):
    training, test = file(PATIENTS, "old.csv"), file("age,area,verdict\n60,north,sick\n21,south,fit\n")
    assert main(["classify", training, "--learner", "J48", "--test", test]) != 0
    assert '--relabel "verdict: sick -> LABEL"' in capsys.readouterr().err
    pairs = '--relabel "verdict: sick -> ill" --relabel "verdict:fit->well"'
    assert run_on(training, test, options=pairs).accuracy == 1


def test_unseen_labels_of_a_scored_file_can_be_paired(file):
    model, new = J48.fit(explorer.load(file(REGIONS, "old.csv"))), file("area,age\nS,1\nN,2\nS,3\n")
    unseen = explorer.score_file(model, new).unseen
    assert [(each.label, each.rows) for each in unseen] == [("S", 2), ("N", 1)]
    assert predicted(model, new, relabel=["area: S -> south", "area: N -> north"]) == ["well", "ill", "well"]


@pytest.mark.parametrize(
    ("text", "pair", "labels"),
    [
        ("a: b,c\nx -> y,1\nz,2\n", "a: b: x -> y -> z", ("z",)),
        ("a,c\n1,1\n2,2\n", "a: 2 -> two", ("1", "two")),
        ("a,c\nx,1\nxy,2\n", "a: xy -> z", ("x", "z")),
    ],
)
def test_a_pair_is_matched_against_the_files_own_names(file, text, pair, labels):
    assert explorer.load(file(text), relabel=[pair], separator=",").attributes[0].labels == labels


@pytest.mark.parametrize("pair", ["region: S -> south", "area: S"])
def test_a_pair_that_cannot_be_read_is_refused(file, pair):
    with pytest.raises(explorer.OptionError, match="COLUMN: LABEL -> NEW LABEL"):
        explorer.load(file(REGIONS), relabel=[pair])


@pytest.mark.parametrize("spec", ["J48", "OneR", "CART -surrogates 0", "FilteredClassifier", "AdaBoostM1"])
@pytest.mark.parametrize("steps", [(), ("NominalToBinary", "Normalize")])
def test_a_column_that_the_model_never_reads_may_be_absent(file, spec, steps):
    data = explorer.load(file(PATIENTS, "old.csv"))
    model = explorer.evaluate(explorer.learner(spec), data, recipe=explorer.recipe(*steps)).model
    assert predicted(model, file("age\n25\n61\n")) == ["well", "ill"]
    with pytest.raises(explorer.DataError, match="no column named 'age'"):
        predicted(model, file("area,other\nnorth,1\n"))


def test_a_column_that_the_model_never_reads_may_hold_anything(file):
    model = J48.fit(explorer.load(file(REGIONS, "old.csv")))
    scored = explorer.score_file(model, file("age,area\nunder 30,south\nsecret,north\n"))
    assert scored.added.to_pandas()["predicted"].tolist() == ["well", "ill"]
    assert scored.notes == []


@pytest.mark.parametrize("steps", [(), ("Normalize",), ("Copy -R age",)])
def test_a_test_file_needs_only_the_columns_that_the_model_reads(file, steps):
    training = file(PATIENTS, "old.csv")
    assert run_on(training, file("age,verdict\n25,well\n61,ill\n"), *steps).accuracy == 1
    with pytest.raises(explorer.DataError, match=r"new\.csv.*no column named 'age'"):
        run_on(training, file("area,verdict\nnorth,well\n"), *steps)


@pytest.mark.parametrize("steps", [(), ("SelectAttributes -N 1",)])
def test_loaded_data_whose_columns_may_be_shifted_is_refused(file, steps):
    training = explorer.load(file("small,1,9\nbig,9,1\n" * 10, "old.csv")).with_class("column1")
    model, new = explorer.evaluate(J48, training, recipe=explorer.recipe(*steps)).model, file("9,1\n1,9\n")
    with pytest.raises(explorer.DataError, match="may be shifted"):
        model.predict(explorer.load(new))
    assert predicted(model, new) == ["big", "small"]
