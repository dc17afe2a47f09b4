"""Where every box, label and edge of a tree goes. Lengths are in pixels at a zoom of 1."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats
from explorer.core.progress import Progress
from explorer.presentation.tree.cards import Card, Cards, LetterWidths
from explorer.presentation.tree.layout import tidy_positions
from explorer.presentation.tree.outline import Folding, Outline, outline
from explorer.presentation.tree.source import Source

BOX_HEIGHT = 42
LABEL_HEIGHT = 18
PADDING = 7
MARGIN = 12
THICKEST_EDGE = 14
LEGIBLE = 0.72
"""Levels are hidden to keep at least this zoom. A whole tree may be drawn as small as BARELY_LEGIBLE."""
BARELY_LEGIBLE = 0.62
LARGEST_FIT = 1.45
MAX_MEASURED = 1500
"""In a figure with more items, only a sample is measured, and all items get its greatest width."""
_NARROWEST_BOX = 46
_LONGEST_TEXT = "n" * 30
"""A title or label that is wider than this in the same font is cut short."""
_BETWEEN_NEIGHBOURS = 9
_BADGE_SPACE = 16
_MAX_SLACK = 44
_SAMPLE = 200
_MAX_ON_A_SCREEN = 400


class FontWidths(NamedTuple):
    title: LetterWidths
    plain: LetterWidths


class Extent(NamedTuple):
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Figure:
    """A laid-out tree. An edge runs from `start` to `end`, where its label begins. The box follows."""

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
    size: Extent

    @property
    def source(self) -> Source:
        return self.cards.source

    def card(self, item: int) -> Card:
        return self.cards.of(self.outline.nodes(item))

    @cached_property
    def centres(self) -> Floats:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @cached_property
    def bounds(self) -> Floats:
        """Indexed [side, item]: the rectangle around an item, with its edge and badges."""
        low = np.minimum(np.minimum(self.boxes, self.labels)[:, :2], self.start) - THICKEST_EDGE
        high = np.maximum(np.maximum(self.boxes, self.labels)[:, 2:], self.start) + 3 * _BADGE_SPACE
        return np.ascontiguousarray(np.hstack([low, high]).T)

    def zoom_to_fit(self, viewport: Extent) -> float:
        return min(viewport.width / self.size.width, viewport.height / self.size.height)


def arrange(
    cards: Cards,
    folding: Folding,
    depth: int,
    sideways: bool,
    letter_widths: FontWidths,
    revealed: Iterable[int] = (),
    viewport: Extent | None = None,
) -> Figure:
    """Lay out the tree. If its breadth limits the zoom, its levels move apart to fill the viewport."""
    shown = outline(cards.source, folding, depth, revealed)
    widths = _widths(cards, shown, letter_widths)
    figure = _placed(cards, shown, depth, sideways, *widths)
    if viewport is None:
        return figure
    along, zoom = int(not sideways), min(max(figure.zoom_to_fit(viewport), BARELY_LEGIBLE), LARGEST_FIT)
    slack = (0.94 * viewport[along] / zoom - figure.size[along]) / max(shown.depth[-1], 1)
    return _placed(cards, shown, depth, sideways, *widths, min(slack, _MAX_SLACK)) if slack > 1 else figure


def most_legible(
    cards: Cards,
    folding: Folding,
    sideways: bool | None,
    letter_widths: FontWidths,
    viewport: Extent,
    progress: Progress,
) -> tuple[int, bool]:
    """The depth at which the most can be read in this viewport, and whether the tree is then sideways."""
    deepest = len(cards.source.tree.levels) - 1
    untouched = Folding(folds_leaves=folding.folds_leaves)  # or opening one branch would close the others
    directions = [False, True] if sideways is None else [sideways]

    def zooms(depth: int) -> dict[bool, float]:
        progress.check()
        shown = outline(cards.source, untouched, depth)
        if len(shown) > _MAX_ON_A_SCREEN:
            return dict.fromkeys(directions, 0.0)
        widths = _widths(cards, shown, letter_widths)
        return {way: _placed(cards, shown, depth, way, *widths).zoom_to_fit(viewport) for way in directions}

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


def _widths(cards: Cards, shown: Outline, letter_widths: FontWidths) -> tuple[Floats, Floats]:
    """The widths of each item's box and label."""
    is_sampled = len(shown) > MAX_MEASURED
    items = np.linspace(0, len(shown) - 1, _SAMPLE).astype(int).tolist() if is_sampled else range(len(shown))
    title, plain = (font_widths.measure for font_widths in letter_widths)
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
    """Positions are first found across a level and along the depth, and then turned into x and y."""
    count, parent = len(shown), np.maximum(shown.parent, 0)
    box_height, label_height = np.full(count, float(BOX_HEIGHT)), np.full(count, float(LABEL_HEIGHT))
    box_across, box_along = (box_height, box) if sideways else (box, box_height)
    label_across, label_along = (label_height, label + 6) if sideways else (label, label_height)
    breadth = np.maximum(box_across, label_across)
    across = tidy_positions(shown.parent, breadth + _BETWEEN_NEIGHBOURS)
    across += MARGIN - (across - breadth / 2).min()

    thickness = np.where(np.arange(count) > 0, THICKEST_EDGE * shown.weight / max(shown.weight[0], 1e-300), 0)
    firsts = np.flatnonzero(np.diff(shown.depth, prepend=-1))
    side_steps, thickest, label_length, box_length = (
        np.maximum.reduceat(each, firsts)
        for each in (np.abs(across - across[parent]), thickness, label_along, box_along)
    )
    gaps = np.minimum((20 if sideways else 15) + 0.06 * side_steps + thickest, 120) + slack
    gaps[0] = label_length[0] = 0
    box_start = (MARGIN + np.cumsum(gaps + label_length + box_length) - box_length)[shown.depth]

    # Edges leave their parent side by side.
    before = np.cumsum(thickness) - thickness
    first_sibling = np.searchsorted(shown.parent, shown.parent)
    offset = before - before[first_sibling] + thickness / 2 - np.bincount(parent, thickness)[parent] / 2

    def points(over: Floats, along: Floats) -> Floats:
        return np.column_stack((along, over) if sideways else (over, along))

    def rectangles(wide: Floats, begin: Floats, long: Floats) -> Floats:
        return np.hstack([points(across - wide / 2, begin), points(across + wide / 2, begin + long)])

    label_along = label_along * (np.arange(count) > 0)
    boxes = rectangles(box_across, box_start, box_along)
    labels = rectangles(label_across, box_start - label_along, label_along)
    far = np.maximum(boxes, labels)[:, 2:]
    far[:, int(not sideways)] += (shown.hidden > 0) * _BADGE_SPACE * (2.5 if sideways else 1)
    return Figure(
        cards,
        shown,
        depth,
        sideways,
        boxes,
        labels,
        start=points(across[parent] + offset, (box_start + box_along)[parent]),
        fork=points(across[parent] + offset, (box_start + box_length[shown.depth])[parent]),
        bend=points(across, box_start - label_length[shown.depth]),
        end=points(across, box_start - label_along),
        thickness=thickness,
        size=Extent(*(far.max(axis=0) + MARGIN).tolist()),
    )
