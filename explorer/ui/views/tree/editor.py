"""The controls that change the selected node of a tree that is being edited."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QWidget

from explorer.core.text.number_format import plain, significant
from explorer.learners.trees.editing.edit import Action, Edit, finite_number
from explorer.presentation.tree.node_options import Cuts, NodeOptions
from explorer.ui.widgets.controls import STRETCH, ElidedLabel, button, column, holder, label, row, set_reason
from explorer.ui.widgets.forms.fields import Slider
from explorer.ui.widgets.keys import OnKey
from explorer.ui.widgets.panel import call_and_watch, watch
from explorer.ui.widgets.table import Column, Table
from explorer.workspace.workspace import Workspace

_NO_NODE = "Click a node to change it."


class NodeEditor(QWidget):
    edited = Signal()
    """The user is about to change the node."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Edit the tree")
        self.options: NodeOptions | None = None
        self._editing = editing = workspace.tree_editing
        self.undo = button("Undo", editing.undo, "link")
        self.redo = button("Redo", editing.redo, "link")
        self.done = button("Done", editing.finish, "link", "Keep this tree in the list of runs.")
        self.make_leaf = button("Make a leaf", lambda: self._make("leaf"))
        self.grow = button("Grow on", lambda: self._make("grow"))
        self.remark = label(role="warning", wrap=True)
        self.tested = ElidedLabel()
        self.slider = Slider("Threshold")
        self.slider.valueChanged.connect(self._slide)
        self.box = QLineEdit()
        self.box.setAccessibleName("Threshold")
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0000-00-00") + 12)
        self.box.editingFinished.connect(self._take_typed)
        self._threshold = holder(column(row(self.tested, self.box, grow=self.tested), self.slider, spacing=2))
        self.gains = Table(workspace, "Tests to choose from")
        self.gains.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.gains.clicked.connect(self._split)
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            OnKey(self.gains, key, self._split)
        top = row(self.undo, self.redo, STRETCH, self.done, spacing=0)
        controls = column(top, row(self.make_leaf, self.grow), self._threshold, self.remark, spacing=4)
        controls.setContentsMargins(6, 2, 6, 4)
        self.setLayout(column(controls, self.gains, spacing=0, grow=self.gains))
        call_and_watch(self, self._show_history, workspace.learner)
        watch(self, editing.remark, lambda: self.say(editing.remark.value))
        self.show_options(None)

    def show_options(self, options: NodeOptions | None, remark: str = "") -> None:
        """`remark` says why there are no options."""
        earlier, self.options = self.options, options
        reason = None if options else remark or _NO_NODE
        set_reason(
            self.grow, reason, "Let the learner grow on from this leaf, or from each leaf under this test."
        )
        reason = reason or (None if options and options.tested else "This node is a leaf.")
        set_reason(self.make_leaf, reason, "Cut off all that is under this node.")
        is_same_node = earlier and options and earlier.path == options.path
        self.say(
            (remark or _NO_NODE) if options is None else self._editing.remark.value if is_same_node else ""
        )
        self._threshold.setVisible(bool(options and options.cuts))
        if options and options.cuts:
            self.tested.setText(f"{options.tested} {options.cuts.sign}")
            self._show_cuts(options.cuts)
        self._show_gains(options)

    def say(self, remark: str) -> None:
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))

    def _show_history(self) -> None:
        editing = self._editing
        set_reason(
            self.undo, None if editing.can_undo else "There is no edit.", "Take back an edit (Ctrl+Z)."
        )
        set_reason(self.redo, None if editing.can_redo else "No edit was undone.", "Make that edit again.")

    def _show_cuts(self, cuts: Cuts) -> None:
        self.box.setReadOnly(cuts.attribute.kind != "numeric")
        reason = None if len(cuts.values) > 1 else "The rows here do not differ in this attribute."
        set_reason(self.slider, reason, "Move the threshold. The tests under it stay.")
        if not self.slider.isSliderDown():
            self._show_threshold(cuts, cuts.threshold)
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, max(len(cuts.values) - 2, 0))
                self.slider.setPageStep(max(len(cuts.values) // 10, 1))
                self.slider.setValue(cuts.current)

    def _show_threshold(self, cuts: Cuts, value: float) -> None:
        self.box.setText(
            plain(value) if cuts.attribute.kind == "numeric" else cuts.attribute.text(round(value))
        )

    def _show_gains(self, options: NodeOptions | None) -> None:
        tests, measure = (options.gains.tests, options.gains.measure) if options else ([], "")

        def words(index: int) -> str:
            name, test, _ = tests[index]
            return f"{name} {test.replace('<=', '≤')}" if test.startswith("<") else name

        columns = [
            Column("Choose a test", words, help="Each attribute's best test here. Click one to split by it."),
            Column("Gain", lambda index: significant(tests[index].gain, 3), numeric=True, help=measure),
        ]
        self.gains.set_columns(columns, len(tests))
        header = self.gains.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.gains.choose_rows(
            [i for i, test in enumerate(tests) if options and test.attribute == options.tested]
        )

    def _make(self, action: Action, attribute: str = "", threshold: float = 0.0) -> None:
        if self.options:
            self.edited.emit()
            self._editing.make(Edit(self.options.path, action, attribute, threshold))

    def _split(self) -> None:
        if self.options and (index := self.gains.currentIndex()).isValid():
            self._make("split", self.options.gains.tests[index.row()].attribute)

    def _slide(self, cut: int) -> None:
        if self.options and (cuts := self.options.cuts):
            self._show_threshold(cuts, value := cuts.threshold_of(cut))
            self._make("threshold", cuts.attribute.name, value)

    def _take_typed(self) -> None:
        if not (self.box.isModified() and self.options and (cuts := self.options.cuts)):
            return
        self.box.setModified(False)
        if (value := finite_number(self.box.text())) is None:
            self.say(f"A threshold is a number, such as {plain(cuts.threshold)}.")
        else:
            self._make("threshold", cuts.attribute.name, value)
