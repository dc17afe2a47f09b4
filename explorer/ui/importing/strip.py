from PySide6.QtWidgets import QWidget

from explorer.workspace.workspace import Workspace


class ReceiptStrip(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
