"""The state of a tab that fits a scheme to all the data after the recipe, with no test set."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, cast

from explorer.core.parameters import Configurable
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.learners.unsupervised import Unsupervised
from explorer.workspace.history import Result, Setup
from explorer.workspace.observed import Observed
from explorer.workspace.runner import Runner
from explorer.workspace.shared_state import SharedState


class UnsupervisedState(Generic[Result]):
    def __init__(
        self,
        workspace: SharedState,
        scheme: Configurable,
        views: tuple[str, ...],
        fit: Callable[[Setup, Dataset, Progress], Result],
        conditions: Sequence[Observed[Any]] = (),
    ) -> None:
        """`fit` runs on a worker, and is given the data after the setup's recipe."""
        self.scheme: Observed[Any] = Observed(scheme)
        self.views = Observed(views)
        """The title of the view in each pane."""
        self._workspace, self._document, self._fit = workspace, workspace.document, fit
        self.runner: Runner[Result] = Runner(
            workspace.jobs, workspace.document, workspace.problem, (self.scheme, *conditions), self._perform
        )
        self.history = self.runner.history

    def refusal(self, scheme: type[Configurable]) -> str | None:
        """Why a scheme does not suit the open data."""
        current = self._document.value
        return cast(Unsupervised[Any], scheme()).refusal(current.data) if current else None

    def prepared(self, setup: Setup, progress: Progress) -> Dataset:
        """The data after the setup's recipe. The open data is reused if it is the same."""
        current = self._document.value
        if current and current.source is setup.source and current.recipe == setup.recipe:
            return current.data
        return setup.recipe.fit(setup.source, progress).data

    def _perform(self, setup: Setup, earlier: Result | None, progress: Progress) -> Result:
        preparing, fitting = progress.split([1, 19])
        return self._fit(setup, self.prepared(setup, preparing), fitting)
