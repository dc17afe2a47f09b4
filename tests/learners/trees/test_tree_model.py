import dataclasses

import numpy as np
import pytest

import explorer
from explorer.core.errors import DataError
from explorer.core.progress import Progress
from explorer.learners.sections import Table
from explorer.learners.trees.structure.nodes import NO_BRANCH
from explorer.learners.trees.structure.routing import row_branches
from explorer.learners.trees.user_tree import UserTree
from tests.learners.trees.tables import mixed
from tests.support import sample, table

CASES = [
    ("J48", "labor"),
    ("J48 -B -R", "vote"),
    ("Id3", "contact-lenses"),
    ("DecisionStump", "labor"),
    ("DecisionStump", "cpu"),
    ('CART -cost-matrix "[0 1; 3 0]"', "breast-cancer"),
    ("CART -M 20", "cpu"),
    ("RandomTree", "labor"),
    ("RandomTree -depth 3", "cpu"),
]


def gains(model, node, data):
    found = next(section for section in model.why(node, data, Progress()) if isinstance(section, Table))
    return {row[0]: round(row[2], 3) for row in found.rows}


@pytest.mark.parametrize("spec", ["J48", "Id3"])
def test_the_gains_of_the_weather_lesson(spec):
    data = sample("weather.nominal")
    model = explorer.learner(spec).fit(data)
    assert gains(model, 0, data) == {
        "outlook": 0.247,
        "humidity": 0.152,
        "windy": 0.048,
        "temperature": 0.029,
    }
    assert gains(model, 1, data) == {"humidity": 0.971, "temperature": 0.571, "windy": 0.02, "outlook": 0}
    frame = data.to_pandas().astype(str)
    with_id = table({"id": list("abcdefghijklmn"), **frame.to_dict("list")})
    assert gains(explorer.learner(spec).fit(with_id), 0, with_id)["id"] == 0.94


def test_the_arithmetic_is_spelled_out():
    data = sample("weather.nominal")
    lines = [
        " ".join(line.split())
        for line in explorer.learner("J48").fit(data).working(data, Progress())[-1].text.splitlines()
    ]
    assert lines[0] == "Entropy before −9/14·log₂(9/14) − 5/14·log₂(5/14) = 0.940"
    assert lines[4] == "Entropy after 5/14·0.971 + 4/14·0.000 + 5/14·0.971 = 0.694"
    assert lines[-1] == "Gain ratio 0.247 / 1.577 = 0.156"


@pytest.mark.parametrize(("spec", "name"), CASES)
def test_every_node_explains_itself_by_the_search_that_grew_it(spec, name):
    data = sample(name)
    pruned = explorer.learner(spec).fit(data)
    unpruned = pruned.before_pruning(data, Progress())
    for model in (pruned, unpruned.model) if unpruned else (pruned,):
        for node in range(min(len(model.tree), 25)):
            sections = model.why(node, data, Progress())
            assert sections[0].text.endswith(".")
            if model.tree.branch_count[node]:
                winner = sections[1].rows[0]
                assert winner[0] == model.test_text(node)
                if not spec.startswith("J48"):
                    assert winner[2] == pytest.approx(
                        max(row[2] for row in sections[1].rows if "barred" not in str(row[-1]))
                    )


def test_ghosts_map_the_grown_tree_to_the_pruned_one():
    data = sample("credit-g")
    model = explorer.learner("J48").fit(data)
    grown, survivors = model.before_pruning(data, Progress())
    assert sorted(survivors[survivors >= 0]) == list(range(len(model.tree)))
    for node in np.flatnonzero(survivors >= 0):
        assert model.test_text(survivors[node]) in ("", grown.test_text(node))


def test_a_row_with_a_missing_value_branches():
    model = explorer.learner("J48").fit(sample("weather.numeric"))
    row = model.conform(
        table({"outlook": [None], "temperature": [70], "humidity": [90], "windy": ["FALSE"]})
    ).data
    leaves = {model.rule(n): share for n, share in model.path(row).items() if not model.tree.branch_count[n]}
    assert leaves == pytest.approx(
        {
            "If outlook = overcast then play = yes": 4 / 14,
            "If outlook = sunny and humidity > 75 then play = no": 5 / 14,
            "If outlook = rainy and windy = FALSE then play = yes": 5 / 14,
        }
    )
    assert model.predict_proba(row)[0] == pytest.approx([9 / 14, 5 / 14])
    assert len(model.explain(row, Progress()).sections[0].rows) == 3
    whole = model.explain(sample("weather.numeric").take([2]), Progress()).sections[0]
    assert whole.text == "If outlook = overcast then play = yes. Training rows there: 4.0."


def test_a_tree_from_given_regions():
    data = sample("weather.numeric")
    regions = (
        "root temperature humidity 60,60 100,60 60,105",
        "root.out temperature humidity 79,0 99,0 79,999",
    )
    model = UserTree(regions).fit(data)
    model.tree.validate()
    model.validate()
    assert model.tree.weight.tolist() == [14, 9, 5, 3, 2]
    assert model.conditions(3) == [
        "(temperature, humidity) outside the region",
        "(temperature, humidity) inside the region",
    ]


@pytest.mark.parametrize(("spec", "name"), [*CASES, ("RandomForest -I 3", "labor")])
def test_models_survive_saving(spec, name, tmp_path):
    model = explorer.learner(spec).fit(sample(name))
    explorer.save_model(model, tmp_path / "tree.model")
    again = explorer.load_model(tmp_path / "tree.model")
    assert str(again) == str(model)
    assert np.array_equal(again.predict(sample(name)), model.predict(sample(name)))


@pytest.mark.parametrize(
    "field",
    [
        "kind",
        "attribute",
        "first_child",
        "branch_count",
        "missing_branch",
        "basis",
        "cell_end",
        "side_end",
        "surrogate_end",
    ],
)
def test_a_damaged_tree_is_refused(field):
    model = explorer.learner("CART -U").fit(sample("vote"))
    nodes = model.tree.copy_of_nodes()
    nodes[field][0] = 10**6
    damaged = dataclasses.replace(model, tree=dataclasses.replace(model.tree, nodes=nodes))
    with pytest.raises(DataError, match="damaged"):
        damaged.tree.validate()
        damaged.validate()


def one_row_at_a_time(tree, data, position, node=0):
    if not tree.branch_count[node]:
        weights = tree.class_weights(tree.nodes["basis"][node])
        return weights / weights.sum()
    (branch,) = row_branches(tree.routes, node, data.store.dense(), data.rows[position : position + 1])
    if branch != NO_BRANCH:
        return one_row_at_a_time(tree, data, position, tree.children(node)[branch])
    shares = {child: tree.weight[child] / tree.weight[node] for child in tree.children(node)}
    return sum(share * one_row_at_a_time(tree, data, position, child) for child, share in shares.items())


@pytest.mark.parametrize("spec", ["J48 -U -M 1 -J", "J48 -B", "CART -U", "RandomTree"])
@pytest.mark.parametrize("missing", [0, 0.3, 0.95])
def test_rows_predicted_together_get_what_each_would_alone(spec, missing):
    """With nearly all values missing, the rows' fractions fill their buffer."""
    model, data = explorer.learner(spec).fit(mixed(1, rows=500)), mixed(2, rows=900, missing=missing)
    together, some = model.predict_proba(data), range(0, 900, 37)
    np.testing.assert_allclose(together[some], [one_row_at_a_time(model.tree, data, row) for row in some])
    assert np.array_equal(together[some], model.predict_proba(data.take(list(some))))
