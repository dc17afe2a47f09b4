"""The Preprocess tab."""

from explorer.ui.widgets.panel import Tab


class PreprocessTab(Tab):
    title = "Preprocess"
