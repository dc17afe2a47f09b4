import dataclasses
import hashlib

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

import explorer
from explorer.cli import main
from explorer.core.progress import Progress
from explorer.learners.clustering.hierarchical import merging
from explorer.learners.clustering.hierarchical.fast_merging import merge_quickly
from explorer.learners.clustering.hierarchical.pair_queue import merge_by_queue
from explorer.learners.neighbours.metric import distance
from explorer.workspace.samples import samples
from tests.learners.clustering.test_clusterers import blobs
from tests.support import sample, table


def fit(options, data):
    return explorer.learner(f"HierarchicalClusterer {options}").fit(data)


def test_wekas_default_string_prints_wekas_text():
    options = '-N 2 -L SINGLE -P -A "weka.core.EuclideanDistance -R first-last"'
    assert str(fit(options, sample("weather.numeric"))) == (
        "Cluster 0\n"
        "(((1.0:0.69805,1.0:0.69805):0.34248,1.0:1.04053):0.04792,(1.0:0.73521,1.0:0.73521):0.35324)\n\n"
        "Cluster 1\n"
        "(((0.0:0.3674,0.0:0.3674):0.68505,((0.0:0.52484,(0.0:0.33333,0.0:0.33333):0.19151):0.52698,"
        "(0.0:1.04002,0.0:1.04002):0.0118):0.00063):0.08378,(0.0:0.8919,0.0:0.8919):0.24433)"
    )


@pytest.mark.parametrize(
    ("name", "options", "sizes", "digest"),
    [
        ("weather.nominal", "-P -B -N 5 -L SINGLE -A ManhattanDistance", [3, 8, 1, 1, 1], "ad3d6ade"),
        ("contact-lenses", "-P -B -N 5 -L COMPLETE -A ManhattanDistance", [9, 5, 4, 4, 2], "4dc8f029"),
        ("iris", "-P -B -N 5 -L MEAN -A ManhattanDistance", [50, 21, 29, 34, 16], "ca51bc46"),
        ("iris", "-P -B -N 5 -L ADJCOMPLETE -A ManhattanDistance", [50, 46, 4, 49, 1], "b262db43"),
        ("labor", "-P -B -N 5 -L AVERAGE -A ManhattanDistance", [35, 20, 1, 1, 0], "5ed496ce"),
        ("labor", "-P -B -N 5 -L CENTROID -A ManhattanDistance", [28, 6, 3, 20, 0], "7f2296ae"),
        ("glass", "-P -B -N 5 -L WARD -A ManhattanDistance", [87, 22, 15, 61, 29], "2c9a69c4"),
    ],
)
def test_sizes_and_trees_are_wekas_even_with_ties_and_missing_values(name, options, sizes, digest):
    """The digest starts the SHA-256 of the trees that Weka prints."""
    run = explorer.cluster(explorer.learner(f"HierarchicalClusterer {options}"), sample(name))
    assert run.sizes.tolist() == sizes
    assert hashlib.sha256(str(run.model).encode()).hexdigest().startswith(digest)


@pytest.mark.parametrize("link", merging.SCIPY_LINKS)
def test_every_way_of_merging_gives_scipys_tree(link):
    data = blobs(300, 5)
    model = fit(f"-L {link} -N 7", data)
    merges = linkage(model.rows.columns.T, merging.SCIPY_LINKS[link])
    assert model.tree.heights == pytest.approx(merges[:, 2])
    assert len(set(zip(model.predict(data), fcluster(merges, 7, "maxclust"), strict=True))) == 7
    trees = [merge_quickly(link, model.rows, Progress())]
    if link != "WARD_D2":
        trees.append(merge_by_queue(link, model.rows, model.rows.all_distances(Progress()), Progress()))
    for tree in trees:
        assert np.array_equal(tree.children, model.tree.children)
        assert tree.heights == pytest.approx(model.tree.heights)


@pytest.mark.parametrize("link", merging.SCIPY_LINKS)
def test_the_fast_path_gives_a_whole_tree_when_distances_tie(link):
    tree = merge_quickly(link, fit("", sample("vote").take(slice(120))).rows, Progress())
    tree.validate()
    assert tree.sizes[-1] == 120


