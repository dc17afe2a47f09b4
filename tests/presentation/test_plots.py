import numpy as np
import pytest

from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.generated import Generated
from explorer.data.schema import Attribute, Schema
from explorer.presentation.plots.cloud import AxisData, Cloud
from explorer.presentation.plots.density import density
from explorer.presentation.plots.pairs import best_pair
from explorer.presentation.plots.scale import Scale, ViewRange
from explorer.presentation.plots.ticks import ticks
from tests.support import sample, table

NUMBER = Attribute("x")


def axis_data(attribute, column):
    return AxisData.of(Dataset.build(Schema((attribute,), None), np.array([column], float)), 0)


def texts(scale, most=6):
    return [tick.text for tick in ticks(scale, scale.start, 1, most)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "column",
    [
        [1, 2, 3],
        [-1.7e308, 0, 1.7e308],
        [7, 7],
        [1.7e308] * 2,
        [0, 5e-324],
        [1, 1 + 1e-15],
        [1, np.inf, -np.inf, np.nan],
        [np.nan],
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", ["numeric", "date"])
def test_every_value_is_in_view_and_the_axis_has_ticks(column, kind):
    scale, coordinates = axis_data(Attribute("x", kind), column)
    assert ((coordinates > scale.start) & (coordinates < 1)).all()
    found = ticks(scale, scale.start, 1, 8)
    assert 1 <= len(found) <= 14
    assert len({tick[0] for tick in found}) == len(found)


def test_values_come_back_from_their_coordinates():
    column = np.array([-3.0, 0.5, np.nan, 1e6])
    scale = Scale.of(NUMBER, column)
    np.testing.assert_allclose(scale.values(scale.coordinates(column)), column, atol=1e-6)


def test_ticks_are_round_numbers_labels_or_dates():
    assert texts(Scale(NUMBER, 0, 199)) == ["0", "50", "100", "150", "200"]
    assert texts(Scale(NUMBER, 0.1, 0.5, has_missing=True), 5) == ["?", "0.1", "0.2", "0.3", "0.4", "0.5"]
    assert texts(Scale.of(sample("weather.nominal").attributes[0], np.zeros(1))) == [
        "sunny",
        "overcast",
        "rainy",
    ]
    low, high = np.array(["2001-06", "2019-02"], "datetime64[ms]").astype(float)
    assert texts(Scale(Attribute("when", "date"), low, high)) == ["2005", "2010", "2015"]


def test_jitter_leaves_each_row_on_its_label_or_in_the_missing_band():
    data = sample("vote")
    scale, coordinates = AxisData.of(data, 1, jitter=1)
    assert len(set(coordinates)) == len(data)
    np.testing.assert_array_equal(scale.values(coordinates), data.column(1))


def test_a_crowd_on_a_few_whole_numbers_is_spread_but_a_few_rows_are_not():
    column = np.arange(4000.0) % 2
    scale, coordinates = axis_data(NUMBER, column)
    assert len(set(coordinates)) == 4000
    assert 0 < coordinates.min() < coordinates.max() < 1
    np.testing.assert_array_equal(scale.values(coordinates), column)
    assert len(set(axis_data(NUMBER, column[:100]).coordinates)) == 2


def test_the_nearest_point_is_found_only_within_reach():
    cloud = Cloud.of(table({"x": [0, 5, 5.1, 10], "y": [0, 5, 5, 10], "c": list("abab")}), 0, 1, 2)
    assert cloud.nearest(ViewRange(0.46, 0.56, 0.45, 0.55)) == 2
    assert cloud.nearest(ViewRange(0.2, 0.3, 0.2, 0.3)) is None


def test_density_shows_a_lone_row_beside_a_crowd_and_mixes_colours():
    x = np.array([0.25] * 100_000 + [0.75, 5, np.nan])
    codes = np.arange(len(x)) % 2
    palette = np.array([[200, 0, 0], [0, 0, 100]], np.float32)
    pixels = density(x, np.full(len(x), 0.75), codes, palette, ViewRange(0, 1, 0, 1), (42, 42), 1, Progress())
    assert np.argwhere(pixels[..., 3]).tolist() == [[10, 10], [10, 31]]
    assert pixels[10, 10].tolist() == pytest.approx([100, 0, 50, 255], abs=1)
    assert pixels[10, 31, :3].tolist() == [200, 0, 0]
    assert 128 < pixels[10, 31, 3] < 200


@pytest.mark.parametrize(
    ("name", "pair"), [("iris", {"petallength", "petalwidth"}), ("diabetes", {"plas", "mass"})]
)
def test_the_best_pair_of_the_classics(name, pair):
    data = sample(name)
    assert {data.attributes[a].name for a in best_pair(data, Progress())} == pair


def test_the_best_pair_finds_xor_and_ignores_an_id():
    x, y, classes = Generated("xor", rows=400).dataset().values
    noise = np.random.default_rng(0).normal(size=(8, 400))
    columns = {
        "id": [f"r{row}" for row in range(400)],
        "x": x,
        **{f"n{j}": n for j, n in enumerate(noise)},
        "y": y,
    }
    assert best_pair(table({**columns, "c": ["ab"[int(c)] for c in classes]}), Progress()) == (1, 10)


def test_the_best_pair_among_thousands_for_a_numeric_class():
    noise = np.random.default_rng(0).normal(size=(3000, 300))
    data = table({**{f"n{j}": n for j, n in enumerate(noise)}, "sum": noise[77] + noise[2500]})
    assert best_pair(data, Progress()) == (77, 2500)


def test_a_remembered_best_pair_is_not_given_for_other_rows_or_another_class():
    data = sample("glass")
    parts = [data, data.take(slice(140)), data.with_class(0), data]
    found = [best_pair(part, Progress()) for part in parts]
    assert found == [best_pair(part.with_values(part.schema, part.values), Progress()) for part in parts]
    assert len(set(found)) == 3


def test_with_one_predictor_the_class_takes_an_axis():
    assert best_pair(table({"x": [1, 2], "c": ["a", "b"]}), Progress()) == (0, 1)
