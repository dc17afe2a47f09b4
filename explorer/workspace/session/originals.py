"""Checking that the files of a run have not changed since it was made. Call this on a worker thread."""

from pathlib import Path
from typing import Any

from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.evaluation.new_data.test_file import read_test_data
from explorer.evaluation.protocols import SuppliedTest
from explorer.evaluation.run import Run
from explorer.formats.reading import ImportOptions, read
from explorer.workspace.history import Entry
from explorer.workspace.reimport.changes import change_in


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