@pytest.mark.parametrize("measure", ["EuclideanDistance", "ManhattanDistance", '"EuclideanDistance -D"'])
def test_distances_are_those_of_ibk_to_the_last_bit(measure):
    for data in (sample("labor"), blobs(40, 9)):
        model = fit(f"-A {measure}", data)
        metric, columns = model.metric, np.ascontiguousarray(model.values.T)
        sums = [
            [
                distance(metric.scales, row, metric.low, metric.high, columns, other)
                for other in range(len(data))
            ]
            for row in model.values.copy()
        ]
        assert np.array_equal(model.rows.all_distances(Progress()), metric.lengths(np.array(sums)))


def test_a_new_row_joins_its_nearest_row_and_not_the_nearest_centre():
    model = fit("", table({"x": [0.0, 2, 4, 6, 8, 10, 14]}))
    assert model.centres[:, 0].tolist() == [5, 14]
    assert model.predict(table({"x": [11.0, 13]})).tolist() == [0, 1]


def test_another_cut_keeps_the_tree_and_another_link_does_not():
    run = explorer.cluster(explorer.learner("HierarchicalClusterer -L AVERAGE"), sample("iris"), ["class"])
    cut = run.with_clusterer(run.clusterer.replace(cluster_count=3), Progress())
    assert cut.model.tree is run.model.tree and cut.sizes.tolist() == [50, 67, 33]
    assert run.with_clusterer(run.clusterer.replace(link="WARD"), Progress()).model.tree is not run.model.tree


@pytest.mark.parametrize(("link", "rows", "limit"), [("SINGLE", 10_001, "10,000"), ("MEAN", 3001, "3,000")])
def test_too_many_rows_are_refused(link, rows, limit):
    with pytest.raises(explorer.UnsuitableData, match=f"up to {limit} rows, not {rows:,}: take a sample"):
        fit(f"-L {link}", blobs(rows))


@pytest.mark.parametrize("link", ["SINGLE", "WARD", "CENTROID", "WARD_D2"])
def test_awkward_data_gives_a_report(link):
    data = table({"endless": [np.inf, -np.inf, 1, 2], "none": [None] * 4, "one": ["a", "a", None, "a"]})
    for some in (data, data.take([0]), data.take([2, 2, 2])):
        run = explorer.cluster(explorer.learner(f"HierarchicalClusterer -N 3 -L {link}"), some)
        run.model.validate()
        assert run.model.working(run.model.points(some, Progress()), Progress())
        assert run.sizes.sum() == len(some) and "nan" not in explorer.cluster_report(run).lower()


def test_a_deep_tree_is_printed():
    assert str(fit("-P -N 1", table({"x": np.arange(2000.0) ** 2}))).startswith("Cluster 0\n" + "(" * 1999)


@pytest.mark.parametrize("link", ["SINGLE", "AVERAGE"])
def test_a_stop_stops_the_fast_path(link):
    rows, progress = fit("", blobs(50)).rows, Progress()
    progress.cancel()
    with pytest.raises(explorer.Cancelled):
        merge_quickly(link, rows, progress)


def test_a_damaged_model_is_refused():
    model = fit("", sample("weather.numeric"))
    damaged = [
        dataclasses.replace(model.tree, children=model.tree.children[::-1]),
        dataclasses.replace(model, nearest=model.nearest + 1),
        dataclasses.replace(model, values=model.values + 9),
        dataclasses.replace(model, tree=fit("", blobs(5)).tree),
    ]
    for each in damaged:
        with pytest.raises(explorer.DataError, match="damaged"):
            each.validate()


def test_wekas_command_line_runs_it(capsys):
    iris = next(str(each.path) for each in samples() if each.name == "iris")
    assert (
        main(["weka.clusterers.HierarchicalClusterer", "-t", iris, "-c", "last", "-N", "3", "-L", "AVERAGE"])
        == 0
    )
    assert "Incorrectly clustered instances : 17.0" in capsys.readouterr().out
