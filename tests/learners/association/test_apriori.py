import itertools
import json

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.learners.association import apriori, item_sets
from explorer.learners.association.base import Findings
from explorer.persistence.archive import read_archive, write_archive
from tests.support import sample, sample_path, table

BASKETS = [
    ["milk", "bread", "jam"], ["bread", "jam"], ["milk"], ["eggs", "milk", "bread"], ["tea"],
    ["jam", "bread"], ["eggs", "milk"], ["tea", "milk"],
]  # fmt: skip
ITEMS = ["bread", "eggs", "jam", "milk", "tea"]


def mine(data, options=""):
    return explorer.learner(f"Apriori {options}").fit(sample(data) if isinstance(data, str) else data)


def short_rules(found):
    return [f"{' '.join(r.premise)} > {' '.join(r.consequence)} {r.joint_count}" for r in found.rules]


def test_weather_has_wekas_rules_in_order():
    found = mine("weather.nominal", "-N 10 -T 0 -C 0.9 -D 0.05 -U 1.0 -M 0.1 -S -1.0 -c -1")
    assert (found.cycles, found.min_count, found.set_counts) == (17, 2, (12, 47, 39, 6))
    assert short_rules(found) == [
        "outlook=overcast > play=yes 4",
        "temperature=cool > humidity=normal 4",
        "humidity=normal windy=FALSE > play=yes 4",
        "outlook=sunny play=no > humidity=high 3",
        "outlook=sunny humidity=high > play=no 3",
        "outlook=rainy play=yes > windy=FALSE 3",
        "outlook=rainy windy=FALSE > play=yes 3",
        "temperature=cool play=yes > humidity=normal 3",
        "outlook=sunny temperature=hot > humidity=high 2",
        "temperature=hot play=no > outlook=sunny 2",
    ]
    line = " 1. outlook=overcast 4 ==> play=yes 4    <conf:(1)> lift:(1.56) lev:(0.1) [1] conv:(1.43)"
    assert line in str(found).splitlines()


def test_supermarket_has_wekas_rules_in_order():
    found = mine("supermarket")
    assert (found.min_count, found.set_counts) == (694, (44, 380, 910, 633, 105, 1))
    assert [rule.joint_count for rule in found.rules] == [723, 696, 705, 746, 779, 725, 701, 866, 757, 877]
    assert found.rules[0].premise == ("biscuits=t", "frozen foods=t", "fruit=t", "total=high")
    assert {rule.consequence for rule in found.rules} == {("bread and cake=t",)}


def test_ties_in_lift_and_in_class_rules_fall_as_in_weka():
    assert short_rules(mine("weather.nominal", "-T 1 -C 1.5 -N 4 -M 0.3")) == [
        "temperature=cool > humidity=normal 4",
        "humidity=normal > temperature=cool 4",
        "play=no > humidity=high 4",
        "humidity=high > play=no 4",
    ]
    found = mine("weather.nominal", "-A -N 12")
    assert found.set_counts == (17, 27, 6)
    assert short_rules(found)[4:6] == [
        "outlook=sunny humidity=normal > play=yes 2",
        "outlook=sunny temperature=hot > play=no 2",
    ]


def test_the_least_score_defaults_by_metric_and_survives_its_option_string():
    assert explorer.learner("Apriori -T 2").min_metric == 0.1
    learner = explorer.learner("Apriori -T 1 -C 0.9")
    assert explorer.learner(learner.spec) == learner


@pytest.mark.parametrize("metric", ["confidence", "lift", "leverage", "conviction"])
@pytest.mark.parametrize("most_items", [0, 3])
def test_rules_are_those_of_trying_everything(metric, most_items):
    held = np.random.default_rng(most_items).random((9, 150)) < np.linspace(0.4, 0.9, 9)[:, None]
    data = table({str(item): ["t" if cell else None for cell in cells] for item, cells in enumerate(held)})
    sets = [s for size in range(1, (most_items or 9) + 1) for s in itertools.combinations(range(9), size)]
    count = {s: int(held[list(s)].all(axis=0).sum()) for s in sets}
    expected = {
        (premise, rest): (count[premise], count[rest], count[whole])
        for whole in sets
        if count[whole] >= 3
        for size in range(1, len(whole))
        for premise in itertools.combinations(whole, size)
        for rest in [tuple(item for item in whole if item not in premise)]
    }
    options = f"-T {metric} -C -1 -max-items {most_items}"
    found = mine(data, f"{options} -M 0.02 -N 100000")
    sides = [tuple(tuple(int(name[0]) for name in side) for side in rule[:2]) for rule in found.rules]
    assert dict(zip(sides, (rule[2:5] for rule in found.rules), strict=True)) == expected
    assert (np.diff(found.measures[metric]) <= 0).all()
    assert mine(data, f"{options} -M 0.02 -D 1 -N 25").rules == found.rules[:25]


def ticks(yes, no):
    return [",".join(yes if item in basket else no for item in ITEMS) for basket in BASKETS]


