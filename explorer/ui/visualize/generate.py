"""Asking for a generated sample, with a preview."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from explorer.core.progress import Progress
from explorer.data.generated import Generated
from explorer.presentation.plots.cloud import Cloud
from explorer.ui.views.scatter.markers import MAX_MARKERS
from explorer.ui.views.scatter.plot import ScatterPlot
from explorer.ui.widgets.controls import STRETCH, button, column, holder, row
from explorer.ui.widgets.forms.form import ParameterForm
from explorer.workspace.document import OpenData
from explorer.workspace.workspace import Workspace


class GenerateDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Generate a sample")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self.preview = ScatterPlot(workspace)
        self.preview.setMinimumSize(420, 380)
        self.form = ParameterForm()
        self.form.set_configuration(Generated())
        self.form.changed.connect(self._show)
        generate = button("Generate", self._generate, "primary")
        generate.setDefault(True)
        side = holder(column(self.form, STRETCH, row(STRETCH, button("Cancel", self.reject), generate)))
        side.setFixedWidth(240)
        self.setLayout(row(side, self.preview, margin=12, spacing=12, grow=self.preview))
        self._show(Generated())
        generate.setFocus()

    def _show(self, sample: Generated) -> None:
        self._sample = sample
        data = sample.replace(rows=min(sample.rows, MAX_MARKERS)).dataset()
        self.preview.show_cloud(Cloud.of(data, x=0, y=1, colour=2), is_linked=False)

    def _generate(self) -> None:
        if not self.form.error.isHidden():
            return
        sample = self._sample

        def work(progress: Progress) -> OpenData:
            data = sample.dataset()
            return OpenData(data, data)

        self._workspace.document.load("Generating the sample", work)
        self.accept()
