"""Bringing the contents of a file from an earlier release up to date. docs/saved-files.md says how."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Migration = Callable[[list[Any], list[NDArray[Any]]], None]
"""Changes a file's objects and arrays in place, before any of them is checked or built."""

# How version 1 laid out a tree's records. These never change, whatever becomes of the tree.
_TEST = "threshold:f8 kind:i4 attribute:i4 partner:i4 side_start:i4 side_end:i4"
_TREE_RECORDS = {
    "node": f"{_TEST} first_child:i4 branch_count:i4 surrogate_start:i4 surrogate_end:i4 missing_branch:i4 "
    "basis:i4 cell_start:i4 cell_end:i4 weight:f8 prediction:f8 error:f8 gain:f8",
    "surrogate": f"{_TEST} agreement:f8 adjusted_agreement:f8",
    "side": "label:i4 branch:i4",
    "cell": "weight:f8 label:i8",
}


def _to_version_2(objects: list[Any], arrays: list[NDArray[Any]]) -> None:
    """A tree's records were raw bytes, and a model held its recipe, with any text typed into cells."""
    for entry in objects:
        fields = entry["fields"]
        if entry["class"] == "PreparedModel":
            del fields["recipe"]
        if entry["class"] == "Tree":
            for table, layout in _TREE_RECORDS.items():
                types = [tuple(field.replace(":", ":<").split(":")) for field in layout.split()]
                records = arrays[fields.pop(f"{table}_bytes")["array"]].view(np.dtype(types, align=True))
                numbers = {name: {"array": len(arrays) + place} for place, (name, _) in enumerate(types)}
                fields[f"{table}s"] = {"records": numbers}
                arrays += [records[name] for name, _ in types]


MIGRATIONS: list[Migration] = [_to_version_2]
"""The first takes version 1 to version 2, and so on. One that has been released is never changed."""


def current_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(version: int, objects: list[Any], arrays: list[NDArray[Any]]) -> None:
    for migration in MIGRATIONS[version - 1 :]:
        migration(objects, arrays)
