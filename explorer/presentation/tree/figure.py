"""Where every box, label and edge of a tree goes. Lengths are in pixels at a zoom of 1."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.presentation.tree.cards import Card, Cards, Ruler
from explorer.presentation.tree.layout import tidy_positions
from explorer.presentation.tree.outline import Folding, Outline, outline
from explorer.presentation.tree.source import Source

BOX_HEIGHT = 42
LABEL_HEIGHT = 18
PADDING = 7
MARGIN = 12
THICKEST_EDGE = 14
LEGIBLE = 0.72
"""The least zoom at which a tree is cut to fit; a whole tree may be drawn as small as BARELY_LEGIBLE."""
BARELY_LEGIBLE = 0.62
LARGEST_FIT = 1.45
MOST_MEASURED = 1500
"""In a figure of more items, all have the widths of the widest in a sample."""
_NARROWEST_BOX = 46
_LONGEST_TEXT = "n" * 30
"""A title or label that is wider than this in the same font is cut short."""
_BETWEEN_NEIGHBOURS = 9
_BADGE_ROOM = 16
_MOST_SLACK = 44
_SAMPLE = 200
_MOST_ON_A_SCREEN = 400


class Rulers(NamedTuple):
    title: Ruler
    plain: Ruler


class Room(NamedTuple):
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Figure:
    """An edge runs from `start` to `end`, where its label begins. The label stands against the box."""

    cards: Cards
    outline: Outline
    depth: int
    is_sideways: bool
    boxes: Floats
    """Indexed [item, side]: left, top, right, bottom. So are `labels`."""
    labels: Floats
    start: Floats
    """Indexed [item, axis]. So are the next three."""
    fork: Floats
    """An edge curves only between `fork` and `bend`, in the gap between levels, so that it crosses no box."""
    bend: Floats
    end: Floats
    thickness: Floats
    size: Room

    @property
    def source(self) -> Source:
        return self.cards.source

    def card(self, item: int) -> Card:
        return self.cards.of(self.outline.nodes(item))

    @cached_property
    def centres(self) -> Floats:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @cached_property
    def reaches(self) -> Floats:
        """Indexed [side, item]: around all that is drawn for an item, with its edge and badges."""
        low = np.minimum(np.minimum(self.boxes, self.labels)[:, :2], self.start) - THICKEST_EDGE
        high = np.maximum(np.maximum(self.boxes, self.labels)[:, 2:], self.start) + 3 * _BADGE_ROOM
        return np.ascontiguousarray(np.hstack([low, high]).T)

    def zoom_to_fit(self, room: Room) -> float:
        return min(room.width / self.size.width, room.height / self.size.height)


def arrange(
    cards: Cards,
    folding: Folding,
    depth: int,
    sideways: bool,
    rulers: Rulers,
    revealed: Iterable[int] = (),
    room: Room | None = None,
) -> Figure:
    """Where a figure's breadth decides its zoom in the room, its levels move apart into the space left."""
    shown = outline(cards.source, folding, depth, revealed)
    widths = _widths(cards, shown, rulers)
    figure = _placed(cards, shown, depth, sideways, *widths)
    if room is None:
        return figure
    along, zoom = int(not sideways), min(max(figure.zoom_to_fit(room), BARELY_LEGIBLE), LARGEST_FIT)
    slack = (0.94 * room[along] / zoom - figure.size[along]) / max(shown.depth[-1], 1)
    return _placed(cards, shown, depth, sideways, *widths, min(slack, _MOST_SLACK)) if slack > 1 else figure


def most_legible(
    cards: Cards, folding: Folding, sideways: bool | None, rulers: Rulers, room: Room, progress: Progress
) -> tuple[int, bool]:
    """The depth, and if need be the direction, at which the most can be read in this room."""
    deepest = len(cards.source.tree.levels) - 1
    untouched = Folding(folds_leaves=folding.folds_leaves)  # or opening one branch would close the others
    directions = [False, True] if sideways is None else [sideways]

    def zooms(depth: int) -> dict[bool, float]:
        progress.check()
        shown = outline(cards.source, untouched, depth)
        if len(shown) > _MOST_ON_A_SCREEN:
            return dict.fromkeys(directions, 0.0)
        widths = _widths(cards, shown, rulers)
        return {way: _placed(cards, shown, depth, way, *widths).zoom_to_fit(room) for way in directions}

    def better(fits: dict[bool, float]) -> bool:
        """Top-down is what books show, so sideways must be clearly larger."""
        return max(fits, key=lambda way: min(fits[way], 1) * (0.85 if way else 1))

    if folding.depth is not None:
        return folding.depth, better(zooms(folding.depth)) if sideways is None else sideways
    if (whole := zooms(deepest))[way := better(whole)] >= BARELY_LEGIBLE:
        return deepest, way
    best = 1, better(zooms(1))
    for depth in range(2, deepest):
        if not (legible := {way: zoom for way, zoom in zooms(depth).items() if zoom >= LEGIBLE}):
            break
        best = depth, better(legible)
    return best


