"""The numeric parameters of a learner that a sweep can vary."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from explorer.core.errors import OptionError
from explorer.core.parameters import Configurable, Parameter

Owner = TypeVar("Owner", bound=Configurable)

# These fall on round numbers in the usual ranges.
_EVEN_STEPS, _LOGARITHMIC_STEPS = 10, 12


@dataclass(frozen=True)
class SweepParameter:
    label: str
    parameter: Parameter
    path: tuple[str, ...]
    """The names of the parts that lead to the parameter, and then its field."""

    def value_in(self, owner: Any) -> float:
        for name in self.path[:-1]:
            owner = owner.parts()[name]
        return getattr(owner, self.path[-1])

    def set_in(self, owner: Owner, value: float) -> Owner:
        return _replaced(owner, self.path, value)

    def usual_values(self, owner: Configurable) -> list[float]:
        """Round values across the slider's range, and the present one."""
        declared, present = self.parameter, self.value_in(owner)
        is_scale = not declared.slider and declared.kind == "real" and present > 0  # such as a tolerance
        around = (present / 100, present * 100) if is_scale else (min(present, 0), max(10, 2 * present))
        low, high = declared.slider or (max(declared.low, around[0]), min(declared.high, around[1]))
        if (declared.logarithmic or is_scale) and low > 0:
            spaced = np.geomspace(low, high, _LOGARITHMIC_STEPS + 1)
        else:
            spaced = np.linspace(low, high, _EVEN_STEPS + 1)
        rounded = {low, high, *(float(f"{value:.2g}") for value in spaced[1:-1])}
        return sorted(
            {present, *(round(value) if declared.kind == "integer" else value for value in rounded)}
        )


def sweepable(owner: Configurable) -> list[SweepParameter]:
    """The numeric parameters that have an effect with the present options, also in nested learners."""
    axes, idle = [], owner.idle_parameters(owner.values())
    for declared in owner.parameters():
        if declared.field in idle:
            continue
        if declared.kind in ("integer", "real"):
            axes.append(SweepParameter(declared.label, declared, (declared.field,)))
        elif declared.kind == "nested":
            inner = getattr(owner, declared.field)
            axes += _axes_of_part(inner, declared.field, inner.scheme_name())
        elif declared.kind == "members":
            for index, inner in enumerate(getattr(owner, declared.field)):
                axes += _axes_of_part(inner, declared.part_name(index), f"{inner.scheme_name()}-{index + 1}")
    return axes


def _axes_of_part(part: Configurable, name: str, title: str) -> list[SweepParameter]:
    return [
        SweepParameter(f"{title}: {axis.label}", axis.parameter, (name, *axis.path))
        for axis in sweepable(part)
    ]


def find_axis(owner: Configurable, name: str) -> SweepParameter:
    """By Weka's name, flag or field. The learner's own parameter comes before a nested learner's."""
    axes = sorted(sweepable(owner), key=lambda axis: len(axis.path))
    for axis in axes:
        if name in (axis.parameter.name, axis.parameter.flag, axis.parameter.field):
            return axis
    names = ", ".join(axis.parameter.name for axis in axes) or "none"
    raise OptionError(f"{owner.scheme_name()} has no number named {name!r} to sweep. It has {names}")


def _replaced(owner: Owner, path: tuple[str, ...], value: float) -> Owner:
    name, *rest = path
    return owner.with_changes({name: _replaced(owner.parts()[name], tuple(rest), value) if rest else value})