PAIRS = [(number, item) for number, basket in enumerate(BASKETS) for item in basket]
SCATTERED = sorted(PAIRS, key=lambda pair: pair[1])
FILES = {
    "ones": [",".join(ITEMS), *ticks("1", "0")],
    "quantities": [",".join(ITEMS), *ticks("3", "0")],
    "truth": [",".join(ITEMS), *ticks("True", "False")],
    "numbered": [",".join(["id", *ITEMS]), *(f"{n},{line}" for n, line in enumerate(ticks("yes", "no")))],
    "pairs": ["who,what", *(f"c{n},{item}" for n, item in [*PAIRS, PAIRS[0]])],
    "till": ["Price,Product,Order ID", *(f"2.5,{item},{n + 100}" for n, item in SCATTERED)],
    "slots": ["a,b,c", *(",".join([*basket, "", ""][:3]) for basket in BASKETS)],
    "one cell": ["id,items", *(f'{n},"{", ".join(basket)}"' for n, basket in enumerate(BASKETS))],
    "ragged": [",".join(basket) for basket in BASKETS[1:] + BASKETS[:1]],
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_writing_baskets_gives_the_same_rules(name, tmp_path):
    path = tmp_path / "baskets.csv"
    path.write_text("\n".join(FILES[name]))
    data = explorer.load(path, uneven_rows="lists" if name == "ragged" else "refuse")
    found = mine(data, "-M 0.25")
    assert found.baskets == 8
    assert short_rules(found) == ["jam > bread 3", "eggs > milk 2"]
    assert found.rows(data, [0]).sum() == {"pairs": 8, "till": 7}.get(name, 3)


def test_ragged_baskets_are_refused_with_the_option_that_reads_them(tmp_path):
    (tmp_path / "b.csv").write_text("\n".join(",".join(basket) for basket in BASKETS))
    with pytest.raises(explorer.DataError, match="--uneven-rows lists"):
        explorer.load(tmp_path / "b.csv")


def test_no_is_an_item_among_other_attributes_as_in_weka():
    assert "physician-fee-freeze=n" in mine("vote").rules[0].premise
    assert "physician-fee-freeze" in mine("vote", "-layout ticks").items


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("iris", "", "sepallength.* not: use the filter Discretize"),
        ("vote", "-C 1.2", "never above 1"),
        ("vote", "-layout pairs", "names the basket"),
        ("vote", "-basket nothing", "no attribute named 'nothing'"),
        ("vote", "-A -c 40", "from 1 to 17"),
        ("vote", "-A -T 1", "confidence only"),
        ("vote", "-M 0.5 -U 0.4", "cannot be above"),
    ],
)
def test_refusals_give_reasons(name, options, reason):
    with pytest.raises(explorer.UserError, match=reason):
        mine(name, options)


def test_too_many_sets_stop_the_search_and_the_note_says_what_to_raise(monkeypatch):
    monkeypatch.setattr(item_sets, "MAX_SETS", 3000)
    found = mine("supermarket", "-N 1000")
    assert found.is_cut_short
    assert "raise the minimum support (-M) to 0.15" in found.notes[0]
    assert found.rules == mine("supermarket", "-N 1000 -M 0.15").rules
    constant = table({f"a{j}": ["same"] * 3 for j in range(40)})
    with pytest.raises(explorer.UnsuitableData, match=r"3,000 large item sets.*-max-items"):
        mine(constant, "-layout columns")
    assert len(mine(constant, "-layout columns -max-items 2")) == 10


def test_items_that_do_not_fit_in_memory_matter_only_if_the_search_reaches_them(monkeypatch):
    expected = mine("vote").rules
    monkeypatch.setattr(apriori, "MAX_BITSET_BYTES", 28 * 56)
    assert mine("vote").rules == expected
    assert "than memory can hold" in mine("vote", "-N 10000").notes[0]


def test_a_search_can_be_stopped():
    class Impatient(Progress):
        def split(self, parts):
            self.cancel()
            return super().split(parts)

    with pytest.raises(explorer.Cancelled):
        explorer.learner("Apriori").fit(sample("vote"), Impatient())


def test_finding_nothing_says_what_to_lower():
    found = mine(table({"a": ["x", "y", None], "b": [None, None, "z"]}), "-M 0.9 -I")
    assert (len(found), len(found.to_pandas())) == (0, 0)
    assert "lower the support" in found.notes[0]


@pytest.mark.parametrize(("name", "spec"), [("vote", "Apriori -I"), ("links", "PageRank")])
def test_findings_are_stored(name, spec, tmp_path):
    found = explorer.learner(spec).fit(sample(name))
    write_archive(tmp_path / "found", "result", found)
    assert str(read_archive(tmp_path / "found", "result", Findings)) == str(found)


def test_the_command_prints_json_and_saves_the_table(tmp_path, capsys):
    path = str(sample_path("weather.nominal"))
    assert main(["associate", path, "--json", "--output", str(tmp_path / "rules.csv")]) == 0
    first = json.loads(capsys.readouterr().out)["rules"][0]
    assert (first["premise"], first["confidence"]) == (["outlook=overcast"], 1)
    assert (tmp_path / "rules.csv").read_text().splitlines()[1].startswith("outlook=overcast,play=yes,4,9,4,")
    assert main(["associate", path, "--learner", "J48"]) == 2
    assert "fantail classify" in capsys.readouterr().err


@pytest.mark.parametrize("rules", [1, 25, 400])
def test_a_small_step_ends_at_the_first_support_with_enough_rules(rules):
    found = mine("vote", f"-D 0.003 -N {rules}")
    assert len(found) == rules and found.min_support == pytest.approx(1 - 0.003 * found.cycles)
    assert len(mine("vote", f"-D 0.003 -N {rules} -M {found.min_support + 0.003}")) < rules
