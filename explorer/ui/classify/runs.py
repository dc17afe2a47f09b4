"""The list of runs, with a verdict on whether one really beats another."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QMenu

from explorer.core.progress import Progress
from explorer.core.text.number_format import duration, percent
from explorer.evaluation.run import Run
from explorer.evaluation.scores.ranking import ACCURACY, SCORES, scores_for
from explorer.evaluation.scores.scoring import BEST_F1, LEAST_COST
from explorer.ui.classify.scoring import ListedScoresMenu
from explorer.ui.widgets.controls import button, set_reason
from explorer.ui.widgets.panel import call_and_watch
from explorer.ui.widgets.runs.history import DATA, NUMBER, TIME, RunColumn, data_text
from explorer.ui.widgets.runs.run_list import FIRST_HINT, RunList
from explorer.workspace.history import Entry
from explorer.workspace.tabs.classify import Outcome, ranked
from explorer.workspace.workspace import Workspace


def _run_only(read: Callable[[Run], Any], otherwise: Any = "") -> Callable[[Entry[Outcome]], Any]:
    """Apply `read` to a run. A model from a file has not been tested, so it gives `otherwise`."""
    return lambda entry: read(entry.result) if isinstance(entry.result, Run) else otherwise


def _learner_text(entry: Entry[Outcome]) -> str:
    if not isinstance(run := entry.result, Run):
        return run.title
    threshold = {BEST_F1: "for F1", LEAST_COST: "for cost"}.get(run.scoring.threshold, run.scoring.threshold)
    return f"{run.learner.spec}, threshold {threshold}" if threshold else run.learner.spec


def _data_text(entry: Entry[Outcome]) -> str:
    return data_text(entry) if isinstance(entry.result, Run) else entry.result.path.name


def _test_text(run: Run) -> str:
    costs = [f"costs {run.costs.matrix}"] if run.costs else []
    return ", ".join([run.protocol.caption, *costs, *(["least cost"] if run.costs.least_cost else [])])


def _score_text(run: Run) -> str:
    criterion = run.criterion
    score = criterion.text(run.score)
    if run.spread is not None and criterion.style == "percent":
        score = f"{score.removesuffix(' %')} ± {percent(run.spread)}"
    elif run.spread is not None:
        score = f"{score} ± {criterion.text(run.spread)}"
    return score if criterion == ACCURACY else f"{criterion.title} {score}"


def _score_column(name: str) -> RunColumn:
    """A column for one score. It is empty for a run that has no such score."""

    def value(run: Run) -> float | None:
        # Weka gives errors for a nominal class too, but those are of probabilities.
        is_apt = name in scores_for(run.predictions.target, bool(run.costs))
        return getattr(run, SCORES[name].measure) if is_apt else None

    def text(run: Run) -> str:
        return "" if (score := value(run)) is None else run.criterion_named(name).text(score)

    title = SCORES[name].title
    return RunColumn(title, max(0.9, len(title) / 9), _run_only(text), _run_only(value, None))


def _size(entry: Entry[Outcome]) -> int | None:
    size = entry.result.core_model.size
    return size.number if size else None


_FIRST_COLUMNS = (
    NUMBER,
    RunColumn("Learner", 2.4, _learner_text, help="With the options that differ from its defaults"),
    DATA._replace(text=_data_text),
    RunColumn("Test", 1.7, _run_only(_test_text, "saved model")),
    RunColumn(
        "Score", 1.9, lambda e: _score_text(e.result) if isinstance(e.result, Run) else e.result.score,
        _run_only(lambda run: run.score, None),
        "With its standard deviation over the folds",
    ),
)  # fmt: skip
_LAST_COLUMNS = (
    RunColumn("Size", 1.5, lambda entry: str(entry.result.core_model.size or ""), _size),
    TIME,
)


class RunsPanel(RunList):
    def __init__(self, workspace: Workspace, exports: QMenu) -> None:
        self._state, self._history = workspace.classify, workspace.classify.history
        self.try_all = button("Try all learners", self._state.try_all_learners, "link")
        self.find_best = button("Find the best model", self._state.find_best_model, "link")
        super().__init__(workspace, self._state.runner, _FIRST_COLUMNS, exports, self.find_best, self.try_all)
        self.listed = ListedScoresMenu(workspace, self)
        self.table.insertAction(self.table.remove, self.listed.menuAction())
        call_and_watch(self, self._show_columns, self._state.listed_scores)
        self.follow(self._enable, workspace.document, self._state.protocol, self._state.scoring)
        self.follow(self._compare, self._history.entries, self._history.shown, self._history.chosen)

    def _show_columns(self) -> None:
        scores = map(_score_column, self._state.listed_scores.value)
        self.table.show_columns([*_FIRST_COLUMNS, *scores, *_LAST_COLUMNS])

    def _enable(self) -> None:
        reason = None if self.workspace.document.value else "Open some data first"
        set_reason(self.try_all, reason, "Run every learner that suits the data, with its defaults")
        wait = duration(self._state.wait_for_best_model)
        set_reason(
            self.find_best, reason, f"Try many learners and blend the best. With this test, up to {wait}"
        )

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
