"""The state of the Cluster tab: its settings and its runs."""

from typing import cast

from explorer.core.progress import Progress
from explorer.core.text.shell_quoting import shell_line
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute
from explorer.evaluation.clustering.run import ClusterRun, Ignored
from explorer.learners.clustering.add_cluster import AddCluster
from explorer.learners.clustering.base import Clusterer
from explorer.learners.clustering.hierarchical.clusterer import HierarchicalModel
from explorer.learners.clustering.k_means import SimpleKMeans
from explorer.workspace.history import Setup
from explorer.workspace.observed import Observed
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.unsupervised import UnsupervisedState

_FIRST_VIEWS = ("Profiles", "Plot")


class ClusterState(UnsupervisedState[ClusterRun]):
    def __init__(self, workspace: SharedState) -> None:
        self.ignored = Observed(Ignored())
        super().__init__(workspace, SimpleKMeans(), _FIRST_VIEWS, _fit, (self.ignored,))
        self.stage: Observed[int | None] = Observed(None)
        """Which stage of the shown run the views show; None for the model itself."""
        self.axes: Observed[tuple[str, str] | None] = Observed(None)
        """The plot's attributes; None for those that separate the clusters best."""
        self._attributes: tuple[Attribute, ...] = ()
        self.history.shown.watch(lambda: self.stage.set(None))
        self._has_had_tree = False
        self.history.shown.watch(self._show_first_tree)
        workspace.document.watch(self._follow_attributes)

    @property
    def run(self) -> ClusterRun | None:
        """The run that is shown."""
        return self.history.shown.value.result if self.history.shown.value else None

    @property
    def is_linked(self) -> bool:
        """Whether the rows of that run are those of the open data."""
        entry = self.history.shown.value
        return entry is not None and entry.setup is not None and self._workspace.is_open(entry.setup.source)

    def add_attribute(self) -> None:
        """Add an AddCluster step. It ignores the class, so the tab does too and shows the same clusters."""
        if entry := self.history.shown.value:
            run = entry.result
            self.runner.show(entry)
            self.ignored.set(run.ignored.replace(the_class=True))
            self._document.add_step(AddCluster(run.clusterer, run.ignored.attributes))

    def _perform(self, setup: Setup, earlier: ClusterRun | None, progress: Progress) -> ClusterRun:
        if earlier is None:
            return super()._perform(setup, earlier, progress)
        return earlier.with_clusterer(cast(Clusterer, setup.scheme), progress)

    def _show_first_tree(self) -> None:
        """The first tree opens the dendrogram, unless the user has chosen the views."""
        if self.run and isinstance(self.run.model, HierarchicalModel) and not self._has_had_tree:
            self._has_had_tree = True
            if self.views.value == _FIRST_VIEWS:
                self.views.set(("Dendrogram", "Plot"))

    def _follow_attributes(self) -> None:
        """Update the ignored attributes: drop names that are gone, and add a new cluster attribute."""
        if (current := self._document.value) is None:
            return
        earlier, self._attributes = self._attributes, current.data.attributes
        names = set(self._document.attribute_names)
        ignored = [name for name in self.ignored.value.attributes if name in names]
        if any(isinstance(step, AddCluster) for step in current.recipe.steps[-1:]):
            newest = self._attributes[-1].name
            ignored += [] if any(attribute.name == newest for attribute in earlier) else [newest]
        if tuple(ignored) != self.ignored.value.attributes:
            self.ignored.set(self.ignored.value.replace(attributes=tuple(ignored)))


def command_line(setup: Setup) -> str:
    (ignored,) = cast(tuple[Ignored], setup.conditions)
    options = [
        *(("--ignore", name) for name in ignored.attributes),
        *[("--ignore-class", None)] * ignored.the_class,
    ]
    return shell_line(setup.origin.words("cluster", setup.scheme, options))


def python_script(setup: Setup) -> str:
    recipe = ", recipe" * bool(setup.recipe.steps)
    ending = f"run = explorer.cluster(learner, data, ignored{recipe})\nprint(explorer.cluster_report(run))"
    return setup.origin.script(setup.scheme, {"ignored": setup.conditions[0]}, ending)


def _fit(setup: Setup, data: Dataset, progress: Progress) -> ClusterRun:
    (ignored,) = cast(tuple[Ignored], setup.conditions)
    return ClusterRun.of(cast(Clusterer, setup.scheme), ignored, setup.recipe, data, progress)
