"""The views of each tab that runs schemes, in the order in which they are listed.

To add a view, write a subclass of `Panel` and name it here. The class gives its own `title` and, where
the defaults do not fit, `applies_to`, `picture` and `in_report`.
"""

import pkgutil

from explorer.ui.widgets.panel import Panel

VIEWS = {
    "Classify": (
        "explorer.ui.classify.view.ReportView",
        "explorer.ui.views.tree.view.TreeView",
        "explorer.ui.classify.rules.RulesView",
        "explorer.ui.views.network.view.NetworkView",
        "explorer.ui.views.scatter.boundary_view.BoundaryView",
        "explorer.ui.views.working.view.WorkingView",
        "explorer.ui.classify.explain.view.ExplainView",
        "explorer.ui.classify.words.view.WordsView",
        "explorer.ui.classify.errors.ErrorsView",
        "explorer.ui.classify.curves.CurvesView",
        "explorer.ui.classify.sweep.ClassifySweepView",
        "explorer.ui.classify.predict.view.PredictView",
    ),
    "Cluster": (
        "explorer.ui.cluster.views.ReportView",
        "explorer.ui.cluster.views.ProfilesView",
        "explorer.ui.cluster.dendrogram.DendrogramView",
        "explorer.ui.cluster.plot.PlotView",
        "explorer.ui.cluster.silhouettes.SilhouetteView",
        "explorer.ui.cluster.views.WorkingView",
        "explorer.ui.cluster.sweep.ClusterSweepView",
    ),
    "Associate": (
        "explorer.ui.associate.listing.ListingView",
        "explorer.ui.associate.views.PlotView",
        "explorer.ui.associate.views.RowsView",
        "explorer.ui.associate.views.ReportView",
    ),
    "Select attributes": (
        "explorer.ui.select.views.AttributesView",
        "explorer.ui.select.views.ReportView",
        "explorer.ui.select.views.SearchView",
    ),
}


def view_classes(tab: str) -> list[type[Panel]]:
    return [pkgutil.resolve_name(name) for name in VIEWS[tab]]
