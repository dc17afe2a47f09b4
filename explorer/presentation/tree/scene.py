"""One job that turns the user's choices into everything that the tree viewer paints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.evaluation.stability import Regrown
from explorer.presentation.tree.cards import Cards
from explorer.presentation.tree.figure import Extent, Figure, FontWidths, arrange, most_legible
from explorer.presentation.tree.outline import Folding
from explorer.presentation.tree.recurrence import Recurrence
from explorer.presentation.tree.source import Choice, find_tree
from explorer.presentation.tree.tracing import flow, path_nodes

_MAX_NODES_IN_A_PICTURE = 400


class Request(NamedTuple):
    choice: Choice
    folding: Folding
    """Its node numbers are those of the previous scene."""
    letter_widths: FontWidths
    viewport: Extent
    sideways: bool | None = None
    """None for whichever way shows more."""
    held_depth: int | None = None
    """The depth to keep while the user is zoomed in, though another would fit better."""
    row: Dataset | None = None
    selection: Selection | None = None
    regrown: Regrown | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    figure: Figure
    folding: Folding
    reached: Floats | None = None
    """For each item, the share of the chosen row, or the number of selected rows, that reaches it."""
    path: Sequence[int] = ()
    """The nodes that the chosen row visits. The leaf that gets most of it is last."""
    recurrence: Recurrence | None = None


def compose(request: Request, before: Scene | None, progress: Progress) -> Scene | None:
    earlier, folding = before.figure.source if before else None, request.folding
    if not (source := find_tree(request.choice, earlier, progress)):
        return None
    cards = before.figure.cards if before and source is earlier else Cards(source)
    if earlier and source is not earlier:
        folding = folding.carried(earlier, source)
    if folding.depth is None and request.held_depth is not None and request.sideways is not None:
        depth, sideways = request.held_depth, request.sideways
    else:
        depth, sideways = most_legible(
            cards, folding, request.sideways, request.letter_widths, request.viewport, progress
        )
    rows, data = request.row, request.choice.shown.data
    if rows is None and request.selection and data is not None:
        rows = data.take(request.selection.among(data.row_ids))
    rows = source.prepared(rows, progress) if rows else None
    path = path_nodes(source, rows) if rows and request.row else []
    figure = arrange(cards, folding, depth, sideways, request.letter_widths, path, request.viewport)
    reached = flow(source, figure.outline, rows, progress) if rows else None
    recurrence = before.recurrence if before and source is earlier else None
    if recurrence is None or recurrence.regrown is not request.regrown:
        recurrence = Recurrence.of(source.drawn, request.regrown, progress) if request.regrown else None
    return Scene(figure, folding, reached, path, recurrence)


def for_export(scene: Scene, letter_widths: FontWidths) -> Scene:
    """An exported picture can be any size, so a small tree shows every level that the user has not hidden."""
    figure, tree = scene.figure, scene.figure.source.tree
    if scene.folding.depth is not None or scene.reached is not None or len(tree) > _MAX_NODES_IN_A_PICTURE:
        return scene
    return Scene(
        arrange(figure.cards, scene.folding, len(tree.levels), figure.is_sideways, letter_widths),
        scene.folding,
        recurrence=scene.recurrence,
    )
