"""The parts that a tree learner combines: a criterion, kinds of test, missing values and stopping rules."""

from typing import NamedTuple

UNLIMITED = 2**31

ENTROPY, GINI, VARIANCE = range(3)
"""The measures of impurity."""

FRACTIONAL_ROWS, SURROGATE_SPLITS, OWN_BRANCH, BEST_BRANCH = range(4)
"""A row that lacks the tested value is shared among the branches, follows another test, has a branch of its
own, or joins the branch that suits such rows best."""


class Criterion(NamedTuple):
    """How tests are scored. Each file in `criteria/` defines one."""

    impurity: int
    uses_gain_ratio: bool = False
    """Whether the best gain ratio wins, and not the best gain."""
    penalises_thresholds: bool = False
    """Whether a numeric attribute's gain is lowered for the number of its cuts."""
    epsilon: float = 0.0
    """Smaller weights and gains count as 0."""


class SplitKinds(NamedTuple):
    """The tests that are tried. Their kinds are listed in `structure/nodes.py`."""

    numeric: int
    """AT_MOST or BELOW."""
    nominal: int
    """EACH_LABEL, ONE_LABEL or SUBSET. SUBSET needs the Gini index or squared error."""
    c45_cuts: bool = False
    """Whether each side of a cut needs C4.5's minimum weight, and rows of no weight mark places to cut."""
    max_features: int = 0
    """How many attributes are drawn at random at each node. 0 tries all, in order."""
    max_labels_with_empty_branches: int = UNLIMITED
    """An attribute with more labels gets branches only for those that reach the node."""
    random_cuts: bool = False
    """Whether a numeric attribute is tried at only one cut, placed at random within its range."""


class MissingValues(NamedTuple):
    """What happens to a row that lacks the tested value."""

    method: int
    max_surrogates: int = 0
    """For SURROGATE_SPLITS, which needs two-way tests. A row that none can place follows the majority."""


class Stopping(NamedTuple):
    """When a node stays a leaf."""

    max_depth: int = UNLIMITED
    min_split_rows: int = 2
    min_split_weight: float = 0.0
    min_leaf_rows: int = 1
    """Needed on each side of a cut or a subset."""
    min_leaf_weight: float = 0.0
    """Needed in two branches of a nominal test. With `c45_cuts`, on each side of a cut too."""
    min_variance: float = 0.0
    """A node is split only if its numeric class varies more than this."""
    needs_gain: bool = True
    """Whether a test must lower the impurity."""
    stops_at_one_class: bool = True


class GrowthParams(NamedTuple):
    """All that the builder knows about a learner. Kernels are compiled once for all values of these."""

    criterion: Criterion
    splits: SplitKinds
    missing: MissingValues
    stopping: Stopping
