"""The Classify tab."""

from explorer.ui.widgets.panel import Tab


class ClassifyTab(Tab):
    title = "Classify"