def _widths(cards: Cards, shown: Outline, rulers: Rulers) -> tuple[Floats, Floats]:
    """Of each item's box, and of its label."""
    is_sampled = len(shown) > MOST_MEASURED
    items = np.linspace(0, len(shown) - 1, _SAMPLE).astype(int).tolist() if is_sampled else range(len(shown))
    title, plain = (ruler.measure for ruler in rulers)
    written = [cards.of(shown.nodes(item)) for item in items]
    texts = np.minimum([max(title(card.title), plain(card.counts)) for card in written], title(_LONGEST_TEXT))
    boxes = np.maximum(texts + 2 * PADDING, _NARROWEST_BOX)
    labels = np.minimum([plain(card.label) for card in written], plain(_LONGEST_TEXT)) + 2.0
    if is_sampled:
        return np.full(len(shown), boxes.max()), np.full(len(shown), labels.max())
    return boxes.astype(np.float64), labels


def _placed(
    cards: Cards, shown: Outline, depth: int, sideways: bool, box: Floats, label: Floats, slack: float = 0
) -> Figure:
    """Worked out across the levels and along the tree, and only then turned into x and y."""
    count, parent = len(shown), np.maximum(shown.parent, 0)
    box_height, label_height = np.full(count, float(BOX_HEIGHT)), np.full(count, float(LABEL_HEIGHT))
    box_across, box_along = (box_height, box) if sideways else (box, box_height)
    label_across, label_along = (label_height, label + 6) if sideways else (label, label_height)
    breadth = np.maximum(box_across, label_across)
    across = tidy_positions(shown.parent, breadth + _BETWEEN_NEIGHBOURS)
    across += MARGIN - (across - breadth / 2).min()

    stream = np.where(np.arange(count) > 0, THICKEST_EDGE * shown.weight / max(shown.weight[0], 1e-300), 0)
    firsts = np.flatnonzero(np.diff(shown.depth, prepend=-1))
    swings, thickest, label_room, box_room = (
        np.maximum.reduceat(each, firsts)
        for each in (np.abs(across - across[parent]), stream, label_along, box_along)
    )
    gaps = np.minimum((20 if sideways else 15) + 0.06 * swings + thickest, 120) + slack
    gaps[0] = label_room[0] = 0
    box_start = (MARGIN + np.cumsum(gaps + label_room + box_room) - box_room)[shown.depth]

    # Edges leave their parent side by side, like the streams of a river.
    before = np.cumsum(stream) - stream
    eldest = np.searchsorted(shown.parent, shown.parent)
    offset = before - before[eldest] + stream / 2 - np.bincount(parent, stream)[parent] / 2

    def points(over: Floats, along: Floats) -> Floats:
        return np.column_stack((along, over) if sideways else (over, along))

    def rectangles(wide: Floats, begin: Floats, long: Floats) -> Floats:
        return np.hstack([points(across - wide / 2, begin), points(across + wide / 2, begin + long)])

    label_along = label_along * (np.arange(count) > 0)
    boxes = rectangles(box_across, box_start, box_along)
    labels = rectangles(label_across, box_start - label_along, label_along)
    far = np.maximum(boxes, labels)[:, 2:]
    far[:, int(not sideways)] += (shown.hidden > 0) * _BADGE_ROOM * (2.5 if sideways else 1)
    return Figure(
        cards,
        shown,
        depth,
        sideways,
        boxes,
        labels,
        start=points(across[parent] + offset, (box_start + box_along)[parent]),
        fork=points(across[parent] + offset, (box_start + box_room[shown.depth])[parent]),
        bend=points(across, box_start - label_room[shown.depth]),
        end=points(across, box_start - label_along),
        thickness=stream,
        size=Room(*(far.max(axis=0) + MARGIN).tolist()),
    )
