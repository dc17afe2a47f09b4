"""Whether files still hold the data that was read from them. All of this is for a worker."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.data.dataset import Dataset
from explorer.evaluation.new_data.test_file import read_test_data
from explorer.evaluation.protocols import SuppliedTest
from explorer.evaluation.run import Run
from explorer.formats.reading import ImportOptions, read

if TYPE_CHECKING:
    from explorer.workspace.history import Entry


def have_same_values(one: Dataset, other: Dataset) -> bool:
    return (
        len(one.attributes) == len(other.attributes)
        and np.array_equal(one.weights, other.weights)
        and all(
            np.array_equal(one.column(j), other.column(j), equal_nan=True) for j in range(len(one.attributes))
        )
    )


def change_in(path: Path, data: Dataset, read_again: Callable[[], Dataset]) -> str | None:
    """What has become of the file, if anything. Its content decides, since a copy has a new date."""
    try:
        now = read_again()
    except UserError:
        return f"{path.name} can no longer be read as it was" if path.exists() else f"{path} is gone"
    is_same = now.attributes == data.attributes and have_same_values(now, data)
    return None if is_same else f"{path.name} has changed"


def check_files(entry: Entry[Any], progress: Progress) -> None:
    """Raises UserError if the run's command or script would not give the run's figures."""
    setup, run, changes = entry.setup, entry.result, []
    training, testing = progress.split(2)
    if setup and (path := setup.path):
        options = setup.import_options or ImportOptions()
        changes.append(change_in(path, setup.source, lambda: read(path, options, training).data))
    if isinstance(run, Run) and run.test_data is not None and isinstance(test := run.protocol, SuppliedTest):
        schema = run.data.schema
        changes.append(
            change_in(Path(test.file), run.test_data, lambda: read_test_data(test, schema, testing))
        )
    if any(changes):
        raise UserError(
            f"Since this run, {' and '.join(filter(None, changes))}. "
            "What you copied reads the files as they are now, so it will not give this run's figures."
        )
