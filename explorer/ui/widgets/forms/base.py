"""What a field needs to know of a form that it holds."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.core.parameters import Configurable


class Form(QWidget):
    changed = Signal(object)
    """The user made a new, legal configuration. An illegal one is explained in place instead."""

    configuration: Configurable | None = None
    """The last valid configuration."""

    def set_configuration(self, configuration: Configurable) -> None:
        """Show a configuration without a signal."""
        raise NotImplementedError
