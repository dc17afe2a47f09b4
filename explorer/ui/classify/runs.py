"""The list of runs, with a verdict on whether one really beats another."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QMenu

from explorer.core.progress import Progress
from explorer.core.text.number_format import percent
from explorer.evaluation.run import Run
from explorer.evaluation.scores.ranking import ACCURACY
from explorer.ui.widgets.controls import button, set_reason
from explorer.ui.widgets.runs.history import DATA, NUMBER, TIME, RunColumn, data_text
from explorer.ui.widgets.runs.run_list import FIRST_HINT, RunList
from explorer.workspace.history import Entry
from explorer.workspace.tabs.classify import Outcome, ranked
from explorer.workspace.workspace import Workspace


def _run_only(read: Callable[[Run], Any], otherwise: Any = "") -> Callable[[Entry[Outcome]], Any]:
    """Apply `read` to a run. A model from a file has not been tested, so it gives `otherwise`."""
    return lambda entry: read(entry.result) if isinstance(entry.result, Run) else otherwise


def _learner_text(entry: Entry[Outcome]) -> str:
    return entry.result.learner.spec if isinstance(entry.result, Run) else entry.result.title


def _data_text(entry: Entry[Outcome]) -> str:
    return data_text(entry) if isinstance(entry.result, Run) else entry.result.path.name


def _test_text(run: Run) -> str:
    costs = [f"costs {run.costs.matrix}"] if run.costs else []
    return ", ".join([run.protocol.caption, *costs, *(["least cost"] if run.costs.least_cost else [])])


def _score_text(run: Run) -> str:
    text = run.criterion.text
    if run.criterion == ACCURACY and run.spread is not None:
        return f"{text(run.score).removesuffix(' %')} ± {percent(run.spread)}"
    score = text(run.score) + ("" if run.spread is None else f" ± {text(run.spread)}")
    if run.criterion == ACCURACY:
        return score
    return f"{'RMSE' if run.is_numeric else 'cost'} {score}"


def _size(entry: Entry[Outcome]) -> int | None:
    size = entry.result.core_model.size
    return size.number if size else None


_COLUMNS = (
    NUMBER,
    RunColumn("Learner", 2.4, _learner_text, help="With the options that differ from its defaults"),
    DATA._replace(text=_data_text),
    RunColumn("Test", 1.7, _run_only(_test_text, "saved model")),
    RunColumn(
        "Score", 1.5, _run_only(_score_text), _run_only(lambda run: run.score, None),
        "With its standard deviation over the folds",
    ),
    RunColumn("Size", 1.5, lambda entry: str(entry.result.core_model.size or ""), _size),
    TIME,
)  # fmt: skip


class RunsPanel(RunList):
    def __init__(self, workspace: Workspace, exports: QMenu) -> None:
        self._state, self._history = workspace.classify, workspace.classify.history
        self.try_all = button("Try all learners", self._state.try_all_learners, "link")
        super().__init__(workspace, self._state.runner, _COLUMNS, exports, self.try_all)
        self.follow(self._enable, workspace.document)
        self.follow(self._compare, self._history.entries, self._history.shown, self._history.chosen)

    def _enable(self) -> None:
        reason = None if self.workspace.document.value else "Open some data first"
        set_reason(self.try_all, reason, "Run every learner that suits the data, with its defaults")

    def _compare(self) -> None:
        """Compare the best two selected runs, or else the shown run and the best other one."""
        shown, chosen = self._history.shown.value, self._history.chosen.value
        if shown and shown not in self._history.entries.value:
            return  # its successor is about to be shown
        if chosen or not shown:
            pair = ranked(chosen)[:2]
        else:
            pair = [*ranked([shown]), *ranked(self._state.rivals(shown))[:1]]
        self.drop_work()
        if len(pair) < 2:
            hints = (FIRST_HINT, "Select two runs to compare them.")
            self.verdict.setText(hints[len(self._history.entries.value) > 1])
            return

        def work(progress: Progress) -> str:
            from explorer.evaluation.comparison import compare  # imported late, as it loads SciPy

            (one, first), (other, second) = pair
            return compare(first, second, (_name(one), _name(other))).words

        self.compute("Comparing runs", work, self.verdict.setText, failed=self.verdict.setText)


def _name(entry: Entry[Outcome]) -> str:
    return f"{entry.name} ({entry.setup.scheme.spec})" if entry.setup else entry.name
