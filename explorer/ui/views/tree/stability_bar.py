"""Below the tree, while its stability is shown: which attributes take the root, and a choice of resample."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.evaluation.stability import RESAMPLES, Regrown, resample
from explorer.presentation.shown_model import ShownModel
from explorer.presentation.tree.recurrence import Recurrence
from explorer.ui.views.resamples import ResampleBar
from explorer.ui.widgets.controls import ElidedLabel, column, named_link, row, rule
from explorer.ui.widgets.panel import Panel

_QUEUE = "stability"


class StabilityBar(QWidget):
    """It grows the trees of the resamples in a job of their own, so the run's tree need not wait for them."""

    changed = Signal()

    def __init__(self, view: Panel) -> None:
        super().__init__()
        self.regrown: Regrown | None = None
        self._view, self._workspace = view, view.workspace
        self._asked: object = None
        """The run whose trees are ready or being grown."""
        self._flipped: tuple[int, ShownModel] | None = None
        self.roots = ElidedLabel()
        self.resamples = ResampleBar(view.workspace)
        close = named_link("✕", partial(view.workspace.shows_stability.set, False), "Hide stability")
        top = row(self.roots, close, grow=self.roots)
        top.setContentsMargins(8, 0, 2, 0)
        self.setLayout(column(rule(), top, self.resamples, spacing=0))
        self.hide()

    def follow_run(self) -> None:
        run = self._workspace.run.value if self._workspace.is_resampling else None
        if run is self._asked:
            return
        self._asked, self.regrown, self._flipped = run, None, None
        self.setVisible(run is not None)
        self.resamples.set_shown(run is not None)
        if run is None:
            self._view.drop_work(_QUEUE)
            return
        title = f"Growing {RESAMPLES} trees on resamples"
        self.roots.setText(f"{title}…")
        work = partial(Regrown.of, run.core_model, run.learner, run.training_data)
        self._view.compute(title, work, self._adopt, _QUEUE, self.roots.setText)

    def model_to_draw(self, own: ShownModel) -> ShownModel:
        """The run's own model, or that of the chosen resample."""
        regrown, number = self.regrown, self._workspace.resample.value
        if regrown is None or number is None:
            return own
        if self._flipped is None or self._flipped[0] != number:
            rows = resample(regrown.data, number)
            self._flipped = number, ShownModel(regrown.models[number - 1], rows, own.is_linked)
        return self._flipped[1]

    def show_recurrence(self, recurrence: Recurrence | None) -> None:
        if recurrence and recurrence.regrown is self.regrown:
            self.roots.setText(recurrence.roots)

    def _adopt(self, regrown: Regrown) -> None:
        self.regrown = regrown
        self.changed.emit()
