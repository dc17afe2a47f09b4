"""The banner that offers, in one click, to learn from data whose only input is text."""

from collections.abc import Callable

from explorer.data.dataset import Dataset
from explorer.filters.recipe import Recipe
from explorer.ui.widgets.banner import Banner
from explorer.ui.widgets.panel import watch
from explorer.workspace.text_offer import TextOffer, text_offer
from explorer.workspace.workspace import Workspace

LEARN_FROM_WORDS = "Learn from the words"


class TextOfferBanner(Banner):
    def __init__(self, workspace: Workspace, show_classify: Callable[[], object]) -> None:
        super().__init__()
        self._workspace, self._show_classify = workspace, show_classify
        self._declined: Dataset | None = None
        self._accepted: tuple[Recipe, TextOffer] | None = None
        """The recipe that is being applied after a click. The learner is run once it is in place."""
        watch(self, workspace.document, self._follow_data)

    def _follow_data(self) -> None:
        current, jobs = self._workspace.document.value, self._workspace.jobs
        accepted, self._accepted = self._accepted, None
        self.hide()
        jobs.drop(LEARN_FROM_WORDS)
        if current is None or current.source is self._declined:
            return
        self._declined = None
        if accepted and accepted[0] == current.recipe:
            self._run(accepted[1])
        else:
            jobs.latest(LEARN_FROM_WORDS, "Looking for text", lambda _: text_offer(current.data), self._show)

    def _show(self, offer: TextOffer | None) -> None:
        if offer:
            actions = {LEARN_FROM_WORDS: lambda: self._accept(offer), "Dismiss": self._decline}
            self.say(offer.message, "note", actions)

    def _accept(self, offer: TextOffer) -> None:
        document = self._workspace.document
        if current := document.value:
            recipe = Recipe((*current.recipe.steps, *offer.steps))
            self._accepted = recipe, offer
            document.set_recipe(recipe)

    def _run(self, offer: TextOffer) -> None:
        classify = self._workspace.classify
        self._workspace.learner.set(offer.learner)
        classify.views.set(("Words",))
        self._show_classify()
        classify.runner.start()

    def _decline(self) -> None:
        current = self._workspace.document.value
        self._declined = current.source if current else None
        self.hide()
