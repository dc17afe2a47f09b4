"""The bars above and below the tree."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QSpinBox, QWidget

from explorer.core.text.number_format import counted
from explorer.learners.trees.editing.edited_tree import EditedTreeModel
from explorer.presentation.tree.figure import Figure
from explorer.presentation.tree.scene import Scene
from explorer.ui.widgets.controls import (
    STRETCH,
    ComboBox,
    ElidedLabel,
    button,
    label,
    menu_button,
    row,
    set_reason,
)
from explorer.ui.widgets.forms.fields import Slider

EDIT_HELP = "Grow the tree again on two thirds of the rows, and change it by hand. The other third tests it."


class Toolbar(QWidget):
    def __init__(self, fit: Callable[[], None], exports: QMenu) -> None:
        super().__init__()
        self.search = QLineEdit()
        self.search.setAccessibleName("Search the tree")
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(70)
        self.search.setMaximumWidth(200)
        self.depth_slider = Slider("Depth")
        self.depth_slider.setPageStep(1)
        self.depth_slider.setMinimumWidth(56)
        self.depth_slider.setMaximumWidth(180)
        self._depth_text = label()
        self._depth_text.setMinimumWidth(self.fontMetrics().horizontalAdvance("All") + 2)
        self.view_menu = QMenu(self)
        directions = QActionGroup(self)
        self.top_down = directions.addAction(self._switch("Top down"))
        self.sideways = directions.addAction(self._switch("Left to right"))
        self.view_menu.addSeparator()
        self.folds_leaves = self._switch("Group similar leaves")
        self.folds_leaves.setChecked(True)
        self.view_menu.addSeparator()
        fit_button = button("Fit", fit, "link", "Show all that is unfolded (0).")
        items = (
            self.search,
            label("Depth", "muted"),
            self.depth_slider,
            self._depth_text,
            STRETCH,
            fit_button,
        )
        bar = row(*items, menu_button("View", self.view_menu, "link"), menu_button("Export", exports, "link"))
        bar.setContentsMargins(8, 4, 4, 4)
        for grows in (self.search, self.depth_slider):
            bar.setStretchFactor(grows, 20)
        self.setLayout(bar)

    def show_figure(self, figure: Figure) -> None:
        deepest = len(figure.source.tree.levels) - 1
        with QSignalBlocker(self.depth_slider):
            self.depth_slider.setRange(min(deepest, 1), deepest)
            if not self.depth_slider.isSliderDown():
                self.depth_slider.setValue(figure.depth)
        set_reason(
            self.depth_slider,
            None if deepest > 1 else "The tree has no levels to hide.",
            "Levels of tests shown",
        )
        self._depth_text.setText("All" if figure.depth >= deepest else f"{figure.depth:,}")
        (self.sideways if figure.is_sideways else self.top_down).setChecked(True)

    def _switch(self, text: str) -> QAction:
        action = self.view_menu.addAction(text)
        action.setCheckable(True)
        return action


class Footer(QWidget):
    def __init__(self, edit: Callable[[], None]) -> None:
        super().__init__()
        self.summary = ElidedLabel(role="muted")
        self.matches = label(role="warning")
        self.member = QSpinBox()
        self.member.setAccessibleName("Member of the member")
        self.member.setPrefix("Its member ")
        self.member.setMinimum(1)
        self.named_member = ComboBox("Member to draw", letters=12)
        self.named_member.activated.connect(lambda index: self.member.setValue(index + 1))
        self.ghosts = QCheckBox("Show pruned")
        self.edit = button("Edit this tree", edit, "link", EDIT_HELP)
        self.edit.hide()
        controls = (self.member, self.named_member, self.edit, self.ghosts)
        bar = row(self.summary, self.matches, *controls, spacing=10, grow=self.summary)
        bar.setContentsMargins(8, 3, 8, 3)
        self.setLayout(bar)

    def show_scene(self, scene: Scene) -> None:
        source, hidden = scene.figure.source, int(scene.figure.outline.hidden.sum())
        tree = source.model.tree
        parts = [f"{counted(tree.leaf_count, 'leaf', 'leaves')}, {counted(len(tree), 'node')}"]
        is_edited = isinstance(source.model, EditedTreeModel)
        self.ghosts.setVisible(not is_edited)
        if source.choice.with_removed and source.data is not None and not is_edited:
            removed = len(source.tree) - len(tree)
            parts.append(f"pruning removed {removed:,}" if removed else "nothing was pruned")
        if scene.reached is not None:
            parts.append("one row's path" if scene.path else f"{counted(scene.reached[0], 'row')} selected")
        if hidden:
            parts.append(f"{hidden:,} collapsed")
        self.summary.setText(" · ".join(filter(None, [*parts, source.caption])))
        self.member.setVisible(source.inner_members > 1 and not source.member_names)
        with QSignalBlocker(self.member):
            self.member.setMaximum(max(source.inner_members, 1))
        self.named_member.set_items(list(source.member_names), self.member.value() - 1)
        self.named_member.setVisible(len(source.member_names) > 1)
        reason = "A model file holds only the pruned tree." if source.data is None else None
        set_reason(self.ghosts, reason, "Show the nodes that pruning removed, with dashed outlines.")
