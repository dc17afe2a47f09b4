"""Made-up data with two attributes, on which a learner's boundary can be seen whole."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Floats, Longs
from explorer.core.parameters import Choice, Configurable, parameter, seed_parameter
from explorer.data.dataset import Dataset
from explorer.data.schema import Attribute, Schema

Shape = Callable[[Longs, np.random.Generator], Floats]
"""Gives the x and y of rows of these classes, without noise and within about 1 of the origin."""


def _blobs(classes: Longs, random: np.random.Generator) -> Floats:
    return 0.6 * _on_circle(np.pi / 2 + classes * 2 * np.pi / 3) + random.normal(0, 0.12, (2, len(classes)))


def _moons(classes: Longs, random: np.random.Generator) -> Floats:
    arc = _on_circle(random.uniform(0, np.pi, len(classes))) - [[0.5], [0.25]]
    return (1 - 2 * classes) * arc / 1.5


def _xor(classes: Longs, random: np.random.Generator) -> Floats:
    side = random.choice([-1, 1], len(classes))
    return random.uniform(0.03, 1, (2, len(classes))) * [side, side * (1 - 2 * classes)]


def _diagonal(classes: Longs, random: np.random.Generator) -> Floats:
    points = np.sort(random.uniform(-1, 1, (2, len(classes))), axis=0)  # above the line y = x
    return np.where(classes == 0, points, points[::-1])


def _spiral(classes: Longs, random: np.random.Generator) -> Floats:
    radius = np.sqrt(random.uniform(0.005, 1, len(classes)))  # evenly along the arm
    return radius * _on_circle(np.pi * (3 * radius + classes))


def _on_circle(angles: Floats) -> Floats:
    return np.array([np.cos(angles), np.sin(angles)])


_SHAPES: dict[str, tuple[str, Shape, str]] = {
    "blobs": ("Three blobs", _blobs, "abc"),
    "moons": ("Two moons", _moons, "ab"),
    "xor": ("XOR", _xor, "ab"),
    "spiral": ("Two spirals", _spiral, "ab"),
    "diagonal": ("Diagonal", _diagonal, "ab"),
}


@dataclass(frozen=True)
class Generated(Configurable):
    title = "Generated sample"
    summary = "Rows of two numeric attributes and a class, in a shape that tries a learner."

    shape: str = parameter(
        "moons", "shape", "-shape", "Shape", "How the classes lie.", main=True,
        choices=tuple(Choice(name, label, name) for name, (label, _, _) in _SHAPES.items()),
    )  # fmt: skip
    rows: int = parameter(
        300, "rows", "-N", "Rows", "Shared equally among the classes.",
        low=10, high=10_000_000, slider=(20, 10_000), logarithmic=True, main=True,
    )  # fmt: skip
    noise: float = parameter(
        0.1, "noise", "-noise", "Noise", "The standard deviation of what is added to x and y.",
        low=0, high=10, slider=(0, 0.5), main=True,
    )  # fmt: skip
    seed: int = seed_parameter()

    def dataset(self) -> Dataset:
        _, shape, labels = _SHAPES[self.shape]
        random = np.random.default_rng(self.seed % 2**64)
        classes = np.arange(self.rows) % len(labels)
        points = shape(classes, random) + random.normal(0, self.noise, (2, self.rows))
        attributes = (Attribute("x"), Attribute("y"), Attribute("class", "nominal", tuple(labels)))
        values = np.vstack([points.round(4), classes])
        return Dataset.build(Schema.with_last_as_class(attributes), values, name=self.shape)
