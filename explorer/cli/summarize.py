"""`fantail summarize`: one attribute by another, or the correlations of them all."""

import argparse

from explorer.cli.arguments import declare_import_options, declare_preparation, read_data, tell_receipt
from explorer.cli.terminal import show
from explorer.core.errors import UserError
from explorer.core.progress import Progress
from explorer.filters.registry import recipe
from explorer.presentation.reports.sections_text import working_text
from explorer.presentation.summaries.by_group import summarize
from explorer.presentation.summaries.correlation_map import correlation_map


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fantail summarize FILE [--by NAME [--attribute NAME]] [options]"
    parser.add_argument("file", metavar="FILE", help="the data")
    parser.add_argument("--by", metavar="NAME", help="what makes the groups; without it, list correlations")
    parser.add_argument("--attribute", metavar="NAME", help="what to summarize; by default the class")
    declare_preparation(parser)
    declare_import_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    if arguments.attribute and not arguments.by:
        raise UserError("--attribute needs --by, which names the attribute that makes the groups")
    steps = recipe(*arguments.filters)
    loading, preparing, summarizing = progress.split([3, 1, 2])
    reading = read_data(arguments.file, arguments, loading)
    data = steps.fit(reading.data, preparing).data
    if arguments.by:
        attribute = arguments.attribute or data.schema.chosen_class
        table = summarize(data, attribute, arguments.by, summarizing).table()
    else:
        table = correlation_map(data, summarizing).table()
    tell_receipt(reading)
    show(working_text([table]))
