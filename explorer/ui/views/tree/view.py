"""The tree viewer: any tree, or any member of an ensemble, linked to the selection."""

import dataclasses

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
    QShortcut,
)

from explorer.core.progress import Progress
from explorer.data.selection import Selection
from explorer.learners.sections import Note
from explorer.presentation.tree.details import Details, details, editing_details
from explorer.presentation.tree.figure import Extent
from explorer.presentation.tree.outline import Folding
from explorer.presentation.tree.scene import Request, Scene, compose, for_export
from explorer.presentation.tree.source import Choice, has_tree
from explorer.ui import theme
from explorer.ui.views.resamples import add_stability_action
from explorer.ui.views.sections.page import SectionsView
from explorer.ui.views.stages import StageBar
from explorer.ui.views.tree.canvas import TreeCanvas
from explorer.ui.views.tree.controls import EDIT_HELP, Footer, Toolbar
from explorer.ui.views.tree.editor import NodeEditor
from explorer.ui.views.tree.exporting import tree_export_menu
from explorer.ui.views.tree.finder import Finder
from explorer.ui.views.tree.painting import Marks, letter_widths
from explorer.ui.views.tree.stability_bar import StabilityBar
from explorer.ui.widgets.controls import add_action, column, rule, splitter, tooltip
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.panel import Panel
from explorer.workspace.current_model import chosen_row, current_model
from explorer.workspace.tabs.classify import Outcome
from explorer.workspace.workspace import Workspace

_NO_RUN = "Choose a tree learner, such as J48, and press Start to see its tree."
_NO_TREE = (
    "This model is not a tree. J48, CART, Id3, DecisionStump, RandomTree and their ensembles draw here."
)
_DETAILS_BESIDE = 700
_SIZES_BESIDE, _SIZES_BELOW = (5200, 4800), (4200, 5800)
_EDITOR_WIDTH = 215
_KEY_EVENTS = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
_BARS_AND_LEGEND = 84
_SETTLING_MILLISECONDS = 80
_ALL_LEVELS = 2**30


