"""Editing the tree that is shown. An edit changes the Classify tab's learner, so every view follows it."""

from explorer.evaluation.protocols import cross_validation_of
from explorer.learners.trees.editing.edit import Edit
from explorer.learners.trees.editing.edited_tree import EditedTree, EditedTreeModel, is_editable
from explorer.learners.trees.shown_rows import rows_of_file
from explorer.learners.trees.user_tree import UserTree
from explorer.learners.wrappers.threshold import ThresholdModel
from explorer.workspace.observed import Observed
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.classify import ClassifyState


class TreeEditing:
    def __init__(self, workspace: SharedState, classify: ClassifyState) -> None:
        self.is_on = Observed(False)
        self.remark = Observed("")
        """Why the last edit does not show."""
        self._workspace, self._classify = workspace, classify
        self._undone: list[EditedTree] = []
        """The learners that Redo returns to. The next is last."""
        self._growing: EditedTree | None = None
        """The learner whose last edit has just asked the base learner to grow on."""
        workspace.learner.watch(self._follow_learner)
        workspace.document.watch(self._follow_data)
        workspace.run.watch(self._follow_run)

    @property
    def learner(self) -> EditedTree | None:
        learner = self._workspace.learner.value
        return learner if isinstance(learner, EditedTree) else None

    @property
    def reason_not_to_begin(self) -> str | None:
        run, opened = self._workspace.run.value, self._workspace.document.value
        if run is None:
            return "A model file has no rows to edit its tree with."
        if opened is None or run.data is not opened.source or run.recipe != opened.recipe:
            return "This run was made with other data or another recipe."
        if isinstance(run.learner, UserTree):
            return "Change this tree in Visualize, under Tree by hand."
        model = run.trained.model
        if not is_editable(model.inner if isinstance(model, ThresholdModel) else model):
            return "Only a single tree without equations can be edited, such as that of J48 or CART."
        return None

    @property
    def can_undo(self) -> bool:
        return bool(self.learner and self.learner.edits)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone) and _without_last_edit(self._undone[-1]) == self.learner

    @property
    def has_unkept_edits(self) -> bool:
        kept = [entry.setup.scheme for entry in self._classify.history.kept if entry.setup]
        return self.can_undo and self.learner not in kept

    def begin(self) -> None:
        """The tree is grown again without the rows that will test it. That run is kept, for comparison."""
        run, runner = self._workspace.run.value, self._classify.runner
        if run is None or self.reason_not_to_begin:
            return
        learner = run.learner
        base, edits = (learner.base, learner.edits) if isinstance(learner, EditedTree) else (learner, ())
        learner = EditedTree.starting_from(base, run.data).replace(edits=edits)
        protocol = run.protocol if run.protocol.holds_out else cross_validation_of(run.testbed.rows)
        runner.set_together((learner, protocol, run.costs, run.scoring))
        self.is_on.set(True)
        self._keep()

    def finish(self) -> None:
        self._keep()
        self.is_on.set(False)

    def discard(self) -> None:
        if self.learner and self.has_unkept_edits:
            self._workspace.learner.set(self.learner.base)

    def make(self, edit: Edit) -> None:
        """Several moves of one threshold in a row count as one edit."""
        if (learner := self.learner) is None:
            return
        if edit.action == "threshold" and learner.edits and learner.changes[-1][:3] == edit[:3]:
            learner = _without_last_edit(learner)
        learner, self._undone = learner.replace(edits=(*learner.edits, str(edit))), []
        self._growing = learner if edit.action == "grow" else None
        self._show(learner)

    def undo(self) -> None:
        if self.learner and self.can_undo:
            self._undone = [*(self._undone if self.can_redo else ()), self.learner]
            self._show(_without_last_edit(self.learner))

    def redo(self) -> None:
        if self.can_redo:
            self._show(self._undone.pop())

    def _show(self, learner: EditedTree) -> None:
        self._workspace.learner.set(learner)
        notice = self._classify.runner.notice.value  # it may say that the run waits for Start
        self.remark.set("" if notice.is_refusal else notice.text)

    def _keep(self) -> None:
        runner = self._classify.runner
        if runner.setup not in [entry.setup for entry in runner.history.kept]:
            runner.start()

    def _follow_learner(self) -> None:
        """Editing goes on only while the usual rows are hidden, or the user would see the test rows."""
        if not self._suits_open_data():
            self.is_on.set(False)

    def _follow_data(self) -> None:
        """The edits and the hidden rows belong to one file."""
        if self.learner and self.learner.rows and not self._suits_open_data():
            self._workspace.learner.set(self.learner.base)

    def _suits_open_data(self) -> bool:
        opened = self._workspace.document.value
        return bool(self.learner and opened and self.learner.rows == rows_of_file(opened.source))

    def _follow_run(self) -> None:
        """Take back a request to grow on, if the learner has found nothing to add."""
        run, learner = self._workspace.run.value, self._growing
        if run is None or learner is None or run.learner != learner:
            return
        self._growing, model = None, run.core_model.innermost
        if isinstance(model, EditedTreeModel) and model.idle_edits[-1:] == learner.edits[-1:]:
            # The runner is still showing this run, so the next one must wait for its turn.
            self._workspace.jobs.deliver(lambda: self._take_back(learner))

    def _take_back(self, learner: EditedTree) -> None:
        if self.learner == learner:
            self._show(_without_last_edit(learner))
            self.remark.set(f"{learner.base.scheme_name()} finds no test worth adding here.")


def _without_last_edit(learner: EditedTree) -> EditedTree:
    return learner.replace(edits=learner.edits[:-1])
