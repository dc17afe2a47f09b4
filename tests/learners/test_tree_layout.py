import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.core.progress import Progress
from explorer.learners.trees.text.export import dot_lines, rule_lines
from explorer.presentation.tree.layout import tidy_positions
from tests.support import sample, table


def breadth_first(branch_counts):
    parent = [-1]
    for node, count in enumerate(branch_counts):
        if node < len(parent):
            parent += [node] * count
    return np.array(parent, np.int32)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([2, 0, 0, 1, 2, 3, 5]), max_size=60), st.integers(0, 1000))
def test_any_tree_is_tidy(branch_counts, seed):
    parent = breadth_first([2, *branch_counts])
    breadth = np.random.default_rng(seed).uniform(1, 50, len(parent))
    x = tidy_positions(parent, breadth)
    depth = np.zeros(len(parent), int)
    for node in range(1, len(parent)):
        depth[node] = depth[parent[node]] + 1
    gaps = np.diff(x) - (breadth[1:] + breadth[:-1]) / 2
    assert (gaps[np.diff(depth) == 0] > -1e-9).all()
    for node in set(parent[1:].tolist()):
        children = x[parent == node]
        assert abs(x[node] - (children[0] + children[-1]) / 2) < 1e-9


def test_a_leaf_tucks_in_above_a_wide_neighbour():
    x = tidy_positions(breadth_first([2, 0, 5]), np.ones(8))
    assert x[2] - x[1] == 1


def test_a_small_subtree_stands_midway_between_large_ones():
    x = tidy_positions(breadth_first([3, 6, 0, 6]), np.ones(16))
    assert x[1:4].tolist() == [-3, 0, 3]


def test_rules_of_the_weather():
    model = explorer.learner("J48").fit(sample("weather.nominal"))
    assert list(rule_lines(model, Progress())) == [
        "If outlook = sunny and humidity = high then play = no (3.0)",
        "If outlook = sunny and humidity = normal then play = yes (2.0)",
        "If outlook = overcast then play = yes (4.0)",
        "If outlook = rainy and windy = TRUE then play = no (2.0)",
        "If outlook = rainy and windy = FALSE then play = yes (3.0)",
    ]


def test_dot_keeps_names_as_text():
    data = table({'say "hi"\\': ["a\nb", "a\nb", "&lt;", "&lt;"], "c": ["x", "x", "y", "y"]})
    lines = list(dot_lines(explorer.learner("J48").fit(data), Progress()))
    assert r'  n0 [label="say \"hi\"\\"];' in lines
    assert r'  n0 -> n1 [label="= a\nb"];' in lines
    assert '  n0 -> n2 [label="= &amp;lt;"];' in lines