class TreeView(Panel):
    title = "Tree"
    in_report = True

    @staticmethod
    def applies_to(result: Outcome) -> bool:
        return has_tree(result.core_model)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scene: Scene | None = None
        self.selected: int | None = None
        """The selected node of the scene's tree."""
        self._anchor = 0
        """The node that stays in place on the screen when the layout changes."""
        self._folding = Folding()
        self._sideways: bool | None = None
        self._has_chosen_direction = self._reveals_removed = False
        self._to_show: list[int] = []
        """Nodes to bring into view once they are laid out. The last has priority."""
        self._branches: tuple[int, ...] | None = None
        """The branches to a node that is to be selected once the tree is drawn."""
        self.canvas = TreeCanvas()
        self.details = SectionsView("The selected node")
        self.exports = tree_export_menu(self, self._picture, lambda: self._current.figure.source.model)
        self.toolbar, self.footer = Toolbar(self.canvas.fit, self.exports), Footer(self._begin_editing)
        self.finder = Finder(self, self.toolbar.search, self.footer.matches)
        self.stage_bar = StageBar(workspace)
        self.stability = StabilityBar(self)
        self.editor = NodeEditor(workspace)
        self._splitter = splitter(self.canvas, self.details, _SIZES_BESIDE)
        self._splitter.addWidget(self.editor)
        self.details.hide()
        self.editor.hide()
        parts = (self.toolbar, rule(), self._splitter, rule(), self.footer, self.stage_bar, self.stability)
        self.set_content(column(*parts, spacing=0, grow=self._splitter))
        self.ask_for_run(workspace.classify.runner, _NO_RUN)
        self._resized = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._connect()
        models = (workspace.run, workspace.opened_model, workspace.stage, workspace.what_if)
        self.follow(self._refresh, *models, workspace.shows_stability, workspace.resample)
        self.follow(self._follow_editing, workspace.tree_editing.is_on, workspace.run, workspace.document)
        self.follow(self._follow_selection, workspace.selection)

    def _connect(self) -> None:
        toolbar = self.toolbar
        self._resized.timeout.connect(self._refit)
        self.canvas.chosen.connect(self._choose)
        self.canvas.toggled.connect(self._toggle)
        self.details.row_chosen.connect(self._select_listed)
        toolbar.depth_slider.valueChanged.connect(self._set_depth)
        toolbar.top_down.triggered.connect(lambda: self._set_direction(False))
        toolbar.sideways.triggered.connect(lambda: self._set_direction(True))
        toolbar.folds_leaves.triggered.connect(
            lambda folds: self._fold(
                dataclasses.replace(self._folding, folds_leaves=folds, spread=frozenset())
            )
        )
        toolbar.view_menu.addAction("Expand all", lambda: self._set_depth(_ALL_LEVELS))
        toolbar.view_menu.addAction("As many levels as can be read", lambda: self._set_depth(None))
        toolbar.view_menu.addSeparator()
        add_stability_action(toolbar.view_menu, self.workspace)
        self._edit_action = add_action(toolbar.view_menu, "Edit this tree", self._begin_editing)
        self.stability.changed.connect(lambda: self.when_shown(self._refresh))
        self.editor.edited.connect(self._open_selected)
        self.finder.found.connect(lambda: self.canvas.set_marks(self._marks()))
        toolbar.search.returnPressed.connect(self._go_to_match)
        self.footer.ghosts.clicked.connect(self._show_removed)
        self.footer.member.valueChanged.connect(lambda: self._refresh())
        find = QShortcut(QKeySequence.StandardKey.Find, self, toolbar.search.setFocus)
        find.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    @property
    def _current(self) -> Scene:
        """The scene, for actions that are possible only while a tree is shown."""
        assert self.scene
        return self.scene

    def picture(self) -> QImage | None:
        return self._picture().image() if self.scene else None

    def start_afresh(self) -> None:
        self._reset_position()
        self._branches = None
        self.details.hide()
        self.footer.ghosts.setChecked(False)
        self.when_shown(self._refresh)

    def select_by_branches(self, branches: tuple[int, ...]) -> None:
        """Select the node that these branches lead to from the root, or the last that exists on the way."""
        self._branches = branches
        self.when_shown(self._refresh)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.scene:
            self.exports.popup(event.globalPos())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.canvas.mouseDoubleClickEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._divide_space()

    def event(self, event: QEvent) -> bool:
        """While the tree is edited, Undo and Redo act on its edits, and not on the recipe."""
        if isinstance(event, QKeyEvent) and event.type() in _KEY_EVENTS and self.editor.isVisible():
            keys = QKeySequence.StandardKey
            for key, control in ((keys.Undo, self.editor.undo), (keys.Redo, self.editor.redo)):
                if event.matches(key):
                    if event.type() == QEvent.Type.KeyPress:
                        control.click()
                    event.accept()
                    return True
        return super().event(event)

    def _divide_space(self) -> None:
        is_beside = self.width() >= _DETAILS_BESIDE
        if self.editor.isHidden():
            sizes = [*(_SIZES_BESIDE if is_beside else _SIZES_BELOW), 0]
        else:
            is_beside, sizes = True, [self.width() - _EDITOR_WIDTH, 0, _EDITOR_WIDTH]
        self._splitter.setOrientation(Qt.Orientation.Horizontal if is_beside else Qt.Orientation.Vertical)
        self._splitter.setSizes(sizes)
        if self.scene:
            self._resized.start()

    def _begin_editing(self) -> None:
        self.workspace.resample.set(None)
        if self.scene and self.selected is None:
            self._select(0)
        self.workspace.tree_editing.begin()
        self.canvas.setFocus()

    def _follow_editing(self) -> None:
        editing = self.workspace.tree_editing
        reason = editing.reason_not_to_begin
        self._edit_action.setEnabled(not (reason or editing.is_on.value))
        self._edit_action.setToolTip(tooltip(reason or EDIT_HELP))
        if editing.is_on.value == self.editor.isHidden():
            self.editor.setVisible(editing.is_on.value)
            self.details.hide()
            self._divide_space()
            if self.scene:
                self._explain(selects_rows=False)

    def _open_selected(self) -> None:
        """So that the children that an edit gives it are not hidden."""
        if self.selected is not None:
            self._folding = self._folding.opening([self.selected])

    def _refit(self) -> None:
        if self.canvas.is_fitted:
            self._free_direction()
            self.when_shown(self._refresh)

    def _refresh(self) -> None:
        workspace, before = self.workspace, self.scene
        shown_model = current_model(workspace)
        self.stability.follow_run()
        if shown_model is None or not has_tree(shown_model.model):
            self._show_no_tree()
            if shown_model is None:
                self.ask_for_run(workspace.classify.runner, _NO_RUN)
            return
        if before and before.figure.source.choice.shown.model.schema != shown_model.model.schema:
            self._reset_position()
        elif before and type(before.figure.source.choice.shown.model) is not type(shown_model.model):
            self._free_direction()
        shown_model, is_resampling = self.stability.model_to_draw(shown_model), workspace.is_resampling
        self.stage_bar.set_stages(None if is_resampling else shown_model.stages)
        stage = None if is_resampling else workspace.stage.value
        selection, footer = workspace.selection.value, self.footer
        from_other_view = shown_model.is_linked and len(selection) > 0 and selection.origin is not self
        chosen = chosen_row(workspace, shown_model) if from_other_view or self.selected is None else None
        request = Request(
            Choice(shown_model, stage, footer.member.value() - 1, footer.ghosts.isChecked()),
            self._folding,
            letter_widths(),
            self._viewport(),
            self._sideways,
            None if self.canvas.is_fitted or not before else self._held_depth(before),
            chosen.row if chosen and not (from_other_view and chosen.position is None) else None,
            selection if from_other_view else None,
            self.stability.regrown,
        )
        if before is None:
            self.show_placeholder("Drawing the tree…")
        self.compute("Drawing the tree", lambda progress: compose(request, before, progress), self._show)

    def _viewport(self) -> Extent:
        """The space for the tree. A node's details come and go, so they do not count."""
        bars = sum(bar.sizeHint().height() for bar in (self.stage_bar, self.stability) if not bar.isHidden())
        width = self.width() - (0 if self.editor.isHidden() else _EDITOR_WIDTH)
        scale = theme.text_scale()  # with larger text, fewer levels are legible
        return Extent(round(width / scale), round((self.height() - bars) / scale) - _BARS_AND_LEGEND)

    def _held_depth(self, scene: Scene) -> int:
        figure, tree = scene.figure, scene.figure.source.tree
        return _ALL_LEVELS if figure.depth >= len(tree.levels) - 1 else figure.depth

    def _free_direction(self) -> None:
        """Let the direction be chosen again. It is normally kept, so that a slider cannot change it."""
        if not self._has_chosen_direction:
            self._sideways = None

    def _reset_position(self) -> None:
        self._folding = Folding(folds_leaves=self._folding.folds_leaves)
        self._free_direction()
        self.selected, self._anchor = None, 0
        self.canvas.fit(legibly=True)

    def _show_no_tree(self) -> None:
        self.drop_work()
        self._reset_position()
        self.scene = None
        self.exports.close()
        self.finder.set_source(None)
        self.details.hide()
        self.show_placeholder(_NO_TREE)

    def _show(self, scene: Scene | None) -> None:
        if scene is None:
            self._show_no_tree()
            return
        before, source = self.scene, scene.figure.source
        is_new, anchors = before is None or before.figure.source is not source, (0, 0)
        if before:
            old, anchor = before.figure.source, self._anchor if self.selected is None else self.selected
            moved = source.counterpart(old, anchor)
            if moved is not None:
                items = (
                    int(before.figure.outline.node_items[anchor]),
                    int(scene.figure.outline.node_items[moved]),
                )
                anchors = items if min(items) >= 0 else anchors
            self.selected = None if self.selected is None else moved
        self.scene, self._folding, self._anchor = scene, scene.folding, 0
        self._sideways = scene.figure.is_sideways
        if is_new:
            self._to_show = []
            self.finder.set_source(source)
        self.toolbar.show_figure(scene.figure)
        self.footer.show_scene(scene)
        self.stability.show_recurrence(scene.recurrence)
        self.show_content()
        self.canvas.set_scene(scene, self._marks(), anchors)
        to_show, self._to_show = self._to_show, []
        for item in scene.figure.outline.node_items[to_show or list(scene.path[-1:])].tolist():
            if item >= 0:
                self.canvas.show_item(item, legibly=bool(to_show))
        if is_new or (before and self._explained(before) != self._explained(scene)):
            self._explain(selects_rows=self.workspace.selection.value.origin is self)

        removed = source.is_removed
        if self._reveals_removed and removed.any() and not removed[scene.figure.outline.node].any():
            self._reveal(int(removed.argmax()))
        self._reveals_removed = False
        if self._branches is not None:
            self._take_branches(self._branches)

    def _take_branches(self, branches: tuple[int, ...]) -> None:
        node, self._branches = 0, None
        for branch in branches:
            if branch >= len(children := self._current.figure.source.tree.children(node)):
                break
            node = children[branch]
        self._select(node)
        self._reveal(node)

    def _show_removed(self, are_shown: bool) -> None:
        self._reveals_removed = are_shown  # if all are in hidden levels, one must be brought into view
        self._refresh()

    def _reveal(self, node: int) -> None:
        self._to_show = [node]
        self._fold(self._folding.opening(self._current.figure.source.tree.ancestry(node)[:-1]))

    def _marks(self) -> Marks:
        node_items = self._current.figure.outline.node_items
        item = -1 if self.selected is None else int(node_items[self.selected])
        return Marks(item if item >= 0 else None, frozenset(node_items[self.finder.matches].tolist()))

    def _selected_nodes(self, scene: Scene) -> list[int]:
        if self.selected is None:
            return []
        item = scene.figure.outline.node_items[self.selected]
        return scene.figure.outline.nodes(item) if item >= 0 else [self.selected]

    def _explained(self, scene: Scene) -> tuple[object, ...]:
        """All that the details depend on, besides the tree."""
        return self._selected_nodes(scene), scene.recurrence

    def _fold(self, folding: Folding) -> None:
        self._folding = folding
        self._refresh()

    def _set_depth(self, depth: int | None) -> None:
        is_all = depth is not None and depth >= self.toolbar.depth_slider.maximum()
        self.canvas.fit(legibly=depth is None)
        self._fold(Folding(_ALL_LEVELS if is_all else depth, folds_leaves=self._folding.folds_leaves))

    def _set_direction(self, sideways: bool) -> None:
        self._sideways, self._has_chosen_direction = sideways, True
        self.canvas.fit(legibly=self._folding.depth is None)
        self._refresh()

    def _toggle(self, item: int) -> None:
        shown, folding = self._current.figure.outline, self._folding
        node = self._anchor = int(shown.node[item])
        self.canvas.is_fitted = False  # so that the item stays under the pointer
        if shown.node_count[item] > 1:
            self._fold(
                dataclasses.replace(folding, spread=folding.spread | {int(shown.node[shown.parent[item]])})
            )
        elif shown.hidden[item]:
            children = self._current.figure.source.tree.children(node)
            self._to_show = [children[-1], children[0], node]
            self._fold(folding.opening([node]))
        elif shown.children(item):
            self._fold(folding.closing(node))

    def _choose(self, item: int | None) -> None:
        self._select(None if item is None else int(self._current.figure.outline.node[item]))
        if item is not None:
            self.canvas.show_item(item)
            self.canvas.setAccessibleDescription(self.canvas.describe(item))

    def _select(self, node: int | None) -> None:
        self.selected = node
        self.canvas.set_marks(self._marks())
        self._explain(selects_rows=True)

    def _explain(self, selects_rows: bool) -> None:
        source, nodes = self._current.figure.source, self._selected_nodes(self._current)
        selects_rows &= source.choice.shown.is_linked
        recurrence, is_editing = self._current.recurrence, not self.editor.isHidden()

        def work(progress: Progress) -> Details:
            if not nodes:
                return Details([])
            return (
                editing_details(source, nodes, progress)
                if is_editing
                else details(source, nodes, progress, recurrence)
            )

        def show(found: Details) -> None:
            self.details.set_sections(found.sections)
            self.details.setVisible(bool(nodes) and not is_editing)
            self.editor.show_options(found.options, found.remark)
            self.footer.edit.setVisible(bool(nodes) and self._edit_action.isEnabled())
            if selects_rows:
                self.workspace.selection.set(Selection(found.row_ids, self))

        def fail(message: str) -> None:
            self.details.set_sections([Note(message)])
            self.editor.show_options(None, message)

        self.compute("Explaining the node", work, show, "details", fail)

    def _select_listed(self, row_id: int) -> None:
        if self.scene and self.scene.figure.source.choice.shown.is_linked:
            self.workspace.selection.set(Selection(np.array([row_id], np.int32), self.details))

    def _follow_selection(self) -> None:
        selection = self.workspace.selection.value
        self.details.set_selection(selection if selection.origin is self.details else Selection())
        if self.scene and self.selected is not None and selection.origin not in (self, self.details):
            self.selected = None
            self._explain(selects_rows=False)
        if selection.origin is not self or (self.scene and self.scene.reached is not None):
            self._refresh()

    def _go_to_match(self) -> None:
        if (node := self.finder.match_after(self.selected)) is not None:
            self._select(node)
            self._reveal(node)

    def _picture(self) -> Picture:
        return self.canvas.picture(for_export(self._current, letter_widths()))
