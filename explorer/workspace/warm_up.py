"""Readying the kernels that the first result needs, while the user is still choosing a file."""

from explorer.core.files import resource
from explorer.core.progress import Progress
from explorer.evaluation.run import cross_validate
from explorer.formats.reading import load
from explorer.learners.registry import LEARNERS

WARM_UP = "warm-up"
"""The lane in which it runs."""


def warm_up(progress: Progress) -> None:
    cross_validate(
        LEARNERS.parse("J48"), load(resource("samples", "weather.numeric.arff")), progress=progress
    )
