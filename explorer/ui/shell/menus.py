"""The menu bar, with the platform's shortcuts."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from explorer import __version__
from explorer.core.errors import UserError
from explorer.data.selection import Selection
from explorer.ui import theme
from explorer.ui.guide.menu import LessonMenu
from explorer.ui.importing.dialog import ask_import_options
from explorer.ui.shell.frame import Frame
from explorer.ui.shell.projector import TEXT_SIZES, set_text_size
from explorer.ui.shell.workbench import Workbench, recent_files
from explorer.ui.widgets.controls import add_action, shortened, without_mnemonics
from explorer.ui.widgets.dialogs import ask_folder, dropped_files
from explorer.ui.widgets.panel import call_and_watch
from explorer.workspace.samples import samples

Key = QKeySequence.StandardKey


def fill_menus(window: Frame, bench: Workbench) -> None:
    for menu in window.menus.values():
        menu.clear()
    _fill_file(window.menus["File"], window, bench)
    _fill_edit(window.menus["Edit"], window, bench)
    _fill_view(window.menus["View"], bench)
    LessonMenu(window.menus["Lessons"], bench.guide, bench.workspace)
    add_action(window.menus["Help"], "Help for the &learner", bench.guide.toggle_help, "F1")
    add_action(window.menus["Help"], "&About Fantail", lambda: _about(window))


def _fill_file(menu: QMenu, window: Frame, bench: Workbench) -> None:
    document = bench.workspace.document

    def list_files(submenu: QMenu, paths: list[Path]) -> None:
        submenu.clear()
        names = [path.name for path in paths]
        for path in paths:
            folder = f" (in {shortened(path.parent.name, 30)})" if names.count(path.name) > 1 else ""
            text = without_mnemonics(shortened(path.name, 60) + folder)
            add_action(submenu, text, partial(window.open_files, [path]))

    def open_folder() -> None:
        if folder := ask_folder(window, "Open a folder with a subfolder of texts for each class"):
            window.open_files([folder])

    def enable() -> None:
        for action in saves:
            action.setEnabled(document.value is not None)
        options.setEnabled(document.value is not None and document.value.reading is not None)

    add_action(menu, "&Open…", window.ask_for_file, Key.Open)
    add_action(menu, "Open &folder of texts…", open_folder)
    add_action(menu, "Open wor&kspace…", bench.prompts.open, "Ctrl+Shift+O")
    recent = menu.addMenu("Open &recent")
    menu.aboutToShow.connect(lambda: recent.setEnabled(bool(recent_files())))
    recent.aboutToShow.connect(lambda: list_files(recent, recent_files()))
    list_files(menu.addMenu("Open s&ample"), [sample.path for sample in samples()])
    options = add_action(menu, "&Import options…", lambda: ask_import_options(window, bench.workspace))
    menu.addSeparator()
    saves = [
        add_action(menu, "Save &workspace", bench.prompts.save, Key.Save),
        add_action(menu, "Sa&ve workspace as…", bench.prompts.save_as, "Ctrl+Shift+S"),
        add_action(menu, "Save a copy for s&haring…", bench.prompts.save_for_sharing),
        add_action(menu, "Save &data as…", bench.save_data),
    ]
    for tab in bench.tabs.values():
        menu.addSeparator()
        menu.addActions(tab.file_actions())
    menu.addSeparator()
    add_action(menu, "&Quit", window.close, "Ctrl+Q")
    call_and_watch(menu, enable, document)


def _fill_edit(menu: QMenu, window: Frame, bench: Workbench) -> None:
    workspace = bench.workspace
    document = workspace.document

    def paste() -> None:
        copied = QGuiApplication.clipboard().mimeData()
        if copied and (files := dropped_files(copied)):
            window.open_files(files)
        elif copied and "\n" in copied.text().strip():
            document.paste(copied.text())
        else:
            workspace.report(UserError("The clipboard holds no table: copy some rows of a spreadsheet first"))

    def enable() -> None:
        undo.setEnabled(bool(document.value and document.value.earlier))
        redo.setEnabled(bool(document.value and document.value.later))
        clear.setEnabled(len(workspace.selection.value) > 0)

    undo = add_action(menu, "&Undo", document.undo, Key.Undo)
    redo = add_action(menu, "&Redo", document.redo, Key.Redo)
    menu.addSeparator()
    add_action(menu, "&Paste as data", paste, Key.Paste)
    clear = add_action(menu, "Select &no rows", lambda: workspace.selection.set(Selection()), "Ctrl+Shift+A")
    menu.addSeparator()
    add_action(menu, "&Stop all work", workspace.jobs.stop, "Esc")
    call_and_watch(menu, enable, document, workspace.selection)


def _fill_view(menu: QMenu, bench: Workbench) -> None:
    for number, title in enumerate(bench.tabs, 1):
        add_action(menu, title, partial(bench.show_tab, title), f"Ctrl+{number}")
    menu.addSeparator()
    add_action(menu, "&Fill the window with this view", bench.fill_window, "F11")
    sizes = QActionGroup(of_text := menu.addMenu("&Text size"))
    for percent in TEXT_SIZES:
        action = sizes.addAction(add_action(of_text, f"{percent} %", partial(set_text_size, percent)))
        action.setCheckable(True)
        action.setChecked(percent == round(100 * theme.text_scale()))
    menu.addSeparator()
    group = QActionGroup(menu)
    for name, text in (("system", "Colours of the &system"), ("light", "&Light"), ("dark", "&Dark")):
        action = add_action(menu, text, partial(theme.choose, name))
        action.setCheckable(True)
        action.setChecked(name == QSettings().value("colours", "system"))
        group.addAction(action)


def _about(window: Frame) -> None:
    QMessageBox.about(
        window, "About Fantail", f"Fantail {__version__}\nA data-mining explorer that shows its working."
    )
