import networkx as nx
import numpy as np
import pytest

import explorer
from tests.support import sample, table


def rank(data, options=""):
    return explorer.learner(f"PageRank {options}").fit(data)


def expected(graph, damping=0.85):
    return pytest.approx(nx.pagerank(graph, damping, max_iter=10_000, tol=1e-15), abs=1e-9)


@pytest.mark.parametrize("damping", [0, 0.5, 0.85, 0.99])
@pytest.mark.parametrize("options", ["", "-unweighted", "-undirected", "-dangling stay"])
def test_ranks_equal_those_of_networkx(damping, options):
    random = np.random.default_rng(1)
    sources, targets, weights = random.integers(0, 40, 200), random.integers(0, 60, 200), random.random(200)
    graph = nx.MultiGraph() if options == "-undirected" else nx.MultiDiGraph()
    for source, target, weight in zip(sources, targets, weights, strict=True):
        graph.add_edge(str(source), str(target), weight=1 if options == "-unweighted" else weight)
    if options == "-dangling stay":
        graph.add_edges_from([(node, node) for node, degree in graph.out_degree if not degree])
    found = rank(table({"a": sources, "b": targets, "c": weights}), f"-D {damping} {options}")
    assert found.ranks == expected(graph, damping)
    assert (np.diff(found.scores) <= 1e-14).all()


def test_the_sample_has_dangling_pages():
    frame = sample("links").to_pandas()
    found = rank(sample("links"))
    assert found.ranks == expected(
        nx.from_pandas_edgelist(frame, edge_attr="weight", create_using=nx.DiGraph)
    )
    assert (found.nodes[0], found.dangling) == ("home", 2)


def test_columns_go_by_name_and_incomplete_rows_only_name_nodes():
    columns = {"kind": ["k"] * 4, "To": ["b", "c", None, "a"], "From": ["a", "a", "d", "b"]}
    found = rank(table(columns | {"weight": ["1", "3", "1", None]}, weights=[2, 1, 1, 1]))
    graph = nx.DiGraph([("a", "b", {"weight": 2}), ("a", "c", {"weight": 3})])
    graph.add_node("d")
    assert found.ranks == expected(graph)
    assert "2 rows" in found.notes[1]


@pytest.mark.parametrize(
    ("columns", "options", "reason"),
    [
        ({"a": ["x"]}, "", "a table of links"),
        ({name: ["x"] for name in "abcd"}, "", "choose the column"),
        ({"a": ["x"], "b": ["y"], "w": [-1]}, "", "w is negative"),
        ({"a": ["x"], "b": ["y"], "w": [np.inf]}, "", "too large"),
        ({"a": ["x"], "b": ["y"], "w": ["heavy"]}, "-weight w", "not numeric"),
        ({"a": ["x", None], "b": [None, "y"]}, "", "No row is a link"),
    ],
)
def test_refusals_give_reasons(columns, options, reason):
    with pytest.raises(explorer.UnsuitableData, match=reason):
        rank(table(columns), options)


def test_a_saved_table_holds_no_formula(tmp_path):
    rank(table({"a": ["=1+1"], "b": ["x,y"]})).save(tmp_path / "ranks.csv")
    lines = (tmp_path / "ranks.csv").read_text().splitlines()
    assert lines[1].startswith('1,"x,y",0.649')
    assert not lines[2].split(",")[1].strip('"').startswith("=")
