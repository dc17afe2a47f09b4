"""Links for a learner that cannot take the class: they change the class's type, or the learner."""

import numpy as np
from PySide6.QtWidgets import QWidget

from explorer.data.dataset import Dataset
from explorer.filters.edits.retype import Retype
from explorer.learners.base import Learner
from explorer.learners.nearest import nearest_learner
from explorer.ui.widgets.controls import STRETCH, button, row, shortened, without_mnemonics
from explorer.ui.widgets.panel import call_and_watch
from explorer.workspace.workspace import Workspace

_MAX_LABELS = 30
"""With more distinct numbers, the class is surely a quantity."""
_SAMPLE_ROWS = 10_000


class ClassRemedies(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._class_name, self._nearest = "", workspace.learner.value
        self._retype = button("", self._make_nominal, "link")
        self._switch = button("", lambda: workspace.learner.set(self._nearest), "link")
        layout = row(self._retype, self._switch, STRETCH, spacing=12)
        layout.setContentsMargins(8, 0, 8, 6)
        self.setLayout(layout)
        call_and_watch(self, self._refresh, workspace.classify.runner.notice, workspace.document)

    def _refresh(self) -> None:
        current, learner = self._workspace.document.value, self._workspace.learner.value
        is_refused = self._workspace.classify.runner.notice.value.is_refusal
        if not (is_refused and current and current.data.schema.class_index is not None):
            self.hide()
            return
        target = current.data.schema.class_attribute
        is_text = target.kind == "string"
        self._class_name, self._nearest = (
            target.name,
            learner if is_text else nearest_learner(learner, target),
        )
        can_switch = self._nearest != learner
        can_retype = is_text or (can_switch and target.is_numeric and _has_few_values(current.data))
        self._retype.setText(without_mnemonics(f"Make {shortened(target.name, 30)} nominal"))
        self._retype.setVisible(can_retype)
        self._switch.setText(f"Use {_changed_name(learner, self._nearest)}")
        self._switch.setVisible(can_switch)
        self.setVisible(can_retype or can_switch)

    def _make_nominal(self) -> None:
        self._workspace.document.add_step(Retype((self._class_name,), kind="nominal"))


def _has_few_values(data: Dataset) -> bool:
    sample = data.take(slice(None, None, len(data) // _SAMPLE_ROWS + 1))
    return len(np.unique(sample.target)) <= _MAX_LABELS


def _changed_name(old: Learner, new: Learner) -> str:
    """The new learner's name or, if only a learner within it is new, that one's too."""
    inner = [
        value
        for field, value in new.values().items()
        if type(old) is type(new) and value != getattr(old, field)
    ]
    return " with ".join(learner.scheme_name() for learner in (new, *inner))
