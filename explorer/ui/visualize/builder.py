"""Building a tree by hand: choose a node, and draw a region around some of its rows."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from explorer.core.arrays import Floats
from explorer.core.text.number_format import counted, percent
from explorer.evaluation.protocols import cross_validation_of
from explorer.learners.trees.user_tree import Path, UserTree
from explorer.ui import theme
from explorer.ui.views.scatter.canvas import Layer
from explorer.ui.views.scatter.items import polygon
from explorer.ui.views.scatter.markers import FADED, MAX_MARKERS, Markers, usual_radius
from explorer.ui.views.scatter.pair_view import PairView, PlotContent, PointStyle
from explorer.ui.widgets.controls import button, column, holder, label, row, set_reason, set_role, tooltip
from explorer.ui.widgets.panel import Panel
from explorer.workspace.document import OpenData
from explorer.workspace.tabs.user_tree import Drawing, node_at, split_from
from explorer.workspace.workspace import Workspace


class Builder(Panel):
    """Its `controls` go in the tab's side bar."""

    title = "Hand-built tree"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.drawing: Drawing | None = None
        self._last_drawn: Drawing | None = None
        """The user's latest tree. It is kept when the data is edited, even if it no longer fits."""
        self._opened: OpenData | None = None
        self._earlier: list[tuple[UserTree, Path]] = []
        """The trees and chosen nodes that Undo returns to."""
        self._paths: list[Path] = []
        self.view = PairView(workspace)
        self.view.axes.tools.buttons["box"].setChecked(True)
        self.view.plot.canvas.outlined.connect(self._split)
        self.view.plot.redrawn.connect(self._draw_regions)
        self._other_rows = Markers()
        self._other_rows.setOpacity(FADED)
        self.set_content(self.view)
        self.nodes = QListWidget()
        self.nodes.setAccessibleName("Nodes")
        self.nodes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.nodes.currentRowChanged.connect(self._choose_node)
        self.undo = button("Undo", self._undo)
        self.prune = button("Make a leaf", self._prune)
        self.evaluate = button("Evaluate", self._evaluate, "primary")
        self.fit_text, self.result = label(role="muted", wrap=True), label(wrap=True)
        hint = label("Choose a node, then draw around rows to split it.", "muted", wrap=True)
        parts = (hint, self.nodes, row(self.undo, self.prune), self.fit_text, self.evaluate, self.result)
        self.controls = holder(column(*parts, spacing=8, grow=self.nodes))
        self.follow(self._begin, workspace.document)
        self.follow(self._show_controls, theme.colours)
        self.follow(self._show_result, workspace.run, workspace.classify.runner.notice)

    def _begin(self) -> None:
        opened = self.workspace.document.value
        if opened is None or opened is self._opened:
            return
        self._opened, self.drawing, self._earlier = opened, None, []
        self._show_controls()
        work = partial(Drawing.begun, opened, self._last_drawn)
        self.compute("Setting the test rows aside", work, self._adopt, failed=self._fail)

    def _fail(self, message: str) -> None:
        self._opened = None
        self.show_placeholder(message)

    def _change(self, learner: UserTree, path: Path) -> None:
        assert self.drawing is not None
        before = self.drawing

        def done(drawing: Drawing) -> None:
            is_new_split = len(learner.splits) > len(before.learner.splits)
            if is_new_split and len(drawing.positions) == len(before.positions):
                self._refuse("No row lies in that region. To take in a label's rows, enclose their middle.")
                return
            if learner != before.learner:
                self._earlier.append((before.learner, before.path))
            self._adopt(drawing)

        work = partial(Drawing.of, learner, before.data, path)
        self.compute("Building the tree", work, done, failed=self._refuse)

    def _adopt(self, drawing: Drawing) -> None:
        if drawing.learner.splits or (self.drawing and self.drawing.learner.splits):
            self._last_drawn = drawing
            self.workspace.drawn_tree = drawing.learner
        self.drawing = drawing
        self.show_content()
        node = node_at(drawing.model, drawing.path)
        rows = drawing.positions
        caption = _node_text(drawing, drawing.path, node), f"{counted(len(rows), 'row')} to draw on"
        style = PointStyle(drawing.data.schema.class_index)
        self.view.show_data(PlotContent(drawing.data, style, is_linked=False, only=rows, caption=caption))
        self._show_controls()

    def _split(self, outline: Floats) -> None:
        plotted, drawing = self.view.plotted, self.drawing
        if plotted is None or drawing is None or plotted.shown.data is not drawing.data:
            return
        if not set(plotted.pair) <= set(drawing.data.schema.predictors):
            self._refuse("A split cannot test the class or free text: put other attributes on the axes.")
            return
        split = split_from(drawing.path, outline, plotted.cloud.scales, self.view.plot.canvas.view.range)
        self.view.choose((split.x_name, split.y_name))  # or the plot would jump to the next node's best pair
        self._change(drawing.learner.with_split(split), (*drawing.path, 1))

    def _choose_node(self, index: int) -> None:
        if self.drawing and index >= 0:
            path = self._paths[index]
            if split := self.drawing.learner.splits.get(path):
                self.view.choose((split.x_name, split.y_name))
            self._change(self.drawing.learner, path)

    def _prune(self) -> None:
        if self.drawing:
            self._change(self.drawing.learner.pruned(self.drawing.path), self.drawing.path)

    def _undo(self) -> None:
        if self.drawing and self._earlier:
            learner, path = self._earlier.pop()
            work = partial(Drawing.of, learner, self.drawing.data, path)
            self.compute("Building the tree", work, self._adopt)

    def _evaluate(self) -> None:
        if self.drawing:
            classify = self.workspace.classify
            self.workspace.learner.set(self.drawing.learner)
            if not classify.protocol.value.holds_out:  # the leaves would have learned from the test rows
                classify.protocol.set(cross_validation_of(self.drawing.data))
            classify.runner.start()

    def _show_controls(self) -> None:
        drawing = self.drawing
        self.controls.setEnabled(drawing is not None)
        with QSignalBlocker(self.nodes):
            self.nodes.clear()
            self._paths = []
            for path, node in drawing.nodes() if drawing else ():
                assert drawing is not None
                self._paths.append(path)
                self.nodes.addItem(_node_item(drawing, path, node))
                if path == drawing.path:
                    self.nodes.setCurrentRow(len(self._paths) - 1)
        self._show_result()
        if drawing is None:
            self.fit_text.clear()
            return
        splits, accuracy = drawing.learner.splits, drawing.accuracy
        reason = None if self._earlier else "There is nothing to undo."
        set_reason(self.undo, reason, "Take back the last change")
        reason = None if drawing.path in splits else "This node is a leaf."
        set_reason(self.prune, reason, "Remove this node's split")
        reason = None if splits else "Draw a region first."
        set_reason(self.evaluate, reason, "Test the tree, as a run of the Classify tab")
        fit = "" if accuracy is None else f"{percent(accuracy)} correct on the rows shown. "
        self.fit_text.setText(f"{fit}A third of the rows stay hidden, and only they count in a test.")

    def _show_result(self) -> None:
        run, notice = self.workspace.run.value, self.workspace.classify.runner.notice.value
        learner, text = self.drawing.learner if self.drawing else None, ""
        if notice.is_refusal and self.workspace.learner.value == learner:
            self._refuse(notice.text)
            return
        if run and run.learner == learner and self.workspace.is_open(run.data):
            tested = counted(len(run.predictions) // run.predictions.repeats, "unseen row")
            text = f"{run.score_text} on {tested}. The run is in the Classify tab."
        set_role(self.result, "heading")
        self.result.setText(text)
        self.result.setVisible(bool(text))

    def _refuse(self, message: str) -> None:
        set_role(self.result, "error")
        self.result.setText(message)
        self.result.show()

    def _draw_regions(self) -> None:
        """Draw the regions above and below the chosen node that are on the plotted attributes."""
        drawing, plotted, canvas = self.drawing, self.view.plotted, self.view.plot.canvas
        if drawing is None or plotted is None:
            return
        shapes, scales = [], plotted.cloud.scales
        for path, split in drawing.learner.splits.items():
            shared = min(len(path), len(drawing.path))
            columns = dict(zip((split.x_name, split.y_name), np.array(split.corners).T, strict=True))
            if path[:shared] == drawing.path[:shared] and set(columns) == {s.attribute.name for s in scales}:
                x, y = (scale.coordinates(columns[scale.attribute.name]) for scale in scales)
                shapes.append(polygon(x, y, _node_colour(drawing, node_at(drawing.model, (*path, 0))), 0.15))
        # The rows of other nodes stay faintly visible, so that a region does not look empty.
        if (only := plotted.shown.only) is not None and len(whole := plotted.whole) <= MAX_MARKERS:
            others = np.setdiff1d(np.arange(len(whole)), only)
            self._other_rows.set_rows(whole, others, usual_radius(canvas.view, len(whole)))
            shapes.append(self._other_rows)
        canvas.set_layer(Layer.SHAPES, shapes)


def _node_text(drawing: Drawing, path: Path, node: int) -> str:
    branch, split = ("Inside", "Outside")[path[-1]] if path else "All", drawing.learner.splits.get(path)
    return f"{branch}: {f'{split.x_name} × {split.y_name}' if split else drawing.model.outcome_text(node)}"


def _node_item(drawing: Drawing, path: Path, node: int) -> QListWidgetItem:
    counts = "" if path in drawing.learner.splits else drawing.model.count_text(node)
    item = QListWidgetItem(f"{'    ' * len(path)}{_node_text(drawing, path, node)} {counts}")
    item.setToolTip(tooltip(item.text().strip()))
    return item


def _node_colour(drawing: Drawing, node: int) -> QColor:
    tree = drawing.model.tree
    is_class = tree.class_count and not np.isnan(tree.prediction[node])
    return theme.class_colour(int(tree.prediction[node])) if is_class else QColor(theme.colours.value.muted)
