import json

import numpy as np
import pytest

from explorer.cli import main
from explorer.learners.association.apriori import Apriori


@pytest.fixture
def shop(tmp_path):
    """Baskets of a few items out of many, in which ten pairs often go together."""
    random, lines = np.random.default_rng(1), []
    for _ in range(1500):
        items = set(random.choice(100, random.integers(1, 6)).tolist())
        items |= {item + 10 for item in items if item < 10 and random.random() < 0.7}
        lines.append(",".join(f"item{chr(97 + item // 10)}{chr(97 + item % 10)}" for item in items))
    (tmp_path / "shop.csv").write_text("\n".join(lines))
    return tmp_path / "shop.csv"


def test_baskets_open_by_one_click_and_start_with_rules(app, shop):
    app.drop(shop)
    app.click("Open as baskets")
    tab, state = app.tab("Associate"), app.workspace.associate
    rules = state.history.shown.value.result.rules
    assert len(rules) == 10 and all(rule.confidence >= 0.5 and rule.lift > 5 for rule in rules)
    assert "lowered to a support of" in tab.advice.message.text() and tab.advice.isVisible()
    lowered = state.scheme.value

    state.choose(Apriori())
    app.settle()
    assert len(state.history.shown.value.result) == 0, "the user can still have Weka's thresholds"
    state.choose(lowered)
    app.open_sample("weather.nominal")
    assert state.scheme.value == Apriori() and not tab.advice.isVisible()


@pytest.mark.parametrize(("words", "has_rules"), [([], True), (["--learner", "Apriori"], False)])
def test_the_command_lowers_only_thresholds_that_it_was_not_given(shop, capsys, words, has_rules):
    main(["associate", str(shop), "--uneven-rows", "lists", "--json", *words])
    printed = capsys.readouterr()
    assert bool(json.loads(printed.out)["rules"]) == has_rules == ("lowered" in printed.err)


def test_a_table_of_ticks_offers_present_items_only(app, tmp_path):
    header = "@relation kit\n" + "".join(f"@attribute {name} {{1,0}}\n" for name in ("tea", "jam", "rye"))
    (tmp_path / "kit.arff").write_text(header + "@data\n" + "1,1,0\n" * 4 + "1,0,0\n0,1,1\n")
    app.drop(tmp_path / "kit.arff")
    tab, shown = app.tab("Associate"), app.workspace.associate.history.shown
    assert "rye=0" in shown.value.result.items
    app.click("Present items only")
    assert shown.value.result.items == ("tea", "jam", "rye") and not tab.advice.isVisible()
