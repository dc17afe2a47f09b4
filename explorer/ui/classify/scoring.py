"""The controls for the score, the class of interest and the threshold."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QMenu, QWidget

from explorer.core.errors import OptionError
from explorer.evaluation.scores.ranking import SCORES, scores_for
from explorer.evaluation.scores.scoring import BEST_F1, LEAST_COST, Scoring
from explorer.evaluation.scores.threshold_choice import USUAL_THRESHOLD
from explorer.ui.widgets.controls import STRETCH, ComboBox, column, label, menu_button, row, tooltip
from explorer.ui.widgets.panel import call_and_watch
from explorer.workspace.workspace import Workspace

_TYPED = "typed"
_THRESHOLDS = {
    "": "None",
    _TYPED: "This value",
    BEST_F1: "Best F1",
    LEAST_COST: "Least cost",
}


class ListedScoresMenu(QMenu):
    """Ticks the scores that get a column of their own in the list of runs."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("More &scores", parent)
        self._state = workspace.classify
        for name, score in SCORES.items():
            action = self.addAction(score.title)
            action.setCheckable(True)
            action.setData(name)
            action.triggered.connect(self._take_ticks)
        call_and_watch(self, self._show, self._state.listed_scores, self._state.costs, workspace.document)

    def _show(self) -> None:
        target, listed = self._state.target, self._state.listed_scores.value
        suitable = scores_for(target, bool(self._state.costs.value)) if target else []
        for action in self.actions():
            action.setChecked(action.data() in listed)
            action.setVisible(action.data() in (*suitable, *listed))

    def _take_ticks(self) -> None:
        self._state.listed_scores.set(tuple(action.data() for action in self.actions() if action.isChecked()))


class ScoringForm(QWidget):
    """It offers only what suits the class of the open data."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._state = state = workspace.classify
        self._score_names: list[str] = []
        self._labels: list[str] = []
        self.score, self.positive, self.threshold = (
            ComboBox(each.label, letters=6) for each in Scoring.parameters()
        )
        self.number = QLineEdit(str(USUAL_THRESHOLD))
        self.number.setAccessibleName("Value of the threshold")
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("0.0001") + 12)
        self.number.editingFinished.connect(self._edited)
        self.error = label(role="error", wrap=True)
        self.listed = ListedScoresMenu(workspace, self)
        self._form = QFormLayout()
        fields = (row(self.score), row(self.positive), row(self.threshold, self.number, grow=self.threshold))
        boxes = (self.score, self.positive, self.threshold)
        for declared, field, box in zip(Scoring.parameters(), fields, boxes, strict=True):
            self._form.addRow(label(declared.label), field)
            box.setToolTip(tooltip(declared.help))
            box.activated.connect(self._edited)
        more = menu_button("More scores in the list", self.listed, "link")
        self.setLayout(column(self._form, self.error, row(more, STRETCH)))
        call_and_watch(self, self._show, state.scoring, state.costs, workspace.document)

    def _show(self) -> None:
        scoring, target, has_costs = (
            self._state.scoring.value,
            self._state.target,
            bool(self._state.costs.value),
        )
        suitable = scores_for(target, has_costs) if target else ["accuracy"]
        usual = "cost" if "cost" in suitable else suitable[0]
        chosen = scoring.score or usual
        names = list(dict.fromkeys([*suitable, chosen]))
        self.score.set_items([SCORES[name].title for name in names], names.index(chosen))
        self._score_names = ["" if name == usual else name for name in names]

        labels = target.labels if target and target.is_nominal else ()
        self._labels = list(dict.fromkeys(["", *labels, scoring.positive]))
        automatic = "The rarer" if len(labels) <= 2 else "The rarest" if scoring.threshold else "All alike"
        self.positive.set_items([automatic, *self._labels[1:]], self._labels.index(scoring.positive))

        rule = scoring.threshold if scoring.threshold in _THRESHOLDS else _TYPED
        self.threshold.set_items(list(_THRESHOLDS.values()), list(_THRESHOLDS).index(rule))
        if rule == _TYPED:
            self.number.setText(scoring.threshold)
        for place in (1, 2):
            self._form.setRowVisible(place, bool(labels))
        self.number.setVisible(rule == _TYPED)
        self.error.hide()

    def _edited(self) -> None:
        rule = list(_THRESHOLDS)[self.threshold.currentIndex()]
        self.number.setVisible(rule == _TYPED)
        try:
            scoring = Scoring(
                self._score_names[self.score.currentIndex()],
                self._labels[self.positive.currentIndex()],
                self.number.text().strip().replace(",", ".") if rule == _TYPED else rule,
            )
        except OptionError:
            self.error.setText("The threshold is a probability: type a number from 0 to 1.")
            self.error.show()
            return
        self.error.hide()
        self._state.choose_scoring(scoring)
