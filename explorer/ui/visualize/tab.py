"""The Visualize tab."""

from explorer.ui.widgets.panel import Tab


class VisualizeTab(Tab):
    title = "Visualize"
