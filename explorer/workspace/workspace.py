"""The whole state of one window: the shared values, and the state of each tab."""

from explorer.workspace.jobs import Deliver
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.associate import AssociateState
from explorer.workspace.tabs.checks import CheckState
from explorer.workspace.tabs.classify import ClassifyState
from explorer.workspace.tabs.cluster import ClusterState
from explorer.workspace.tabs.experiment import ExperimentState
from explorer.workspace.tabs.select import SelectState
from explorer.workspace.tabs.tree_editing import TreeEditing

TaskState = ClassifyState | ClusterState | AssociateState | SelectState


class Workspace(SharedState):
    def __init__(self, deliver: Deliver) -> None:
        super().__init__(deliver)
        self.classify = ClassifyState(self)
        self.checks = CheckState(self, self.classify)
        self.tree_editing = TreeEditing(self, self.classify)
        self.cluster = ClusterState(self)
        self.associate = AssociateState(self)
        self.select = SelectState(self)
        self.experiment = ExperimentState(self, self.classify)
        self.tasks: dict[str, TaskState] = {
            "Classify": self.classify,
            "Cluster": self.cluster,
            "Associate": self.associate,
            "Select attributes": self.select,
        }
        """The state of each tab that runs schemes, by its title."""

    @property
    def has_unkept_tree(self) -> bool:
        """Whether there is a hand-built or edited tree that no kept run holds."""
        if self.tree_editing.has_unkept_edits:
            return True
        kept = [entry.setup.scheme for entry in self.classify.history.kept if entry.setup]
        return self.drawn_tree is not None and bool(self.drawn_tree.splits) and self.drawn_tree not in kept
