import numpy as np
import pytest

from explorer.core.progress import Progress
from explorer.filters.selection.evaluators import EVALUATORS
from tests.filters.support import names, prepared
from tests.support import sample, table


def scores(name, data):
    return EVALUATORS.parse(name).scores(data, Progress())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("InfoGain", [0.247, 0.029, 0.152, 0.048]),
        ("GainRatio", [0.156, 0.019, 0.152, 0.049]),
        ("SymmetricalUncert", [0.196, 0.023, 0.157, 0.050]),
        ("OneR", [10 / 14, 9 / 14, 10 / 14, 9 / 14]),
    ],
)
def test_scores_of_the_weather(name, expected):
    assert scores(name, sample("weather.nominal")) == pytest.approx(
        [*expected, np.nan], abs=5e-4, nan_ok=True
    )


def test_an_id_has_the_most_gain_possible():
    assert scores("InfoGain", prepared(sample("weather.nominal"), "AddID"))[0] == pytest.approx(
        0.940, abs=5e-4
    )


def test_missing_values_are_spread_and_numbers_are_cut_as_in_weka():
    assert scores("InfoGain", sample("vote"))[3] == pytest.approx(0.7078541, abs=1e-7)
    assert scores("InfoGain", sample("diabetes"))[:3] == pytest.approx([0.0392, 0.1901, 0.0140], abs=5e-5)


def test_correlation_is_pearsons():
    data = sample("cpu")
    assert scores("Correlation", data)[:-1] == pytest.approx(abs(np.corrcoef(data.values)[-1, :-1]))
    two_labels = table({"n": list("aabbb"), "y": [1, 2, 2, 4, 6]})
    assert scores("Correlation", two_labels)[0] == pytest.approx(np.corrcoef(two_labels.values)[0, 1])


@pytest.mark.parametrize(
    ("spec", "kept"),
    [
        ("SelectAttributes -N 3", "plas mass age"),
        ("SelectAttributes -T 0.07", "plas mass age"),
        ("SelectAttributes -E OneR -N 1", "plas"),
        ("SelectAttributes -E CFS", "plas mass pedi age"),
        ("weka.filters.supervised.attribute.AttributeSelection", "plas mass pedi age"),
        (
            'AttributeSelection -E "weka.attributeSelection.GainRatioAttributeEval " '
            '-S "weka.attributeSelection.Ranker -T -1.7976931348623157E308 -N 2"',
            "plas mass",
        ),
    ],
)
def test_selections_from_diabetes(spec, kept):
    assert names(prepared(sample("diabetes"), spec)) == [*kept.split(), "class"]


def test_cfs_drops_copies():
    data = prepared(sample("diabetes"), "Copy -R age", "Copy -R age", "SelectAttributes -E CFS")
    assert sum("age" in name for name in names(data)) == 1


def test_cfs_counts_independent_attributes_as_unrelated():
    columns = {"a": list("0011") * 9, "b": list("0101") * 9, "idle": list("000011112222") * 3}
    data = table(columns | {"c": list("wxyz") * 9})
    assert names(prepared(data, 'SelectAttributes -E "CFS -L"')) == ["a", "b", "c"]
    assert names(prepared(data, "SelectAttributes -E CFS")) == ["a", "b", "c"]
