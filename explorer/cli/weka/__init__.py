"""Weka's own command line, such as `fantail weka.classifiers.trees.J48 -t train.arff`."""

import importlib

from explorer.core.errors import UserError
from explorer.core.progress import Progress

_PACKAGES = {
    "classifiers": "classifier",
    "filters": "filter",
    "clusterers": "clusterer",
    "associations": "associator",
    "attributeSelection": "evaluator",
}
"""Weka's packages, each with our module."""


def run(words: list[str], progress: Progress) -> None:
    """The first word is a class of Weka's."""
    package = words[0].split(".")[1]
    if package not in _PACKAGES:
        known = ", ".join(f"weka.{name}" for name in _PACKAGES)
        raise UserError(f"Fantail runs the classes of {known}, but not {words[0]}. See fantail --help")
    importlib.import_module(f"{__name__}.{_PACKAGES[package]}").run(words, progress)
