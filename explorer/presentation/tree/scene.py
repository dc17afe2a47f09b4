"""From all that the user has asked for to all that the tree viewer paints, in one job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.data.selection import Selection
from explorer.presentation.tree.cards import Cards
from explorer.presentation.tree.figure import Figure, Room, Rulers, arrange, most_legible
from explorer.presentation.tree.outline import Folding
from explorer.presentation.tree.source import Choice, find_tree
from explorer.presentation.tree.tracing import flow, path_nodes

_MOST_NODES_IN_A_PICTURE = 400


class Request(NamedTuple):
    choice: Choice
    folding: Folding
    """Its nodes are those of the scene before."""
    rulers: Rulers
    room: Room
    sideways: bool | None = None
    """None for whichever way shows more."""
    held_depth: int | None = None
    """The depth to keep while the user is zoomed in, though another would fit better."""
    row: Dataset | None = None
    selection: Selection | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    figure: Figure
    folding: Folding
    lit: Floats | None = None
    """For each item, the share of the chosen row, or the number of selected rows, that reaches it."""
    path: Sequence[int] = ()
    """The nodes that the chosen row visits. The leaf that gets most of it is last."""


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
            cards, folding, request.sideways, request.rulers, request.room, progress
        )
    rows, data = request.row, request.choice.subject.data
    if rows is None and request.selection and data is not None:
        rows = data.take(request.selection.among(data.row_ids))
    rows = source.prepared(rows, progress) if rows else None
    path = path_nodes(source, rows) if rows and request.row else []
    figure = arrange(cards, folding, depth, sideways, request.rulers, path, request.room)
    lit = flow(source, figure.outline, rows, progress) if rows else None
    return Scene(figure, folding, lit, path)


def for_export(scene: Scene, rulers: Rulers) -> Scene:
    """A picture is not bound by the window, so of a modest tree it omits only what the user has hidden."""
    figure, tree = scene.figure, scene.figure.source.tree
    if scene.folding.depth is not None or scene.lit is not None or len(tree) > _MOST_NODES_IN_A_PICTURE:
        return scene
    return Scene(
        arrange(figure.cards, scene.folding, len(tree.levels), figure.is_sideways, rulers), scene.folding
    )
