"""Saving a tree: as a picture, for Graphviz, or as rules."""

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QMenu

from explorer.core.progress import Progress
from explorer.core.system.files import replacing
from explorer.learners.trees.structure.model import TreeModel
from explorer.learners.trees.text.export import dot_lines, rule_lines
from explorer.ui.views.code_export import CodeMenu
from explorer.ui.widgets.dialogs import ask_file_to_save
from explorer.ui.widgets.export import Picture
from explorer.ui.widgets.panel import Panel
from explorer.ui.widgets.picture_menu import PictureMenu
from explorer.workspace.saving import queue_saving


def tree_export_menu(view: Panel, picture: Callable[[], Picture], shown: Callable[[], TreeModel]) -> QMenu:
    def save(lines: Callable[[TreeModel, Progress], Iterator[str]], kinds: dict[str, str]) -> None:
        model = shown()
        if not (path := ask_file_to_save(view, "Save the tree", "tree", kinds)):
            return

        def write(progress: Progress) -> None:
            with replacing(path) as file:
                for line in lines(model, progress):
                    file.write(f"{line}\n".encode())

        queue_saving(view.workspace.jobs, path, write)

    menu = PictureMenu(view, "tree", picture)
    menu.addAction("Save as DOT…", lambda: save(dot_lines, {"Graphviz DOT": "*.dot *.gv"}))
    menu.addAction("Save as rules…", lambda: save(rule_lines, {"Text": "*.txt"}))
    menu.addMenu(CodeMenu(view))
    return menu
