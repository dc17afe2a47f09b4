"""Shapley values of any model, from random orders of the players (Štrumbelj and Kononenko, 2014).

A sample starts at a background row, and changes it into the explained row one player at a time. Each player
is credited with the change in the prediction at its step. The same is done in the reverse order, which
cancels much of the noise. The steps add up to the whole difference, so the sum is right with any sample size.
"""

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.progress import Progress
from explorer.core.system.threads import blocks, parallel_map
from explorer.data.dataset import Dataset
from explorer.data.sparse import each_entry, sparse_rows, with_entries
from explorer.evaluation.explanation.shapley.game import NO_PLAYER, Game, Shares

_VALUES_AT_ONCE = 1 << 19
_MOST_TASKS = 256


class SampledShapley:
    def __init__(self, game: Game, background: Dataset, seed: int, progress: Progress) -> None:
        """`background` has one row for each sample, with the attributes of the game's data."""
        self._game, self._background = game, background
        self._starts = game.predict(background, progress)
        self._read = np.flatnonzero(game.players != NO_PLAYER)
        self._background_values = background.block(self._read.tolist())
        in_order = np.tile(np.arange(game.player_count), (len(background), 1))
        self._turns = np.random.default_rng(seed).permuted(in_order, axis=1)
        """When each player takes its step, indexed [sample, player]."""

    def shares(self, rows: Dataset, progress: Progress) -> Shares:
        predicting, walking = progress.split([1, len(self._background)])
        ends, pieces = self._game.predict(rows, predicting), blocks(len(rows), 1 + len(rows) // _MOST_TASKS)
        values, errors = np.zeros((2, len(rows), self._game.player_count, ends.shape[1]))

        def explain(task: tuple[slice, Progress]) -> None:
            positions, whole = range(len(rows))[task[0]], task[1]
            for position, part in zip(positions, whole.split(len(positions)), strict=True):
                players, credits = self._credits(rows.take([position]), ends[position], part)
                values[position, players] = credits.mean(axis=0)
                errors[position, players] = credits.std(axis=0, ddof=1) / np.sqrt(len(credits))
                part.report(1)
            whole.report(1)

        parallel_map(explain, zip(pieces, walking.split(len(pieces)), strict=True))
        return Shares(self._starts.mean(axis=0), values, errors)

    def _credits(self, row: Dataset, end: Floats, progress: Progress) -> tuple[Longs, Floats]:
        """The players that change something, and their credits, indexed [sample, player, class]."""
        samples, players = self._steps(row)
        is_last = np.diff(samples, append=-1) != 0
        is_first = np.roll(is_last, 1)[:, None]
        # The predictions after each step. The last step of an order arrives at a row that is known.
        forward, backward = np.tile(end, (len(samples), 1)), self._starts[samples]
        between = np.flatnonzero(~is_last)
        pieces = blocks(len(between), max(_VALUES_AT_ONCE // (self._row_size(row) + len(end)), 1))
        for piece, part in zip(pieces, progress.split(len(pieces)), strict=True):
            steps = between[piece]
            mixed = self._mixed_rows(row, samples[steps], self._turns[samples[steps], players[steps]])
            forward[steps], backward[steps] = np.split(self._game.predict(mixed, part), 2)
            part.report(1)
        gained = forward - np.where(is_first, self._starts[samples], np.roll(forward, 1, axis=0))
        lost = np.where(is_first, end, np.roll(backward, 1, axis=0)) - backward
        changing, places = np.unique(players, return_inverse=True)
        credits = np.zeros((len(self._background), len(changing), len(end)))
        credits[samples, places] = (gained + lost) / 2
        return changing, credits

    def _steps(self, row: Dataset) -> tuple[Longs, Longs]:
        """The sample and the player of each step, in order. A player whose values are equal needs no step."""
        own, others = row.values[self._read], self._background_values
        columns, samples = np.nonzero((own != others) & ~(np.isnan(own) & np.isnan(others)))
        players = self._game.players[self._read[columns]].astype(np.int64)
        keys = samples * self._game.player_count + self._turns[samples, players]
        in_order = np.unique(keys, return_index=True)[1]
        return samples[in_order], players[in_order]

    def _row_size(self, row: Dataset) -> int:
        """About how many values two mixed rows keep."""
        if not row.store.is_sparse:
            return 2 * len(row.attributes)
        typical = np.count_nonzero(self._background_values) // len(self._background)
        return 2 * int(typical + np.count_nonzero(row.values))

    def _mixed_rows(self, row: Dataset, samples: Longs, turns: Longs) -> Dataset:
        """Background rows with the row's values for the players up to these turns; then the opposites."""
        players, count = self._game.players, len(samples)
        if not row.store.is_sparse:
            has_moved = self._turns.T[:, samples][players] <= turns
            others = self._background.values[:, samples]
            mixed = np.hstack([np.where(moved, row.values, others) for moved in (has_moved, ~has_moved)])
            return Dataset.build(row.schema, mixed)
        samples, turns, is_forward = np.tile(samples, 2), np.tile(turns, 2), np.arange(2 * count) < count
        everything, parts = range(len(players)), []
        for source, lines, is_own in ((row, 0 * samples, True), (self._background, samples, False)):
            matrix = sparse_rows(source, everything)[lines]
            line = each_entry(matrix, np.arange(2 * count))
            has_moved = self._turns[samples[line], players[matrix.indices]] <= turns[line]
            is_kept = (has_moved == is_forward[line]) == is_own
            parts.append(with_entries(matrix, np.where(is_kept, matrix.data, 0)))
        return Dataset.build(row.schema, (parts[0] + parts[1]).T)
