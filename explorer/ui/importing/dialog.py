from pathlib import Path

from PySide6.QtWidgets import QWidget

from explorer.workspace.workspace import Workspace


def ask_import_options(parent: QWidget, workspace: Workspace, path: Path | None = None) -> None:
    """For a file that could not be read or, with no path, for the open data."""
    raise NotImplementedError
