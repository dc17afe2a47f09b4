"""The *mass* of a value: the area under a class's curve over one step around it.

Masses are added as logarithms, so that a product over thousands of attributes cannot underflow.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Floats, Ints, Longs
from explorer.core.jit.decorator import kernel
from explorer.core.jit.progress import stopped
from explorer.core.progress import KernelProgress

LEAST_FACTOR = 1e-75
_WIDE = 200.0
"""From this deviation, in steps, a step is narrow wherever its mass is above the floor."""
_KERNEL_ERROR = 0.01
_MEMO_SIZE = 1024
_FARTHEST_STEP = 2.0**62
_ROOT_HALF = math.sqrt(0.5)
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Shapes(NamedTuple):
    """Curves, as kernels see them."""

    precision: Floats
    deviation: Floats
    total: Floats
    starts: Longs
    centres: Floats
    weights: Floats


@kernel
def add_log_masses(
    shapes: Shapes,
    first_place: int,
    values: Floats,
    attributes: Ints,
    powers: Floats,
    rows: Ints,
    scores: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """Add to `scores[class, row]` for these attributes, whose curves start at `first_place`.

    Each mass is raised to `powers[attribute]`, the attribute's weight.
    """
    steps, classes = np.empty(len(rows)), len(scores)
    memo_size = _MEMO_SIZE
    while memo_size > len(rows) and memo_size > 1:
        memo_size //= 2
    memo = (np.empty(memo_size), np.empty(memo_size))
    for place, attribute in enumerate(attributes, first_place):
        column, precision, power = values[attribute], shapes.precision[place], powers[attribute]
        if power == 0:
            continue
        lowest, highest = math.inf, -math.inf
        for position in range(len(rows)):
            step = column[np.uint32(rows[position])] / precision
            step = math.copysign(_FARTHEST_STEP, step) if abs(step) > _FARTHEST_STEP else step
            steps[position] = step = np.rint(step)
            lowest, highest = step if step < lowest else lowest, step if step > highest else highest
        # Weka's floor is on (mass / precision) ** power. At extreme scales that would flatten every curve.
        floor = math.log(LEAST_FACTOR) / power + math.log(min(max(precision, 1e-30), 1e30))
        for label in range(classes):
            if stopped(kernel_progress):
                return
            own = slice(shapes.starts[place * classes + label], shapes.starts[place * classes + label + 1])
            centres, weights, deviation = (
                shapes.centres[own],
                shapes.weights[own],
                shapes.deviation[place, label],
            )
            farthest = max(highest - centres[0], centres[0] - lowest) / deviation
            if len(centres) == 1 and (deviation >= _WIDE or _is_narrow(farthest, 1 / deviation)):
                _add_wide(steps, centres[0], deviation, floor, power, scores[label])
            else:
                curve = (centres, weights, deviation, shapes.total[place, label])
                _add_remembered(steps, curve, floor, power, memo, scores[label], kernel_progress)


@kernel
def _add_wide(
    steps: Floats, centre: float, deviation: float, floor: float, power: float, scores: Floats
) -> None:
    """One normal curve, to which each step is narrow: no erfc, exp or log, so it is vectorised."""
    width = 1 / deviation
    log_width = math.log(width)
    for position in range(len(steps)):
        log_mass = max(log_width + _log_height((steps[position] - centre) * width, width), floor)
        scores[position] += 0.0 if math.isnan(steps[position]) else power * log_mass


@kernel
def _add_remembered(
    steps: Floats,
    curve: tuple[Floats, Floats, float, float],
    floor: float,
    power: float,
    memo: tuple[Floats, Floats],
    scores: Floats,
    kernel_progress: KernelProgress,
) -> None:
    """A narrow curve spans few distinct values, so most have been met before."""
    (centres, weights, deviation, total), (met, log_masses) = curve, memo
    width = 1 / deviation
    log_width = math.log(width)
    for slot in range(len(met)):
        met[slot] = np.nan
    for position, step in enumerate(steps):
        if math.isnan(step):
            continue
        slot = int(step) & (len(met) - 1)
        if met[slot] != step:
            if stopped(kernel_progress):
                return
            if len(centres) == 1:
                z = (step - centres[0]) * width
                log_mass = (
                    log_width + _log_height(z, width) if _is_narrow(z, width) else math.log(_mass(z, width))
                )
            else:
                log_mass = math.log(_kernel_sum(step, centres, weights, width, total) / total)
            met[slot], log_masses[slot] = step, log_mass if log_mass > floor else floor
        scores[position] += power * log_masses[slot]


@kernel
def _kernel_sum(step: float, centres: Floats, weights: Floats, width: float, total: float) -> float:
    """Upwards from the value and then downwards, each until all that is left could add under 1 %."""
    nearest, above = 0, len(centres)
    while nearest < above:
        middle = (nearest + above) // 2
        nearest, above = (middle + 1, above) if centres[middle] < step else (nearest, middle)
    result, weight_left = 0.0, total
    for start, end, direction in ((nearest, len(centres), 1), (nearest - 1, -1, -1)):
        for centre in range(start, end, direction):
            mass = _mass((step - centres[centre]) * width, width)
            result += mass * weights[centre]
            weight_left -= weights[centre]
            if mass * weight_left < result * _KERNEL_ERROR or mass == 0:
                break
    return result


@kernel
def _mass(z: float, width: float) -> float:
    """The standard normal area of this width around z, in the tail where it does not cancel to 0."""
    if _is_narrow(z, width):
        return width * math.exp(_log_height(z, width))
    near, far = abs(z) - width / 2, abs(z) + width / 2
    return (math.erfc(near * _ROOT_HALF) - math.erfc(far * _ROOT_HALF)) / 2


@kernel
def _is_narrow(z: float, width: float) -> bool:
    """Whether `_log_height` is right to nine decimals."""
    return width * (abs(z) + 2) < 0.2


@kernel
def _log_height(z: float, width: float) -> float:
    """The logarithm of the normal curve's mean height over a narrow interval, as a series in its width."""
    z2, width2 = min(z * z, 1e4), width * width
    correction = width2 * ((z2 - 1) * (1 / 24) + width2 * (2 - z2 * (z2 + 4)) * (1 / 2880))
    return correction - z2 / 2 - _LOG_ROOT_TWO_PI
