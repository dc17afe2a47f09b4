"""How C4.5 chooses among the attributes' candidates (Quinlan 1993, chapter 2)."""

from explorer.core.entropy import EPSILON
from explorer.core.jit.decorator import kernel
from explorer.core.jit.records import Record, Records
from explorer.learners.trees.splitters.buffers import NO_WINNER, VALID

AVERAGE_GAIN_SLACK = 1e-3
"""A gain this far below the average still counts as average, as in Weka."""


@kernel(python=False, inline=True)
def _counts_in_average(candidate: Record, column: Record) -> bool:
    return candidate.status == VALID and not column.many_valued


@kernel(python=False)
def best_gain_ratio(candidates: Records, columns: Records) -> int:
    """The candidate with the best gain ratio, among those with at least the average gain."""
    total_gain, count = 0.0, 0
    for index in range(len(candidates)):
        if _counts_in_average(candidates[index], columns[index]):
            total_gain += candidates[index].gain
            count += 1
    if count == 0:
        return NO_WINNER
    average_gain, winner, best_ratio = total_gain / count, NO_WINNER, 0.0
    for index in range(len(candidates)):
        candidate = candidates[index]
        gains_enough = candidate.status == VALID and candidate.gain >= average_gain - AVERAGE_GAIN_SLACK
        if gains_enough and candidate.ratio - best_ratio > EPSILON:
            winner, best_ratio = index, candidate.ratio
    return winner
