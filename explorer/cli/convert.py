"""`fantail convert`: write a file in another format, after any filters."""

import argparse

from explorer.cli.arguments import (
    check_output,
    declare_import_options,
    declare_preparation,
    read_data,
    tell_receipt,
)
from explorer.cli.terminal import tell
from explorer.core.progress import Progress
from explorer.core.system.outputs import check_data_output
from explorer.filters.registry import recipe
from explorer.formats.writing import save


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail convert IN OUT [options]"
    parser.add_argument("source", metavar="IN", help="any file that Fantail reads")
    parser.add_argument(
        "output", metavar="OUT", help="ends in .arff, .csv or .tsv (perhaps with .gz), or .xlsx"
    )
    declare_preparation(parser)
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    steps = recipe(*arguments.filters)
    check_output(arguments.output, arguments.source, check_kind=check_data_output)
    loading, filtering, saving = progress.split([2, len(steps.steps), 3])
    reading = read_data(arguments.source, arguments, loading)
    save(steps.fit(reading.data, filtering).data, arguments.output, saving)
    tell_receipt(reading)
    if any(step.learns for step in steps.steps):
        tell(
            "A filter learned from all the rows, so a test on this file may score too well. "
            "For a fair test, give --filter to fantail classify"
        )
