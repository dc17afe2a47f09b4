"""The tree viewer."""

from explorer.ui.widgets.panel import Panel


class TreeView(Panel):
    title = "Tree"
