"""The state of the Select attributes tab: its settings and its runs."""

from typing import cast

from explorer.core.progress import Progress
from explorer.core.text.shell_quoting import shell_line
from explorer.data.dataset import Dataset
from explorer.evaluation.selection.run import SelectionMode, SelectionRun
from explorer.filters.selection.best_first import BestFirst
from explorer.filters.selection.choice import are_matching
from explorer.filters.selection.evaluators import CFS, Evaluator, InfoGain
from explorer.filters.selection.ranker import Ranker
from explorer.filters.selection.subset_search import Search
from explorer.workspace.history import Setup
from explorer.workspace.observed import Observed
from explorer.workspace.shared_state import SharedState
from explorer.workspace.tabs.unsupervised import UnsupervisedState


class SelectState(UnsupervisedState[SelectionRun]):
    """The scheme is the evaluator."""

    def __init__(self, workspace: SharedState) -> None:
        self.search: Observed[Search] = Observed(BestFirst())
        self.mode = Observed(SelectionMode())
        super().__init__(workspace, CFS(), ("Attributes", "Output"), _select, (self.search, self.mode))
        self._other_evaluator: Evaluator = InfoGain()
        self._other_search: Search = Ranker()
        """What each setting was when it last had to give way. It comes back with its options."""

    @property
    def run(self) -> SelectionRun | None:
        """The run that is shown."""
        return self.history.shown.value.result if self.history.shown.value else None

    def choose_evaluator(self, evaluator: Evaluator) -> None:
        """Scores can only be ranked, and subsets only searched. So the search may change too."""
        search = self.search.value
        if not are_matching(evaluator, search):
            search = next(
                s for s in (self._other_search, Ranker(), BestFirst()) if are_matching(evaluator, s)
            )
        self._choose(evaluator, search)

    def choose_search(self, search: Search) -> None:
        evaluator = self.scheme.value
        if not are_matching(evaluator, search):
            evaluator = next(e for e in (self._other_evaluator, InfoGain(), CFS()) if are_matching(e, search))
        self._choose(evaluator, search)

    def _choose(self, evaluator: Evaluator, search: Search) -> None:
        if not are_matching(evaluator, self.search.value):
            self._other_evaluator, self._other_search = self.scheme.value, self.search.value
        self.runner.set_together((evaluator, search, self.mode.value))

    def add_to_recipe(self) -> None:
        """The step is the way of selecting and not its result, so that no test row helps to choose."""
        if run := self.run:
            self._document.add_step(run.step)


def settings_of(setup: Setup) -> tuple[Evaluator, Search, SelectionMode]:
    return cast(tuple[Evaluator, Search, SelectionMode], (setup.scheme, *setup.conditions))


def command_line(setup: Setup) -> str:
    evaluator, search, mode = settings_of(setup)
    folds = [("--folds", str(mode.folds)), ("--seed", str(mode.seed))] if mode.in_folds else []
    return shell_line(
        setup.origin.words("select", evaluator, [("--search", search.spec), *folds], "--evaluator")
    )


def python_script(setup: Setup) -> str:
    evaluator, search, mode = settings_of(setup)
    extras = f", folds={mode.folds}, seed={mode.seed}" * mode.in_folds + ", recipe=recipe" * bool(
        setup.recipe.steps
    )
    selecting = f"run = explorer.select(data, {evaluator.spec!r}, {search.spec!r}{extras})"
    return setup.origin.script(None, {}, f"{selecting}\nprint(explorer.selection_report(run))")


def _select(setup: Setup, data: Dataset, progress: Progress) -> SelectionRun:
    return SelectionRun.of(*settings_of(setup), setup.recipe, data, progress)
