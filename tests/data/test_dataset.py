import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer import DataError, UnsuitableData
from explorer.core.progress import Progress
from explorer.data.conform import conform
from explorer.data.folds import cross_validation_folds
from explorer.data.store import DenseStore
from tests.support import sample, table

VALUES = st.lists(st.one_of(st.none(), st.integers(-3, 3)), min_size=1, max_size=30)


@given(VALUES, st.data())
def test_any_subset_sorts_with_missing_last(values, draw):
    data = table({"x": values, "y": [0] * len(values)})
    part = data.take(draw.draw(st.lists(st.integers(0, len(values) - 1), max_size=30)))
    order = part.order(0)
    assert sorted(order) == list(range(len(part)))
    np.testing.assert_array_equal(part.column(0)[order], np.sort(part.column(0)))


@pytest.mark.parametrize("spread", [1.0, 1e-12, 1e-15])
def test_columns_are_ordered_even_if_their_values_differ_only_in_the_last_bits(spread):
    random = np.random.default_rng(0)
    columns = np.array([[1], [-1e300], [1e-300]]) * (
        1 + spread * random.normal(size=(3, 3000)).round(2 if spread == 1 else 9)
    )
    columns[:, :3000:500] = [np.nan, np.inf, -np.inf, 0.0, -0.0, -np.nan]
    index = DenseStore(columns, range(3000)).sort_index(range(3), Progress())
    for j, column in enumerate(columns):
        levels = index.levels[j, : index.level_counts[j]]
        np.testing.assert_array_equal(levels, np.unique(column[~np.isnan(column)]))
        np.testing.assert_array_equal(index.levels[j, index.ranks[j]], column)
        assert np.count_nonzero(index.ranks[j] < len(levels)) == 2998


def test_a_subset_shares_the_values_and_remembers_its_rows():
    data = sample("iris")
    part = data.take([140, 3, 77]).take([2, 0])
    assert part.store is data.store
    assert part.select([4, 0]).row_ids.tolist() == [77, 140]
    with pytest.raises(ValueError, match="read-only"):
        data.values[0, 0] = 1


def test_a_part_knows_its_own_classes_whatever_the_other_rows_lack():
    data = table({"x": [1, 2, 3, 4], "c": ["a", None, "b", "b"]}).with_weights([1, 2, 3, 4])
    complete, lacking = data.take([3, 0]), data.take(np.array([False, True, True, False]))
    assert complete.with_known_class() is complete
    assert complete.class_weights().tolist() == [1, 4]
    assert lacking.classes.tolist() == [-1, 1]
    assert lacking.with_known_class().row_ids.tolist() == [2]
    assert lacking.class_weights().tolist() == [0, 3]
    assert data.take([]).class_weights().tolist() == [0, 0]


def test_folds_are_stratified_and_cover_each_row_once():
    data = sample("iris")
    folds = cross_validation_folds(data, 10, seed=1)
    assert sorted(np.concatenate([fold.test() for fold in folds])) == list(range(150))
    for fold in folds:
        assert data.take(fold.test()).class_weights().tolist() == [5, 5, 5]
        assert sorted([*fold.test(), *fold.training()]) == list(range(150))


def test_more_folds_than_rows_are_refused():
    with pytest.raises(UnsuitableData, match="14 rows"):
        cross_validation_folds(sample("weather.nominal"), 15, seed=1)


TRAINED = table(
    {"Size": [1, 2, 3], "code": ["007", "12", "12"], "sky": ["sun", "Rain", "sun"], "go": ["y", "n", "y"]}
)


def test_new_data_is_matched_by_name_and_label():
    new = table({" SKY": ["rain ", "hail", "hail"], "code": [7, 12, None], "size": ["5", "6.5", None]})
    data, unseen = conform(new, TRAINED.schema)
    nan = np.nan
    np.testing.assert_array_equal(data.values, [[5, 6.5, nan], [0, 1, nan], [1, nan, nan], [nan, nan, nan]])
    assert unseen == {"sky": {"hail": 2}}


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"Size": [1], "sky": ["sun"]}, "no column named 'code'"),
        ({"Size": ["big"], "code": ["12"], "sky": ["sun"]}, "Size holds 'big'"),
    ],
)
def test_new_data_that_cannot_serve_is_refused(columns, words):
    with pytest.raises(DataError, match=words):
        conform(table(columns), TRAINED.schema)
